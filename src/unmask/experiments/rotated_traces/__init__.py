"""Geometric perturbation applied to coordinates."""
