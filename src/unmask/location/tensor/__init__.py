"""The factorised transition tensor, and the E- and M-steps that never build it."""
