"""What models lose on a perturbed table."""
