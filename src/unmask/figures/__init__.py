"""The theme, and the figures that experiments and audits share."""
