"""One function per figure, each taking a tidy table."""
