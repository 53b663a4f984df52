"""The search for a release of a file of locations that meets a target."""
