"""The docs' tables of options against the commands themselves."""

import re
from pathlib import Path

import pytest

from unmask.cli import main

DOCS = Path(__file__).parents[2] / "docs"
COMMON = "own-data.md"
PAGES = {"traces": COMMON, "table": "own-table.md", "protect": "protect.md"}
OPTION = re.compile(r"--[a-z][a-z-]+")


def documented(page):
    """For each option in a table `Option | Default | ...`: its default, if the row gives one."""
    defaults = {}
    text = (DOCS / page).read_text("utf-8")
    for table in re.findall(r"^\| Option \| Default \|.*\n((?:\|.*\n)+)", text, re.MULTILINE):
        for row in table.splitlines()[1:]:
            names, values = (cell.strip() for cell in row.split("|")[1:3])
            names, values = OPTION.findall(names), values.replace("`", "").split(", ")
            values = values if len(values) == len(names) else [", ".join(values)] * len(names)
            defaults.update(zip(names, values, strict=True))
    return defaults


def same(written, default):
    if isinstance(default, int | float):
        return float(written.replace(",", "")) == default
    return written == default


@pytest.mark.parametrize("command", [name for name in PAGES if name in main.commands])
def test_the_tables_give_every_option_with_its_default(command):
    if not (DOCS / PAGES[command]).exists():
        pytest.skip(f"docs/{PAGES[command]} is not written yet")
    # An option that several commands share may stand on the common page or with the formats.
    tables = documented("formats.md") | documented(COMMON) | documented(PAGES[command])
    for option in main.commands[command].params:
        name, default = option.opts[0], option.to_info_dict()["default"]
        if name.startswith("--"):
            assert name in tables, f"{name} is in no table of {PAGES[command]}"
            if isinstance(default, str | int | float) and not option.is_flag:
                assert same(tables[name], default), f"{name} defaults to {default}"


@pytest.mark.parametrize("page", [page for page in PAGES.values() if (DOCS / page).exists()])
def test_every_option_on_a_page_exists(page):
    options = {
        name for c in main.commands.values() for p in c.params for name in p.opts + p.secondary_opts
    }
    others = {"--help", "--dry-run", "--configfile", "--use-conda"}
    assert set(OPTION.findall((DOCS / page).read_text("utf-8"))) <= options | others
