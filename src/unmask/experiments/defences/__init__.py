"""What each defence of a location release achieves, and what it costs."""
