"""Attacks on a release as it is: on exact places and times, whatever was done to them."""

lazy from unmask.location.linkage.dataset import Dataset, to_traces
lazy from unmask.location.linkage.halves import later_half
lazy from unmask.location.linkage.ladder import SCENARIOS, TARGETS, Assessment, Scenario, assess
lazy from unmask.location.linkage.membership import open_world
lazy from unmask.location.linkage.unicity import worst_case

__all__ = [
    "SCENARIOS",
    "TARGETS",
    "Assessment",
    "Dataset",
    "Scenario",
    "assess",
    "later_half",
    "open_world",
    "to_traces",
    "worst_case",
]
