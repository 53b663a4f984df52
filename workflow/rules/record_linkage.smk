# Record linkage: who is found in a released table, and what models keep.

from unmask.data.uci import DOWNLOADS

LINKED_TABLE = CONFIG.record_linkage.table(CONFIG.perturbation)


use rule run_notebook as link_records with:
    input:
        receipt(DOWNLOADS[LINKED_TABLE]) if LINKED_TABLE in DOWNLOADS else [],
        notebook="notebooks/record_linkage.ipynb",
    output:
        notebook=executed("record_linkage"),
        tables=tables("record_linkage"),
        figures=figures("record_linkage"),
    log:
        log_of("record_linkage"),
    params:
        config=sections("seed", "perturbation", "record_linkage"),
