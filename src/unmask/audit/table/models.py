"""The models' score on a real release, beside the original."""

import numpy as np
import pandas as pd

from unmask.arrays import Ints
from unmask.audit.table.options import TableSettings
from unmask.audit.table.reading import Records
from unmask.audit.table.sample import blind_score, choose_rows
from unmask.errors import UnmaskError
from unmask.perturbation.coding import MAX_CLASSES
from unmask.perturbation.linkage.classes import classes_of
from unmask.perturbation.linkage.columns import Column
from unmask.perturbation.linkage.ties import copies, namesake
from unmask.perturbation.linkage.utility import beside, model_scores

FOLDS = 3


def release_utility(
    original: Records, release: Records, row_of: Ints, settings: TableSettings, threads: int | None
) -> tuple[pd.DataFrame, str]:
    """On a sample of the people who were released. Models are always tested on the true label."""
    name = str(original.label)
    label, shown = original.columns[name], namesake(name, release.columns)
    people = np.argsort(classes_of(original.columns[n] for n in sorted(original.columns)))
    people = people[(row_of[people] >= 0) & (label.codes[people] > 0)]
    if len(np.unique(label.codes[people])) < 2:
        raise UnmaskError(f"The label {name!r} has fewer than 2 values. Choose another.")
    regressed = label.numeric and len(label.labels) > MAX_CLASSES
    values = label.numbers() if regressed else label.codes.astype(np.int64) - 1
    people = people[choose_rows(values[people], name, settings)]
    target, rows, taught = values[people], row_of[people], None
    if shown and (column := release.columns[shown].reordered(rows)).counts[1:].any():
        if regressed and column.numeric:
            taught = column.numbers()
        elif not regressed and copies(label, column):
            taught = np.r_[-1, label.labels.get_indexer(column.labels)][column.codes]
            taught = np.where(taught < 0, target, taught)

    def features(records: Records, label: str | None, rows: Ints) -> list[Column]:
        names = [n for n in records.columns if n not in (label, *records.unlearnable)]
        return [records.columns[n].reordered(rows) for n in names]

    before, after = (
        model_scores(columns, target, FOLDS, settings.seed, taught=labels, threads=threads)
        for columns, labels in (
            (features(original, name, people), None),
            (features(release, shown, rows), taught),
        )
    )
    table = beside(before, after)
    return table, (
        f"The models' {table['metric'].iloc[0]} for {name!r} goes from "
        f"{table['original'].mean():.3f} on the original to {table['perturbed'].mean():.3f} on the "
        f"release; a constant guess scores {blind_score(target):.3f}. "
        f"They ran on {len(people):,} rows."
    )
