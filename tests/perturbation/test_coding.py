import hashlib

import numpy as np
import pandas as pd
import pytest

from unmask.data import uci
from unmask.errors import UnmaskError
from unmask.perturbation import code_table


def test_categories_gaps_and_missing_labels():
    frame = pd.DataFrame(
        {
            "size": [1.0, np.nan, 3, 10, 99],
            "colour": ["red", "blue", " ", "red ", "green"],
            "spelt": ["10", "9", "8", None, "7"],
            "flag": [True, False, True, True, False],
            "day": pd.to_datetime(["2020-01-01", "2020-01-02", None, "2020-01-02", None]),
            "y": ["b", "a", "b", "a", None],
        }
    )
    coded = code_table(frame, "y")
    assert coded.values.T.tolist() == [
        [1, 3, 3, 10],
        [1, 0, 1, 1],
        [10, 9, 8, 9],
        [1, 0, 1, 1],
        [0, 86400, 86400, 86400],
    ]
    assert coded.target.tolist() == [1, 0, 1, 0]
    assert (coded.nominal, coded.unlabelled) == (["colour"], 1)
    assert coded.filled == {"size": 1, "colour": 1, "spelt": 1, "day": 1}


def test_columns_left_out_say_why(rng):
    numbers = rng.permutation(1000)[:50]
    frame = pd.DataFrame(
        {
            "paid": numbers,
            "PatientID": numbers,
            "n": range(50),
            "name": [f"p{number}" for number in numbers],
            "dose": [*map(str, numbers[:49]), "<5"],
            "same": 0.1,
            "blank": None,
            "y": rng.random(50),
        }
    )
    coded = code_table(frame, "y")
    assert coded.columns == ["paid"]
    assert coded.target.dtype == float
    assert coded.left_out == {
        "PatientID": "an identifier",
        "n": "a row number",
        "name": "an identifier or free text",
        "dose": "numbers mixed with text; blank the text to include it",
        "same": "constant",
        "blank": "empty",
    }


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"x": [1, 2]}, "no column 'y'"),
        ({"x": [1, 2], "y": [0, 0]}, "fewer than 2 values"),
        ({"x": [1, np.inf], "y": [0, 1]}, "'x' holds infinite"),
        ({"x": [1, 1], "y": [0, 1]}, "x: constant"),
        ({"x": range(26), "y": list("abcdefghijklmnopqrstuvwxyz")}, "like an identifier"),
    ],
)
def test_refusals(columns, message):
    with pytest.raises(UnmaskError, match=message):
        code_table(pd.DataFrame(columns), "y")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ecoli", "A_X   0.5  1  cp\nB_X  0.7  ?  im\nC_X  0.9  3  im\n"),
        ("votes", "cp,0.5,1\nim,0.7,?\nim,0.9,3\n\n"),
    ],
)
def test_layouts_of_uci_files(name, text, tmp_path, monkeypatch):
    checksum = hashlib.sha256(text.encode()).hexdigest()
    download = uci.DOWNLOADS[name].but(sha256=checksum)
    (tmp_path / download.file).write_bytes(text.encode())
    monkeypatch.setenv("UNMASK_DATA", str(tmp_path))
    monkeypatch.setitem(uci.DOWNLOADS, name, download)
    coded = code_table(uci.load_table(name), uci.LABEL)
    assert coded.values.tolist() == [[0.5, 1], [0.7, 1], [0.9, 3]]
    assert coded.target.tolist() == [0, 1, 1]


def test_a_row_number_is_found_though_a_row_has_no_label():
    frame = pd.DataFrame({"no": range(1, 51), "x": np.arange(50) % 7, "y": ["a", "b"] * 25})
    frame.loc[20, "y"] = None
    assert code_table(frame[::-1].assign(no=range(50)), "y").left_out == {"no": "a row number"}


@pytest.mark.parametrize("names", ["abc", "cab", "bca"])
def test_by_count_the_names_of_categories_change_nothing(names):
    kinds = [names[at] for at in (0, 1, 2, 2, 2, 1, 0)]
    frame = pd.DataFrame({"kind": kinds, "size": [1, 5, 2, 3, 9, 7, 4], "y": [*"ababab", "a"]})
    assert list(code_table(frame, "y", by_count=True).values[:, 0]) == [2, 1, 0, 0, 0, 1, 2]
