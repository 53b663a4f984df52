"""Audits of someone's own file: what the commands and their Python functions run."""
