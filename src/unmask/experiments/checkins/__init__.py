"""The check-ins, and how little of them is left to train on."""
