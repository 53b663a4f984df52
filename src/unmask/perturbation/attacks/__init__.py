"""Attacks on a perturbed table. None is given the rotation, the translation or the truth."""
