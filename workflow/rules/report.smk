# The claims, the report and the published results. They gather whatever `experiments()` make.


report: "../captions/workflow.rst"


# Seconds of work, not worth a wait in a cluster's queue. `use rule` does not inherit `localrule`.
localrules:
    judge_claims,
    record_provenance,
    write_report,
    publish,
    check_published,


rule summarise:
    """Template: call the function of `unmask.workflow.report.jobs` that has the rule's name."""
    log:
        log_of("summary"),
    resources:
        mem_mb=1000,
        runtime=5,
    params:
        sources=code("."),
    script:
        "../scripts/summarise.py"


use rule summarise as judge_claims with:
    input:
        tables=made(".csv"),
    output:
        table=f"{RESULTS}/tables/claims.csv",
        judged=f"{DERIVED}/claims.json",
    log:
        log_of("claims"),


use rule summarise as record_provenance with:
    input:
        receipts=receipts,
        notebooks=made(".ipynb"),
        tables=made(".csv"),
    output:
        config=f"{RESULTS}/config.yaml",
        provenance=f"{RESULTS}/provenance.json",
    log:
        log_of("provenance"),
    params:
        config=CONFIG.model_dump(mode="json"),


use rule summarise as write_report with:
    input:
        results=made(""),
        captions=captions,
        bibliography=list(Path("docs").glob("bibliography.md")),
        claims=rules.judge_claims.output.table,
        judged=rules.judge_claims.output.judged,
        provenance=rules.record_provenance.output.provenance,
    output:
        report=f"{RESULTS}/report.html",
        comparison=f"{RESULTS}/reproduction.json",
        pages=report(directory(f"{RESULTS}/pages"), patterns=["{name}.html"], category="Notebooks"),
    log:
        log_of("report"),
    params:
        experiments=lambda wildcards: [list(map(str, rule.output)) for rule in experiments()],
        published=PUBLISHED,
        contents=fingerprint([*Path(PUBLISHED).glob("*.json"), *Path(PUBLISHED).glob("tables/*")]),


# These two have no outputs, and so run whenever they are asked for. Snakemake would delete an
# output before the job, and the published results would be lost if it failed.
use rule summarise as publish with:
    input:
        only_the_published_config,
        made(".ipynb", ".png", ".csv"),
        rules.judge_claims.output.table,
        provenance=rules.record_provenance.output.provenance,
    log:
        log_of("publish"),
    params:
        published=PUBLISHED,


use rule summarise as check_published with:
    input:
        report=rules.write_report.output.report,
        comparison=rules.write_report.output.comparison,
    log:
        log_of("check"),
