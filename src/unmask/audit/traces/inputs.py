"""Read an audit's files, and refuse or doubt those that do not belong together.

Files that share nothing would leave every attack at chance, which reads as safety.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from unmask.audit.traces.copies import check_copies
from unmask.audit.traces.identifiers import check_unused_columns
from unmask.data.columns import find_column
from unmask.data.formats import Input, opened
from unmask.data.locations import Locations, read_key, read_locations
from unmask.data.options import CheckInOptions, FileOptions
from unmask.data.points.filters import COORDINATES, SWAPPED
from unmask.errors import UnmaskError
from unmask.location.linkage import Dataset, to_traces
from unmask.location.linkage.alignment import same_ids
from unmask.location.linkage.recoding import decode_places

COLUMN_OPTIONS = CheckInOptions.model_fields.keys() - {
    *FileOptions.model_fields,
    "time_unit",
    "drop",
}
# If more of the ids than this fail to match, on both sides, the files name people differently.
MOST_UNMATCHED = 0.5
# A file whose middle lies nearer than this to the original's is never taken for mirrored.
MIRRORED_DEGREES = 2


@dataclass(frozen=True)
class Inputs:
    original: Locations
    unchanged: Dataset
    """FILE as its own release."""
    given: Dataset
    """With the release that was given, or else the same."""
    notes: list[str]
    cautions: list[str]
    doubts: list[str]


def read_inputs(
    file: Input,
    options: CheckInOptions,
    release: Input | None = None,
    key: Input | None = None,
    known: Input | None = None,
) -> Inputs:
    own = options
    if release is not None or known is not None:
        own = _for_original(file, options, release, known)
    keyed = key is not None and release is None
    original = read_locations(file, _for_key(file, own) if keyed else own)
    notes, cautions = list(original.notes), []
    doubts: list[str] = []
    # Positions are those of FILE; in the other files its columns are found by name.
    named = {role: original.columns[role] for role in COLUMN_OPTIONS if getattr(own, role)}
    others = options.but(**named, header=None, sheet=None)
    rows, released, past = original.rows, None, None
    if key is not None and keyed:
        rows = _apply_key(rows, key, others)
    people = pd.Index(rows["user"].unique())
    if len(people) < 2:
        raise UnmaskError(
            f"Too few users: {len(people)}, and an attack needs 2 to choose between. "
            "Check the option `user`, or supply more data."
        )
    if release is not None:
        reading = _fitted(release, others)
        read = read_locations(release, reading if key is None else _for_key(release, reading))
        released = _comparable(read.rows, rows, "release")
        released = released if key is None else _apply_key(released, key, others)
        notes += [f"In the release: {note}" for note in read.notes if note not in original.notes]
        cautions += _check_people(people, released, "release" if key is None else "key")
        unused = [name for name in read.further if name not in original.further]
        doubts, mild = check_unused_columns(released, unused, original.columns["user"])
        cautions += mild
        if key is None and read.columns["user"] == "trace" != original.columns["user"]:
            doubts.append(
                "With no key, the release's column 'trace' was taken for the original's user ids. "
                "If it holds pseudonyms, give the key."
            )
    if known is not None:
        read = read_locations(known, _fitted(known, others.but(pseudonym=None)))
        past = _comparable(read.rows, rows, "known file")
        notes += [f"In the known file: {note}" for note in read.notes if note not in original.notes]
        cautions += _check_known(people, past)
    unchanged = given = to_traces(rows, None, past, original.further)
    if released is not None:
        given = to_traces(rows, released, past, original.further)
        grave, mild = check_copies(given)
        doubts, cautions = [*doubts, *grave, *_check_places(given)], [*cautions, *mild]
    return Inputs(replace(original, rows=rows), unchanged, given, notes, cautions, doubts)


def _names(source: Input, options: CheckInOptions) -> list[str]:
    with opened(source, options) as table:
        index = source.index.names if isinstance(source, pd.DataFrame) else []
        return [*table.names, *(str(name) for name in index if name is not None)]


def _has(names: list[str], column: str | int | None) -> bool:
    try:
        return column is not None and bool(find_column(names, column, ""))
    except UnmaskError:
        return False


def _fitted(source: Input, options: CheckInOptions) -> CheckInOptions:
    """Without the options for columns that this file lacks."""
    names = _names(source, options)
    lacking = {role: None for role in COLUMN_OPTIONS if not _has(names, getattr(options, role))}
    return options.but(**lacking, drop=[name for name in options.drop if _has(names, name)])


def _for_original(
    file: Input, options: CheckInOptions, release: Input | None, known: Input | None
) -> CheckInOptions:
    """Without the options for columns that only the other files have."""
    others = options.but(header=None, sheet=None)
    names = _names(file, options)
    released, past = ([] if it is None else _names(it, others) for it in (release, known))

    def elsewhere(column: str | int | None, among: list[str]) -> bool:
        return not _has(names, column) and _has(among, column)

    lacking = {
        role: None
        for role in COLUMN_OPTIONS
        for among in ([released] if role == "pseudonym" else [released, past])
        if elsewhere(getattr(options, role), among)
    }
    drop = [it for it in options.drop if not (elsewhere(it, released) or elsewhere(it, past))]
    return options.but(**lacking, drop=drop)


def _for_key(source: Input, options: CheckInOptions) -> CheckInOptions:
    """A keyed file names no users, so its traces are read in their place."""
    trace = "trace" if _has(_names(source, options), "trace") else options.user
    return options.but(user=options.pseudonym or trace, pseudonym=None)


def _apply_key(rows: pd.DataFrame, key: Input, options: CheckInOptions) -> pd.DataFrame:
    owners = read_key(key, FileOptions(encoding=options.encoding)).set_index("trace")["user"]
    traces = pd.Index(rows["user"].unique())
    if len(missed := traces.difference(owners.index)):
        raise UnmaskError(
            f"The key misses {len(missed):,} of the {len(traces):,} released traces, such as "
            f"{missed[0]!r}. Give the key that was made with this release. For a trace of nobody, "
            "add a row with a user who is not in the original."
        )
    return rows.assign(pseudonym=rows["user"], user=rows["user"].map(owners))


def _comparable(rows: pd.DataFrame, original: pd.DataFrame, name: str) -> pd.DataFrame:
    """Without place ids of a numbering of its own. Refused if no kind of place is then shared."""
    located = "latitude" in rows and "latitude" in original
    if located:
        middle, own = (it[list(COORDINATES)].median().to_numpy() for it in (rows, original))
        off, mirrored = np.abs(middle - own).sum(), np.abs(middle[::-1] - own).sum()
        if off > max(MIRRORED_DEGREES, 10 * mirrored):
            raise UnmaskError(SWAPPED.format(f"the {name} fits the original only when exchanged"))
    if "place" in rows and "place" in original:
        if pd.Index(rows["place"].dropna().unique()).isin(original["place"].unique()).any():
            return rows
        # The attacks decode new ids if they can, and otherwise `_check_places` doubts the result.
        if not located and name == "release":
            return rows
        rows = rows.drop(columns="place")
    if not located:
        raise UnmaskError(
            f"The {name} shares neither coordinates nor any place id with the other files, so "
            "nothing can be compared. That is no sign of safety: renamed places can be recognised. "
            "Give all files coordinates or the same place ids, and check the option `place`."
        )
    return rows


def _check_places(data: Dataset) -> list[str]:
    own, released = data.original, data.release
    if own.places is None or released.places is None:
        return []
    located = own.coordinates is not None and released.coordinates is not None
    if located or same_ids(own.places, released.places):
        return []
    if decode_places(own, released, data.key, partly=False):
        return []
    return [
        "The release seems to have new place ids. No attack here decoded them all, but others may: "
        "audit it with the original's place ids."
    ]


def _check_people(people: pd.Index, released: pd.DataFrame, source: str) -> list[str]:
    ids = pd.Index(released["user"].unique())
    strangers, absent = ids.difference(people), people.difference(ids)
    if len(strangers) > MOST_UNMATCHED * len(ids) and len(absent) > MOST_UNMATCHED * len(people):
        remedy = "Give the right key" if source == "key" else "Set the option `key` to its key"
        raise UnmaskError(
            f"{len(strangers):,} of the {len(ids):,} users in the {source} are not in the "
            f"original, such as {strangers[0]!r}, where the original has {absent[0]!r}. Scoring "
            f"needs to know whose each trace is. {remedy}, with the columns trace and user."
        )
    if len(strangers):
        return [
            f"{len(strangers):,} of the {len(ids):,} users in the {source} are not in the "
            "original, so finding them counts for nothing. If their ids are only spelt "
            "differently, the risk is understated."
        ]
    return []


def _check_known(people: pd.Index, past: pd.DataFrame) -> list[str]:
    ids = pd.Index(past["user"].unique())
    if not (shared := len(ids.intersection(people))):
        raise UnmaskError(
            f"No user of the known file is in the original: it has {ids[0]!r} where the original "
            f"has {people[0]!r}. Give both the same user ids."
        )
    if shared < max(len(ids), len(people)):
        return [
            f"The known file has {len(ids):,} users, of whom {shared:,} are among the "
            f"{len(people):,} of the original. The scenario history assesses only those."
        ]
    return []
