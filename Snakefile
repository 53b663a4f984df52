# Reproduce both studies: `snakemake --cores all`, or add `--configfile config/demo.yaml`.

# A given config would be merged into the default, and inherit its run name and its data.
if not workflow.overwrite_configfiles:

    configfile: "config/paper.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/fingerprints.smk"
include: "workflow/rules/lock.smk"
include: "workflow/rules/sources.smk"
include: "workflow/rules/templates.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/trials.smk"
include: "workflow/rules/location.smk"
include: "workflow/rules/sweeps.smk"
include: "workflow/rules/linkage.smk"
include: "workflow/rules/defences.smk"
include: "workflow/rules/perturbation.smk"
include: "workflow/rules/record_linkage.smk"
include: "workflow/rules/gather.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        made(""),
        rules.judge_claims.output,
        rules.record_provenance.output,
        rules.write_report.output,
