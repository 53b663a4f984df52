"""Notice when the box, grid, cohort or methods make the scenario `fragments` misleading."""

import numpy as np

from unmask.audit.traces.options import TraceSettings
from unmask.data.extent import holds_several_cities
from unmask.location.fragments import Fragments
from unmask.location.grid import Grid

MAX_BOX_KM = 400
MAX_CELL_KM = 25
CROWDED_SHARE = 0.5
FEW_USERS = 20
USUALLY_STRONGEST = "pooled"


def cell_km(grid: Grid) -> tuple[float, float]:
    """The mean height and width of a cell."""
    height, width = grid.to_km(np.array(grid.box[2:])) / grid.shape
    return float(height), float(width)


def coverage_cautions(cohort: Fragments, grid: Grid, settings: TraceSettings) -> list[str]:
    """Sentences that belong in the verdict."""
    cautions = []
    regions = grid.locate(cohort.points).ravel()
    crowded = np.bincount(regions).max() / len(regions)
    side = max(cell_km(grid))
    if (span := side * settings.grid) > MAX_BOX_KM:
        cautions.append(
            f"The box is {span:,.0f} km across, so the attacks tell towns apart, not people, and "
            "the figures say little of the real risk. Study one city at a time, by giving its box."
        )
    elif holds_several_cities(cohort.points.reshape(-1, 2)):
        cautions.append(
            "The box holds several cities or a wide area, so the attacks partly tell towns apart, "
            "and each town has few cells. Study one city at a time, by giving its box."
        )
    elif side > MAX_CELL_KM:
        cautions.append(
            f"A cell is {side:.0f} km across, so the risk is understated. "
            "Choose a smaller box or a finer grid."
        )
    elif crowded > CROWDED_SHARE:
        cautions.append(
            f"One cell holds {crowded:.0%} of the locations, so the risk is understated. "
            "Choose a smaller box, a finer grid or equal-frequency cuts."
        )
    if settings.users and cohort.users < settings.users:
        cautions.append(f"Only {cohort.users:,} users are eligible, not {settings.users:,}.")
    if cohort.users < FEW_USERS:
        cautions.append(f"With {cohort.users} users the figures are rough, and chance is high.")
    if USUALLY_STRONGEST not in settings.methods:
        cautions.append(
            f"The attack {USUALLY_STRONGEST}, often the strongest, was not run, so the risk may be "
            "understated. Add it to the methods."
        )
    return cautions
