"""EMTF without approximation, and what its cycles do to the posterior."""
