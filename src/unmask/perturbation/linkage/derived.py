"""What is often left of a name or a number that was meant to be hidden: a part of it, or a hash."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from unmask.arrays import Ints
from unmask.perturbation.linkage.columns import Column

type Text = list[str]
type Form = Callable[[str], str]

HASHES = ("md5", "sha1", "sha256", "sha512")
SAMPLE_ROWS = 2000
MIN_AGREEING = 3
# Of an identifier that is looked for in running text.
MAX_WORDS = 4


def derived(original: Column, released: Column, people: Ints, rows: Ints) -> Sequence[Column]:
    """Both columns in the form in which they agree, or nothing if they agree only by chance.

    `people` and `rows` are true pairs. They only pick the form, which spares running an attack for
    each and taking the strongest. The columns are then made from their own values.
    """
    filled = np.flatnonzero((original.codes[people] > 0) & (released.codes[rows] > 0))
    if not len(filled := filled[:: 1 + len(filled) // SAMPLE_ROWS]):
        return ()
    own = original.text(original.codes[people[filled]] - 1)
    shown = released.text(released.codes[rows[filled]] - 1)
    length = Counter(len(_plain(cell)) for cell in set(shown)).most_common(1)[0][0]
    forms: list[tuple[Form, Form | None]] = [
        (_plain, _plain),
        (_sorted_words, _sorted_words),
        (lambda cell: _plain(cell)[:length], _plain),
        (lambda cell: _plain(cell)[-length:], _plain),
        (lambda cell: "".join(_words(cell)[:1]), _plain),
        (lambda cell: "".join(_words(cell)[-1:]), _plain),
        (lambda cell: _plain(cell)[:1] + "".join(_words(cell)[-1:]), _plain),
        (lambda cell: "".join(word[0] for word in _words(cell)), _plain),
        *((partial(_digest, name, length), _plain) for name in HASHES),
        (_plain, None),
    ]
    gains = [_gain(*_keys(*form, own, shown)) for form in forms]
    if max(gains) < MIN_AGREEING:
        return ()
    own, shown = _keys(*forms[int(np.argmax(gains))], original.text(), released.text())
    real = set(own) - {""}
    return [
        Column.of(np.array([None, *(key if key in real else None for key in keys)])[column.codes])
        for keys, column in ((own, original), (shown, released))
    ]


def _keys(before: Form, after: Form | None, own: Text, shown: Text) -> tuple[Text, Text]:
    """With no `after`, a released cell stands for the original that it mentions."""
    # A column of numbers loses its leading zeros.
    keys = [before(cell).lstrip("0") for cell in own]
    after = after or partial(_mentioned, set(keys))
    return keys, [after(cell).lstrip("0") for cell in shown]


def _gain(own: Text, shown: Text) -> float:
    """The pairs that agree, less so many that chance hardly reaches them in thousands of tries."""
    agreeing = sum(bool(a) and a == b for a, b in zip(own, shown, strict=True))
    counts = Counter(shown)
    expected = sum(counts[key] for key in own if key) / len(own)
    return float(agreeing - expected - 4 * expected**0.5)


def _words(cell: str) -> Text:
    """Without case, accents and punctuation."""
    if not cell.isascii():
        cell = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", cell))
    return re.findall(r"[^\W_]+", cell.casefold())


def _plain(cell: str) -> str:
    return "".join(_words(cell))


def _sorted_words(cell: str) -> str:
    return "".join(sorted(_words(cell)))


def _digest(name: str, length: int, cell: str) -> str:
    return hashlib.new(name, cell.encode(), usedforsecurity=False).hexdigest()[:length]


def _mentioned(keys: set[str], cell: str) -> str:
    words = _words(cell)
    runs = (
        "".join(words[start : start + size]).lstrip("0")
        for size in range(MAX_WORDS, 0, -1)
        for start in range(len(words) - size + 1)
    )
    return next((run for run in runs if run in keys), "")
