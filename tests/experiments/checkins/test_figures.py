import pandas as pd

from unmask.experiments.checkins.figures import filter_counts


def test_only_the_filters_that_matter_are_drawn():
    steps = [("file", 9000, 90), ("idle", 8999, 90), ("thinned", 4000, 90), ("cohort", 4000, 90)]
    figure = filter_counts(pd.DataFrame(steps, columns=["step", "rows", "users"]))
    labels = [label.get_text() for label in figure.axes[0].get_yticklabels()]
    assert labels == ["file", "thinned", "cohort"]
