"""Seeded properties: what is written reads back equal, and damage never gives a traceback."""

import bz2
import csv
import gzip
import io
import lzma
import zipfile
from compression import zstd
from contextlib import suppress

import arff
import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
import xlsxwriter

from unmask.data.formats import opened
from unmask.data.locations import read_locations
from unmask.data.options import TableOptions
from unmask.data.tables import read_table
from unmask.errors import UnmaskError

WORDS = ["red", "Zoë", "a, b", "c; d", 'say "hi"', "two words", "x|y", "東京"]


def random_table(rng):
    size = rng.integers(30, 80)
    makers = {
        "whole": lambda: rng.integers(-500, 5000, size).astype(float),
        "real": lambda: rng.normal(0, 10.0 ** rng.integers(0, 5), size).round(2),
        "word": lambda: rng.choice(WORDS, size),
    }
    kinds = ["real", *rng.choice(list(makers), rng.integers(2, 6))]
    table = pd.DataFrame({f"{kind}_{at}": makers[kind]() for at, kind in enumerate(kinds)})
    return table.mask((rng.random(table.shape) < 0.05) & (np.arange(len(kinds)) > 0))


def as_text(table, rng):
    separator = rng.choice(list(",;\t|"))
    text = table.to_csv(
        index=False,
        sep=separator,
        decimal=rng.choice([".", ","]),
        na_rep=rng.choice(["", "NA", "?", "null"]),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]).item(),
        lineterminator=rng.choice(["\n", "\r\n", "\r"]),
    )
    return (rng.choice(["", "\ufeff", "A title\n\n"]) + text).encode()


def zipped(data):
    with zipfile.ZipFile(result := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("folder/data", data)
        archive.writestr("__MACOSX/folder/._data", b"\0")
    return result.getvalue()


def as_arff(table, path):
    kinds = [(name, "REAL" if table[name].dtype == float else "STRING") for name in table]
    data = table.astype(object).where(table.notna(), None).to_numpy().tolist()
    path.write_text(arff.dumps({"relation": "r", "attributes": kinds, "data": data}), "utf-8")


WRITERS = {
    "parquet": lambda table, path: table.to_parquet(path),
    "xlsx": lambda table, path: pl.from_pandas(table).write_excel(path),
    "dta": lambda table, path: table.to_stata(path, write_index=False, version=118),
    "sav": lambda table, path: pyreadstat.write_sav(table, path),
    "arff": as_arff,
}
PACKERS = {"gzip": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress}
PACKERS |= {"zstd": zstd.compress, "zip": zipped, "text": bytes}
FORMS = [*WRITERS, *PACKERS]


def saved(table, form, rng, folder):
    if form in PACKERS:
        return PACKERS[form](as_text(table, rng))
    WRITERS[form](table, folder / "saved.xlsx")
    return (folder / "saved.xlsx").read_bytes()


def table_in(path):
    with opened(path, TableOptions()) as source:
        return read_table(source, TableOptions()).rows


@pytest.mark.parametrize("form", FORMS)
def test_any_table_reads_back_equal(tmp_path, form):
    for seed in range(24 if form == "text" else 4):
        rng = np.random.default_rng([seed, FORMS.index(form)])
        data = saved(table := random_table(rng), form, rng, tmp_path)
        packed = form in WRITERS and seed % 2
        (tmp_path / "file").write_bytes(zipped(data) if packed and form != "xlsx" else data)
        pd.testing.assert_frame_equal(table_in(tmp_path / "file"), table, check_exact=True)


@pytest.mark.parametrize("form", FORMS)
def test_damaged_bytes_give_an_error_of_ours_or_a_result(tmp_path, form):
    rng = np.random.default_rng(FORMS.index(form))
    table = random_table(rng).assign(user=7, time="2024-01-31 10:01", lat=40.5, lon=9.25)
    data, refused = saved(table, form, rng, tmp_path), 0
    for _ in range(4 if form in ("dta", "sav") else 12):
        damaged = np.frombuffer(data, np.uint8).copy()
        places = rng.integers(0, len(data), rng.choice([1, 5, 50]))
        damaged[places] = rng.integers(0, 256, len(places))
        (tmp_path / "file").write_bytes(
            damaged[: rng.choice([None, None, rng.integers(len(data))])]
        )
        with suppress(UnmaskError):
            read_locations(tmp_path / "file")
        try:
            assert len(table_in(tmp_path / "file"))
        except UnmaskError:
            refused += 1
    assert refused


def test_labels_dates_and_declared_gaps_of_spss(tmp_path):
    days = pd.to_datetime(["2024-01-31", "2024-02-01", None]).as_unit("ms")
    pyreadstat.write_sav(
        pd.DataFrame({"sex": [1, 2, 1], "age": [30, -1, 40], "day": days}),
        tmp_path / "a",
        variable_value_labels={"sex": {1: "f", 2: "m"}},
        missing_ranges={"age": [-1]},
    )
    expected = pd.DataFrame({"sex": ["f", "m", "f"], "age": [30, np.nan, 40], "day": days})
    pd.testing.assert_frame_equal(table_in(tmp_path / "a"), expected)


def test_a_zip_of_several_files_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name in ("train.csv", "test.csv"):
            archive.writestr(name, "a,b\n1,2\n")
    with pytest.raises(UnmaskError, match=r"2 files: 'train\.csv', 'test\.csv'"):
        table_in(tmp_path / "a.zip")


def test_a_stray_cell_far_from_the_table_is_refused(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["a", "b"])
        sheet.write("XFD1048576", " ")
    with pytest.raises(UnmaskError, match="column XFD and row 1,048,576"):
        table_in(tmp_path / "a.xlsx")


def test_a_tab_among_aligned_spaces_is_more_space(tmp_path):
    (tmp_path / "a").write_text('18.0   8   307.0  1\t"mk 2"\n15.0   6   ?      2\t"a (sw)"\n')
    assert table_in(tmp_path / "a").iloc[0].tolist() == [18, 8, 307, 1, "mk 2"]
