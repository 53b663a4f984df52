"""Every testable claim, with the rule that judges it from a run's tables."""
