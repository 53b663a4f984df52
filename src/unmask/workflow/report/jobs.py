"""The jobs of `workflow/rules/report.smk`, each named after its rule.

`job` is the object that Snakemake gives a script: `input`, `output` and `params`.
"""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from unmask.config import Config
from unmask.errors import UnmaskError
from unmask.workflow.judge import all_claims, check_tables, claims_csv, judge
from unmask.workflow.report.comparison import Comparison, compare
from unmask.workflow.report.provenance import Provenance, record
from unmask.workflow.report.publish import publish_files
from unmask.workflow.report.run import report_pages

logger = logging.getLogger(__name__)


def judge_claims(job: Any) -> None:
    check_tables(all_claims(), Path())
    judged = judge(all_claims(), _paths(job.input.tables))
    _write(job.output.table, claims_csv(judged))
    judged.to_json(job.output.judged, orient="table")


def record_provenance(job: Any) -> None:
    files = map(_paths, (job.input.receipts, job.input.notebooks, job.input.tables))
    provenance = record(Config.checked(job.params.config), *files)
    _write(job.output.provenance, provenance.model_dump_json(indent=2) + "\n")
    _write(job.output.config, yaml.safe_dump(job.params.config, sort_keys=False))


def write_report(job: Any) -> None:
    folder = Path(job.output.report).parent
    claims = _judged(job)
    comparison = compare(folder, Path(job.params.published), all_claims())
    _write(job.output.comparison, comparison.model_dump_json(indent=2) + "\n")
    pages = report_pages(
        folder,
        map(_paths, job.params.experiments),
        {file.stem: file.read_text("utf-8").strip() for file in _paths(job.input.captions)},
        "".join(file.read_text("utf-8") for file in _paths(job.input.bibliography)),
        claims,
        Provenance.read(Path(job.input.provenance)),
        comparison,
    )
    Path(job.output.pages).mkdir(exist_ok=True)
    for name, page in pages.items():
        _write(folder / name, page)
    verdicts = ", ".join(f"{name} {n}" for name, n in claims["verdict"].value_counts().items())
    logger.info("\nClaims: %s.\n%s\nOpen %s\n", verdicts, comparison.message, job.output.report)


def publish(job: Any) -> None:
    files = _paths(job.input)
    size = publish_files(Path(job.input.provenance).parent, files, Path(job.params.published))
    logger.info("\nWrote %d files, %.1f MB, to %s.\n", len(files), size / 1e6, job.params.published)


def check_published(job: Any) -> None:
    comparison = Comparison.model_validate_json(Path(job.input.comparison).read_bytes())
    if comparison.status != "reproduced" or comparison.stale:
        raise UnmaskError(
            f"{comparison.message}\nSee {job.input.report}. "
            "If the change is meant, run `make publish` and commit the result."
        )
    logger.info("\n%s\n", comparison.message)


def _judged(job: Any) -> pd.DataFrame:
    return pd.read_json(Path(job.input.judged), orient="table")


def _paths(files: Iterable[str]) -> list[Path]:
    return [Path(file) for file in files]


def _write(file: str | Path, text: str) -> None:
    Path(file).write_bytes(text.encode())
