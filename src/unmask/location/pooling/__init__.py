"""The parts of `pooled`: its smoothing, and two ways to guess which traces belong together."""
