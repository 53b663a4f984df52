"""The headline experiment on other data, and on parts of the run's own area."""
