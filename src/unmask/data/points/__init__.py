"""From rows to points: which column is what, and which rows can be used."""
