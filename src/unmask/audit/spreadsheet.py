"""CSV in which a user's ids and column names cannot become formulas."""

import csv

import pandas as pd

# An apostrophe is escaped too, so that dropping one leading apostrophe always restores the text.
FORMULA_START = r"^(?=[\t\r\n']|\s*[=+\-@\uff1d\uff0b\uff0d\uff20])"
OTHER_SEPARATORS = r"[;\t\r]"


def to_csv(table: pd.DataFrame, digits: int = 6) -> bytes:
    """UTF-8, with an apostrophe before any text that a spreadsheet would run."""
    text = table.select_dtypes(exclude=["number", "bool"]).astype("string")
    escaped = text.replace(FORMULA_START, "'", regex=True)
    # Where a spreadsheet splits at semicolons, the rest of an unquoted text would start a cell.
    splits = any(text[name].str.contains(OTHER_SEPARATORS).any() for name in text)
    content = table.assign(**{str(name): escaped[name] for name in text}).to_csv(
        index=False,
        float_format=f"%.{digits}g",
        lineterminator="\n",
        quoting=csv.QUOTE_ALL if splits else csv.QUOTE_MINIMAL,
    )
    # Without a byte-order mark, Excel reads anything but ASCII in a local code page.
    return content.encode("ascii" if content.isascii() else "utf-8-sig")
