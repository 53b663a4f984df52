"""Reading the table of the sweeps."""

import pandas as pd

from unmask.experiments.sweeps.tables import stalled


def test_a_method_stalls_unless_its_last_interval_is_above_its_first_accuracy():
    table = pd.DataFrame(
        [
            ("complete training", "ml", 8, 0.6, 0.5),
            ("complete training", "ml", 1, 0.3, 0.2),
            ("complete training", "tf", 1, 0.4, 0.3),
            ("complete training", "tf", 8, 0.45, 0.35),
            ("sporadic training", "tf", 1, 0.4, 0.3),
            ("deletion", "ml", 1, 0.3, 0.2),
            ("deletion", "ml", 1, 0.1, 0.0),
        ],
        columns=["sweep", "method", "training_traces", "accuracy", "low"],
    ).assign(k=10)
    assert stalled(table) == {"complete training": ["tf"]}
