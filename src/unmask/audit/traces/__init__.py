"""The audit of a file of locations."""
