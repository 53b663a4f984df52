"""The report of a real run: offline, whole, and with a true provenance."""

import base64
import hashlib
import json
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
import yaml
from bs4 import BeautifulSoup

from unmask.config import Config
from unmask.workflow.report.publish import local_path
from unmask.workflow.report.tolerances import CHAOTIC

ROOT = Path(__file__).parents[2]
DEMO = ROOT / "results/demo"


def faults(folder):
    """Whatever in a run's pages is broken, or would make a browser ask the network."""
    files = [folder / "report.html", *folder.glob("pages/*.html")]
    pages = {file.resolve(): BeautifulSoup(file.read_text(), "html.parser") for file in files}
    for file, page in pages.items():
        yield from (f"<{tag.name}>" for tag in page.select("script, iframe, object, embed, base"))
        for tag in page.select("[src], [srcset], link"):
            if not tag.get("src", tag.get("href", "")).startswith("data:"):
                yield f"request by <{tag.name}>"
        if any(re.search(r"url\(|@import", str(tag)) for tag in page.select("style, [style]")):
            yield "request by a style"
        for link in page.select("a[href]"):
            address = urlsplit(link["href"])
            target = (file.parent / unquote(address.path or file.name)).resolve()
            if not address.scheme and not (
                target.is_file()
                and target.is_relative_to(folder.resolve())
                and (not address.fragment or pages[target].find(id=address.fragment))
            ):
                yield f"broken link {link['href']}"
        if path := local_path(file.read_text()):
            yield f"local path {path}"


def test_the_report_has_no_broken_link_or_outside_request(finished):
    assert list(faults(finished.results)) == []


def test_the_whole_demo_report_is_sound_and_labelled_as_simulated():
    # After `make demo` there is nothing to do; a stale run is brought up to date.
    command = [sys.executable, "-m", "snakemake", "--configfile", "config/demo.yaml"]
    subprocess.run(command, cwd=ROOT, check=True)
    assert list(faults(DEMO)) == []
    report = BeautifulSoup((DEMO / "report.html").read_text(), "html.parser")
    assert "Simulated data" in report.select_one(".warning").text
    assert len(report.select(".finding img")) == 5
    claims = report.select(".claims tbody tr")
    assert claims
    assert all(claim.select("a[href*='#figure-']") for claim in claims)
    for figure in report.select("a[href$='.png']"):
        assert (ROOT / f"workflow/captions/{figure.text}.rst").read_text().strip()


def test_every_tolerance_is_for_a_published_table():
    assert set(CHAOTIC) <= {table.stem for table in ROOT.glob("results/published/tables/*.csv")}


@pytest.mark.parametrize(
    "html",
    [
        '<a href="tables/none.csv">',
        '<a href="#nowhere">',
        '<img src="https://example.org/a.png">',
        "<script></script>",
        "<style>@import 'a.css';</style>",
        "<p>/home/someone/data.csv</p>",
    ],
)
def test_the_check_of_pages_can_fail(tmp_path, html):
    (tmp_path / "report.html").write_text(html)
    assert len(list(faults(tmp_path))) == 1


def test_the_provenance_describes_the_run(finished):
    provenance = json.loads((finished.results / "provenance.json").read_text())
    checksum = hashlib.sha256((finished.folder / "data/boston.csv").read_bytes()).hexdigest()
    assert provenance["data"] == [{"file": "boston.csv", "sha256": checksum, "url": None}]
    assert provenance["config"]["city"]["file"] == "boston.csv"
    assert provenance["commit"] is None
    report = (finished.results / "report.html").read_text()
    assert checksum in report
    assert f"numba {provenance['versions']['numba']}" in report
    assert "Simulated data" not in report


def test_the_saved_config_is_the_given_one_with_its_defaults(finished):
    saved = yaml.safe_load((finished.results / "config.yaml").read_text())
    given = yaml.safe_load((finished.folder / "config/boston.yaml").read_text())
    assert saved.pop("methods") == given.pop("methods")  # Only the copy knows its new method.
    assert Config.checked(saved) == Config.checked(given)
    assert saved["protocol"]["deletion"] == 0.8


def test_snakemakes_own_report_has_the_captions_and_the_pages(project):
    project.run("--report", "snakemake.html")
    report = (project.folder / "snakemake.html").read_text()
    assert "true user under each method" in report
    assert base64.b64encode((project.results / "pages/ranks.html").read_bytes()).decode() in report
