"""Measure how much anonymised location traces and perturbed tables give away."""
