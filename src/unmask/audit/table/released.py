"""The scenario `release`: what would be published, linked to the people in the original."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
import pandas as pd

from unmask.arrays import Ints
from unmask.audit.table.kept import doubts, kept_identifiers, lead, link_kept
from unmask.audit.table.measured import MAX_NAMED, Measured, listing, riskiest_rows, scenario_rows
from unmask.audit.table.options import MAX_KNOWN, TableSettings
from unmask.audit.table.reading import Records
from unmask.audit.table.standing import class_facts, class_rows
from unmask.audit.verdict import Finding, Verdict, percent
from unmask.errors import UnmaskError
from unmask.perturbation.linkage.classes import classes_of
from unmask.perturbation.linkage.release import Linked, link_release
from unmask.perturbation.linkage.ties import namesake
from unmask.scoring.strongest import strongest
lazy from unmask.audit.table.models import release_utility

BESIDE_VALUES = {
    "values": "",
    "distributions": ", and each column's distribution",
    "covariance": ", and the columns' covariance",
}


def as_released(
    original: Records, release: Records, settings: TableSettings, threads: int | None
) -> Measured:
    row_of = pair_rows(original, release)
    kept = kept_identifiers(original, release, row_of)
    identifiers = list(dict.fromkeys(each.identifier for each in kept))
    known = list(original.known or _knowable(original, release, identifiers))
    if len(known) > MAX_KNOWN:
        raise UnmaskError(
            f"An attacker would know {len(known):,} columns, and the limit for a release is "
            f"{MAX_KNOWN}. Name those that they could know (--known-columns)."
        )

    def rows_of(linked: Linked, knowledge: str) -> pd.DataFrame:
        return scenario_rows("release", knowledge, linked.attack, linked.hits, len(release))

    attacks = link_release(
        *(original.columns, release.columns, row_of, known, settings.seed),
        pairs=settings.paired_rows,
        threads=threads,
        progress="Attacks",
    )
    rows = pd.concat(dict(enumerate(rows_of(each, each.knowledge) for each in attacks)))
    firsts = rows[rows["k"] == 1].droplevel(1)
    values = f"{len(known)} of a person's columns"
    values = f"a person's {listing(known)}" if len(known) <= 3 else values
    ladder: list[Finding] = []
    leading = []
    for row in strongest(firsts, ["knowledge"]).itertuples():
        linked = attacks[cast(int, row.Index)]
        beside = BESIDE_VALUES.get(linked.knowledge, f", and {linked.pairs:,} paired rows")
        finding = Finding.of(row, values + beside)
        # By luck alone, half the rows would often seem to be needed for what fewer achieve.
        if linked.pairs <= settings.paired_rows or finding.low > max(f.accuracy for f in ladder):
            ladder.append(finding)
            leading.append(linked)
    best = leading[ladder.index(Verdict(ladder).highest)]
    tables = []

    def add(names: Sequence[str], beside: Sequence[str] = ()) -> None:
        chosen = [each for each in kept if each.identifier in names]
        linked = link_kept(original, release, row_of, chosen, beside)
        tables.append(rows_of(linked, f"identifier {','.join([*names, *beside])}"))
        ladder.append(Finding.of(tables[-1].iloc[0], f"a person's {listing([*names, *beside])}"))

    for name in identifiers[:MAX_NAMED]:
        add([name])
    # The last digits of a number may find few people alone, and all with a few more columns.
    rest = [name for name in known if name not in identifiers]
    if kept and len(identifiers + rest) > 1 and max(each.accuracy for each in ladder) < 0.995:
        add(identifiers, rest)
    unchanged = class_rows(original, known)
    facts, details = _release_facts(original, release, known)
    shown_ids = list(dict.fromkeys(each.shown for each in kept))
    cautions = [
        f"The id {original.id!r} served for scoring only. Remove it from the release, and shuffle "
        "the rows, before you publish: either could give everyone away."
    ]
    if (unique := details.get("unique", 0)) > 0.1 + max(each.accuracy for each in ladder):
        # Groups of identical rows then say nothing of what an attacker learns.
        facts = []
        cautions.append(
            f"{percent(unique)} of the released rows are unique. Only noise, or a change that "
            "these attacks could not undo, hides them. Whoever can repeat that change finds them."
        )
    notes = [
        f"The attacker knows {listing(known)}. Released unchanged, these would give away "
        f"{percent(unchanged['accuracy'].iloc[0])} of people.",
        f"{np.sum(row_of >= 0):,} of {len(original):,} people have one of the {len(release):,} "
        f"released rows, and only they are assessed. The strongest attack on these columns is "
        f"`{best.attack}`.",
        *facts,
    ]
    utility, skipped = None, {}
    if original.label:
        try:
            utility, sentence = release_utility(original, release, row_of, settings, threads)
            notes.append(sentence)
        except UnmaskError as error:
            skipped["the models"] = str(error)
    notes += [f"In the release: {note}" for note in release.table.notes]
    verdict = Verdict(
        ladder,
        lead=lead(original, release, kept),
        doubts=doubts(release, kept),
        notes=notes,
        skipped=skipped,
        cautions=cautions,
        details={**details, "identifiers": shown_ids, "known_columns": known},
    )
    scenarios = pd.concat([unchanged, *tables, rows], ignore_index=True)
    riskiest = riskiest_rows(original, best.people, best.hits(1), known)
    return Measured(scenarios, verdict, riskiest, utility)


def pair_rows(original: Records, release: Records) -> Ints:
    """Each person's released row, or -1. A row with no id of the original is only a decoy."""
    ids = [each.table.rows[str(each.id)].astype("str") for each in (original, release)]
    # Spreadsheets and floats turn 007 into 7, and 7 into 7.0.
    plain = [cells.str.replace(r"^0*(\d+?)(\.0*)?$", r"\1", regex=True) for cells in ids]
    if all(a.nunique() == b.nunique() for a, b in zip(ids, plain, strict=True)):
        ids = plain
    for cells, where in zip(ids, ("the table", "the release"), strict=True):
        if repeats := cells.dropna().duplicated().sum():
            raise UnmaskError(
                f"The id {original.id!r} repeats in {repeats:,} row(s) of {where}. Give a column "
                "that differs in every row, such as a row number added before the release was made."
            )
    filled = np.flatnonzero(ids[1].notna())
    row_of = np.r_[filled, -1][pd.Index(ids[1].iloc[filled]).get_indexer(pd.Index(ids[0]))]
    if 2 * (paired := int(np.sum(row_of >= 0))) < min(len(original), len(release)):
        raise UnmaskError(
            f"Only {paired:,} of the {len(release):,} released rows have an id of the table in "
            f"{original.id!r}. Keep the original ids in the release until it has been audited."
        )
    return np.asarray(row_of)


def _knowable(original: Records, release: Records, kept: Sequence[str]) -> list[str]:
    """Every column but the label and the identifiers, unless those were only masked or changed."""
    changed = [
        n for n in original.named("identifier") if n not in kept and namesake(n, release.columns)
    ]
    names = [name for name in original.columns if name != original.label]
    return [n for n in names if n in changed or original.kinds.get(n) != "identifier"] or names


def _release_facts(
    original: Records, release: Records, known: list[str]
) -> tuple[list[str], dict[str, Any]]:
    """About the released columns that may stem from known ones."""
    sources = {name: namesake(name, original.columns) for name in release.columns}
    names = [
        name
        for name, source in sources.items()
        if source in (None, *known) and release.kinds.get(name) != "identifier"
    ]
    if not names:
        return [], {}
    label = namesake(original.label, release.columns) if original.label else None
    classes = classes_of(release.columns[name] for name in names)
    column = release.columns[label] if label and label not in names else None
    sentences, details = class_facts(classes, names, label, column)
    return [each.replace("The rows", "The released rows") for each in sentences], details
