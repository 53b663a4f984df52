"""An attacker who also learns from the release."""
