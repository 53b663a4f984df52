"""Whether the fitted factors find groups of similar users."""
