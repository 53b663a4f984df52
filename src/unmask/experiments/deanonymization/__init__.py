"""De-anonymization accuracy against the number of guesses."""
