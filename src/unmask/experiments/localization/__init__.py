"""How well each profile recovers the locations behind a defended trace."""
