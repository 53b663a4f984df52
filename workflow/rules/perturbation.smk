# The perturbation study: additive noise, geometric perturbation and random projection.

from unmask.data.uci import DOWNLOADS

TABLE_RECEIPTS = [
    receipt(DOWNLOADS[name]) for name in CONFIG.perturbation.datasets if name in DOWNLOADS
]


use rule derive as search_rotations with:
    input:
        TABLE_RECEIPTS,
    output:
        product("searches"),
    log:
        log_of("searches"),
    # The study's longest job, and a notebook waits for it.
    priority: 10
    params:
        config=sections("seed", "perturbation"),


use rule derive as cross_validate with:
    input:
        TABLE_RECEIPTS,
    output:
        product("utility"),
    log:
        log_of("utility"),
    params:
        config=sections("seed", "perturbation"),


use rule run_notebook as add_noise with:
    input:
        TABLE_RECEIPTS,
        notebook="notebooks/additive_noise.ipynb",
    output:
        notebook=executed("additive_noise"),
        tables=tables("reconstruction", "additive", "spectral-rank", "spectral"),
        figures=figures("reconstruction", "additive-accuracy", "spectral"),
    log:
        log_of("additive_noise"),
    params:
        config=sections("seed", "perturbation"),


use rule run_notebook as weigh_utility with:
    input:
        TABLE_RECEIPTS,
        notebook="notebooks/table_utility.ipynb",
        utility=product("utility"),
    output:
        notebook=executed("table_utility"),
        tables=tables("utility", "scaling", "projection", "lemma"),
        figures=figures("geometric-steps", "utility", "projection"),
    log:
        log_of("table_utility"),
    params:
        config=sections("seed", "perturbation"),


use rule run_notebook as attack_tables with:
    input:
        TABLE_RECEIPTS,
        notebook="notebooks/table_privacy.ipynb",
        searches=product("searches"),
        utility=product("utility"),
    output:
        notebook=executed("table_privacy"),
        tables=tables("translation", "rotations", "privacy", "perturbation-summary"),
        figures=figures(
            "translation", "rotations", "known-records", "attacks", "perturbation-summary"
        ),
    log:
        log_of("table_privacy"),
    params:
        config=sections("seed", "perturbation"),
