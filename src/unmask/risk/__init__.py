"""The two studies on someone's own data: what `unmask traces` and `unmask table` call."""
