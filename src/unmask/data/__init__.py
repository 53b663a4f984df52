"""Download, read and simulate data."""
