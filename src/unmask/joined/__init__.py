"""Where the two studies meet: geometric perturbation of check-in coordinates."""
