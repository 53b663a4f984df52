"""Additive noise in tables: reconstruction, learning and filtering."""
