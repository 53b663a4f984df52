"""The type of a claim, and what the rules of all experiments share."""
