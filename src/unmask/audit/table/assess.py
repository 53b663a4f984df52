"""The perturbation study on someone's own table."""

import logging
from typing import Any

from unmask.audit.table.options import TableSettings
from unmask.audit.table.records import sample_records
from unmask.audit.table.result import TableRisk
from unmask.data.formats import Input
from unmask.parallel import check_threads
from unmask.perturbation.privacy import attackable, privacy_table
from unmask.perturbation.summary import summary_table
from unmask.perturbation.utility import utility_table

logger = logging.getLogger(__name__)


def table_risk(
    table: Input,
    label: str | int,
    *,
    threads: int | None = None,
    **options: Any,
) -> TableRisk:
    """What attackers recover from a table after geometric perturbation, and what models lose.

    `table` is a data frame or a file, and `label` the column of classes or numbers that models
    predict. The `options` are the fields of `TableSettings`, such as `sigmas`
    and `drop`. All cores are used unless `threads` is given; it changes no result. The perturbed
    records are not returned, since these attacks can break them.
    """
    settings = TableSettings.checked(options)
    check_threads(threads)
    sample = sample_records(table, label, settings)
    values, study, seed = sample.values, settings.study, settings.seed
    # The models go first, as they are quicker to refuse; this refuses for the attacks.
    records, columns = attackable(values).shape
    logger.info("Running models and attacks on %s rows of %d columns.", f"{records:,}", columns)
    utility = utility_table(values, sample.target, study, seed, threads=threads, progress="Models")
    privacy = privacy_table(values, study, seed, sample.names, threads=threads, progress="Attacks")
    return TableRisk(
        settings=settings,
        summary=summary_table(privacy, utility, settings.rotation),
        privacy=privacy,
        utility=utility,
        columns=sample.columns,
        rows=sample.labelled + sample.unlabelled,
        unlabelled=sample.unlabelled,
        studied=records,
        blind_score=sample.blind_score,
    )
