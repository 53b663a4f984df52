"""What each attacker gains on visit counts."""

import pandas as pd
from matplotlib.figure import Figure

from unmask.experiments.pooled.run import COUNTS, EQUAL, PLAIN
from unmask.figures.accuracy import dots_by_measure
from unmask.figures.theme import method_label
from unmask.location.study import GAIN

ASSIGNMENTS = {PLAIN: "", EQUAL: ", in equal shares", COUNTS: ", told each user's share"}


def gains_over_visits(table: pd.DataFrame) -> Figure:
    """Columns: method, assignment, measure, gain, gain_low, gain_high."""
    table = table[(table["method"] != "visits") | (table["assignment"] != PLAIN)]
    labels = table["method"].map(method_label) + table["assignment"].map(ASSIGNMENTS)
    return dots_by_measure(table.assign(label=labels), GAIN, "Gain over visit counts (points)")
