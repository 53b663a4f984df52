"""The scenario `columns`: the table as it stands, against someone who knows some of its columns."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from unmask.arrays import Ints
from unmask.audit.table.measured import MAX_NAMED, Measured, listing, riskiest_rows, scenario_rows
from unmask.audit.table.reading import Records
from unmask.audit.verdict import Finding, Verdict, percent
from unmask.perturbation.linkage.classes import (
    MAX_LABEL_VALUES,
    classes_of,
    count_classes,
    disclosure,
    hits_in,
    most_telling,
)
from unmask.perturbation.linkage.columns import Column


def as_it_stands(records: Records) -> Measured:
    identifiers, measurements = records.named("identifier"), records.named("measurement")
    others = [n for n in records.columns if n not in (*identifiers, *measurements, records.label)]
    notes, cautions = [], []
    if records.known:
        sets, alone = [list(records.known)], [[name] for name in identifiers[:MAX_NAMED]]
    else:
        found = most_telling([records.columns[name] for name in others]) if others else []
        sets = [[others[at] for at in each.columns] for each in found]
        alone = [[name] for name in (*identifiers[:MAX_NAMED], *measurements[:3])]
        if found:
            tried = "" if all(each.proven for each in found) else " that a bounded search found"
            among = ", among those that do not single out rows alone" if alone else ""
            notes.append(f"Each set of columns is the most telling of its size{tried}{among}.")
    alone = [names for names in alone if names not in sets]
    tables = [class_rows(records, names) for names in (*alone, *sets)]
    ladder = [
        Finding.of(table.iloc[0], f"a person's {listing(names)}")
        for table, names in zip(tables, (*alone, *sets), strict=True)
    ]
    # A gate must not pass a table with names in it, but the rows asked for stay apart from them.
    scenarios = pd.concat(tables[-1:] if records.known else tables, ignore_index=True)
    names = (sets or alone)[-1]
    classes = classes_of(records.columns[name] for name in names)
    label = None if records.label in (None, *names) else records.columns[str(records.label)]
    sentences, details = class_facts(classes, names, records.label, label)
    # Many coarse columns give away more than any four, and a first and last name more than either.
    every = [name for name in records.columns if name != records.label]
    together = list(dict.fromkeys([*identifiers, *(records.known or every)]))
    share = count_classes(records.columns[name] for name in together) / len(records)
    if share > max(finding.accuracy for finding in ladder) + 0.005:
        knows = f"a person's {listing(together)}"
        if not records.known:
            knows = f"all {len(together)} of a person's columns"
            notes.append("Name the columns that an attacker could know with --known-columns.")
        ladder.append(Finding.of(class_rows(records, together).iloc[0], knows))
    repeating = [n for n in identifiers if np.median(records.columns[n].counts[1:]) > 1]
    # Different people share a name.
    if repeated := records.named("repeated id") + [n for n in repeating if "name" not in n.lower()]:
        cautions.append(
            f"{listing(repeated)} may hold ids that repeat. Each row counts as one person here, so "
            "people with several rows are easier to find than these figures say."
        )
    verdict = Verdict(
        ladder,
        lead=[*_naming(identifiers), *singling_out(measurements)],
        notes=[*sentences, *notes],
        cautions=cautions,
        details={"identifiers": identifiers, **details},
    )
    people = np.arange(len(records))
    return Measured(scenarios, verdict, riskiest_rows(records, people, hits_in(classes, 1), names))


def class_rows(records: Records, names: Sequence[str]) -> pd.DataFrame:
    classes = classes_of(records.columns[name] for name in names)
    sizes = np.bincount(classes)
    rows = scenario_rows(
        "columns", ",".join(names), "matching", partial(hits_in, classes), len(records)
    )
    return rows.assign(k_anonymity=sizes.min(), unique=np.sum(sizes == 1) / len(records))


def class_facts(
    classes: Ints, names: Sequence[str], label_name: str | None, label: Column | None
) -> tuple[list[str], dict[str, Any]]:
    """k-anonymity, and what a class says of the label: as sentences, and for the JSON."""
    sizes = np.bincount(classes)
    k, unique = int(sizes.min()), float(np.sum(sizes == 1) / len(classes))
    sentences = [
        f"The rows are {k}-anonymous in {listing(names)}: the smallest group that agrees in these "
        f"has {k:,} row{'s' * (k > 1)}. {percent(unique)} of the rows are unique."
    ]
    details: dict[str, Any] = {"known_columns": list(names), "k_anonymity": k, "unique": unique}
    if label is not None and len(label.labels):
        learnt = disclosure(classes, label)
        by_fifths = label.numeric and len(label.labels) > MAX_LABEL_VALUES
        what = f"the fifth in which {label_name!r} lies" if by_fifths else repr(label_name)
        sentences.append(
            f"A person's group gives away {what} for {percent(learnt.certain)} of people; for "
            f"{percent(learnt.certain_unfound)} it does so although their row is not found. The "
            f"group's commonest value is right for {percent(learnt.guessed)}, and a blind guess "
            f"for {percent(learnt.blind)}. The rows are {learnt.diversity}-diverse: every group "
            f"has at least {learnt.diversity} different value{'s' * (learnt.diversity > 1)}."
        )
        details["label"] = learnt._asdict()
    return sentences, details


def _naming(identifiers: Sequence[str]) -> Iterator[str]:
    if identifiers:
        yield (
            f"Direct identifiers: {listing(identifiers)}. Such a column names people, or singles "
            "out nearly every row that has a value in it. Remove it, or see the risk without it "
            "with --drop."
        )


def singling_out(measurements: Sequence[str]) -> Iterator[str]:
    if measurements:
        yield (
            "One exact value singles out nearly every row, as a direct identifier does, in "
            f"{listing(measurements)}. Round such values, or put them in bands."
        )
