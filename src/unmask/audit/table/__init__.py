"""The audit of a table of records."""
