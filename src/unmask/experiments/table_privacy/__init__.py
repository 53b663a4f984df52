"""What attackers recover from a geometrically perturbed table."""
