"""People re-identified against model accuracy, for four ways to release a table."""
