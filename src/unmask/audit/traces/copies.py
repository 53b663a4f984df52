"""Notice a wrong key: released traces that plainly copy someone other than their stated person."""

import numpy as np
import pandas as pd

from unmask.arrays import Ints
from unmask.location.linkage import Dataset
from unmask.location.linkage.cells import exact_places, fingerprints
from unmask.scoring.ranking import NOBODY

# A trace copies a person if it has this many places or times that only they have, and these are
# this share of all its places or times that only one person has.
TELLING_VALUES, PURITY = 3, 0.9
# A few such traces arise by chance in a shuffled release.
MOST_WRONG, FEWEST_WRONG = 0.05, 2


def check_copies(data: Dataset) -> tuple[list[str], list[str]]:
    """A doubt if the key is wrong for many traces, or else a caution if it is for some."""
    original, release = data.original, data.release
    signs = []
    if original.times is not None and release.times is not None:
        signs.append((original.times, release.times))
    if (original.coordinates is None) == (release.coordinates is None):
        signs.append((exact_places(original), exact_places(release)))
    copied = np.array([_copied(data, *sign) for sign in signs]).reshape(-1, len(release))
    # Identical traces stand for a group, and meet one person's round times by coincidence.
    named = (copied != NOBODY) & ~pd.Index(fingerprints(release)).duplicated(keep=False)
    wrong = int((named.any(axis=0) & ~(named & (copied == data.key.owner)).any(axis=0)).sum())
    if wrong < FEWEST_WRONG:
        return [], []
    fault = (
        f"{wrong:,} released traces repeat the exact places or times of another person than their "
        "user column or the key names, so finding that person counts as a miss."
    )
    if wrong <= MOST_WRONG * np.count_nonzero(release.lengths >= TELLING_VALUES):
        return [], [f"{fault} If the key is wrong for them, the risk is understated."]
    return [
        f"{fault} Exchanging ids hides nobody. Unless this is a control, give the key that was "
        "made with the release."
    ], []


def _copied(data: Dataset, own: Ints, released: Ints) -> Ints:
    """For each released trace, the person whose values it repeats, or NOBODY."""
    holders = pd.DataFrame({"value": own, "person": data.original.trace}).drop_duplicates()
    seen = pd.DataFrame({"value": released, "trace": data.release.trace}).drop_duplicates()
    matches = seen.merge(holders.drop_duplicates("value", keep=False))
    pairs = matches.groupby(["trace", "person"], as_index=False).size()
    total = pairs.groupby("trace")["size"].transform("sum")
    pairs = pairs[(pairs["size"] >= TELLING_VALUES) & (pairs["size"] >= PURITY * total)]
    copied = np.full(len(data.release), NOBODY)
    copied[pairs["trace"].to_numpy()] = pairs["person"].to_numpy()
    return copied
