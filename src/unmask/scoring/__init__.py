"""From an attack's scores and the key to ranks, accuracies and their intervals."""
