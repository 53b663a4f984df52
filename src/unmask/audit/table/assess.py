"""The audit of someone's own table: as it stands, or as it would be released."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from unmask.audit.output import files_among
from unmask.audit.table.measured import listing
from unmask.audit.table.options import TableSettings
from unmask.audit.table.reading import Records, read_original, read_release
from unmask.audit.table.result import TableRisk
from unmask.audit.table.standing import as_it_stands
from unmask.data.formats import Input
from unmask.errors import UnmaskError
from unmask.parallel import check_threads
lazy from unmask.audit.table.released import as_released
lazy from unmask.audit.table.what_if import what_if


def table_risk(
    table: Input,
    label: str | int | None = None,
    *,
    release: Input | None = None,
    threads: int | None = None,
    **options: Any,
) -> TableRisk:
    """How many people of a table are found by someone who knows some of their values.

    `table` and `release` are data frames or files; a release needs the option `id`. `label` is the
    sensitive column, which models predict. With a label and no release, a what-if follows: what
    attackers would recover after geometric perturbation. The `options` are the fields of
    `TableSettings`, such as `known_columns` and `drop`. All cores are used unless `threads` is
    given; it changes no result.
    """
    settings = TableSettings.checked(options)
    check_threads(threads)
    if (release is None) != (settings.id is None):
        raise UnmaskError(
            "A release and an id go together: the id is the column that pairs the release's rows "
            "with the table's. Give both --release and --id, or neither."
        )
    records = read_original(table, label, settings)
    if release is None:
        measured = as_it_stands(records)
    else:
        measured = as_released(records, read_release(release, records, settings), settings, threads)
    skipped, study, columns = dict(measured.verdict.skipped), None, _account(records)
    if records.label and release is None:
        try:
            study = what_if(records, settings, threads)
            columns = study.columns.join(columns[["values", "found"]])
        except UnmaskError as error:
            skipped["the what-if"] = str(error)
    notes = [*measured.verdict.notes, *records.table.notes]
    for reason in dict.fromkeys(records.left_out.values()):
        names = [name for name, why in records.left_out.items() if why == reason]
        notes.append(f"Not assessed ({reason}): {listing(names)}.")
    measured = replace(measured, verdict=replace(measured.verdict, notes=notes, skipped=skipped))
    inputs = files_among(table, release)
    return TableRisk(settings, measured, columns, len(records), study, inputs=inputs)


def _account(records: Records) -> pd.DataFrame:
    """Each column's part, its number of values, and the share of people that it finds alone."""
    names = list(records.table.rows.columns)
    roles = {
        name: "numeric" if each.numeric else "nominal" for name, each in records.columns.items()
    }
    roles |= dict.fromkeys(records.named("identifier"), "identifier")
    roles |= {name: role for name, role in ((records.label, "label"), (records.id, "id")) if name}
    values = pd.Series({n: np.count_nonzero(c.counts) for n, c in records.columns.items()})
    values = values.reindex(names).reset_index(drop=True)
    return pd.DataFrame(
        {
            "column": names,
            "role": [roles.get(name, "left out") for name in names],
            "gaps_filled": 0,
            "reason": [records.left_out.get(name, "") for name in names],
            "values": values,
            "found": values / len(records),
        }
    )
