import re
from pathlib import Path

import pandas as pd
import pytest
from bs4 import BeautifulSoup

from unmask.pages.render import render_page
from unmask.workflow.report.markup import markdown
from unmask.workflow.report.notebooks import Notebook

NOTEBOOKS = sorted((Path(__file__).parents[3] / "notebooks").glob("*.ipynb"))


def parsed(text, **options):
    return BeautifulSoup(markdown(text, **options), "html.parser")


def test_formulas_become_mathml_and_are_not_read_as_emphasis():
    page = parsed("Let $a_i * b_j < c_k * \\pi$ hold.\n\n$$\nx\n- y\n$$\n\nAnd $u +\nv$.")
    formulas = [(math["display"], math.text) for math in page.select("math")]
    minus = "\N{MINUS SIGN}"
    assert formulas == [("inline", "ai*bj<ck*π"), ("block", f"x{minus}y"), ("inline", "u+v")]
    assert not page.select("em, li")


@pytest.mark.parametrize("text", ["<b>x</b>", r"$\text{<b>x</b>}$", "$x^<b>^$", "![<b>](a.png)"])
def test_html_stays_text(text):
    assert not parsed(text).select("b, img")


def test_a_faulty_formula_is_shown_as_written():
    assert parsed("$x^$").code.text == "x^"


def test_only_links_that_work_in_a_report_are_kept():
    text = "[a](data.ipynb) [b](other.ipynb) [c](../docs/x.md) [d](https://example.org)"
    page = parsed(text, notebooks=["data"])
    assert [link["href"] for link in page.select("a")] == ["data.html", "https://example.org"]
    assert page.text.split() == ["a", "b", "c", "d"]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_every_formula_of_the_notebooks_is_rendered(path):
    for cell in Notebook.read(path).content.cells:
        if cell.cell_type == "markdown":
            page = parsed(cell.source)
            assert not page.select("code.tex")
            # Left-over dollars, commands that latex2mathml does not know, and alignment marks.
            assert not re.findall(r"\$|\\[a-zA-Z]+", page.text)
            assert not [math for math in page.select("math") if "&" in math.text]


def test_a_page_escapes_values_and_formats_tables(tmp_path, monkeypatch):
    (tmp_path / "their_pages/templates").mkdir(parents=True)
    (tmp_path / "their_pages/templates/page.html").write_text(
        '{% extends "base.html" %}{% from "macros.html" import table %}'
        "{% block body %}{{ table(frame) }}{% endblock %}"
    )
    monkeypatch.syspath_prepend(tmp_path)
    frame = pd.DataFrame({"<b>": ["<b>", "x"], "rows": [12345, 1], "share": [0.12345, None]})
    page = BeautifulSoup(render_page("page.html", "their_pages", frame=frame), "html.parser")
    assert not page.select("b")
    assert [cell.text for cell in page.select("td")] == ["<b>", "12,345", "0.123", "x", "1", ""]
