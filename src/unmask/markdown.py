"""Markdown for the notebooks' prose."""

import re
from collections.abc import Iterable, Sequence


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def as_text(text: str) -> str:
    """A user's words on one line, with nothing in them that Markdown would take for markup."""
    return re.sub(r"[!-&(-+\-./:-@\[-`{-~]", r"\\\g<0>", " ".join(text.split()))
