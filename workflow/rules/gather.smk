# The inputs of the rules in report.smk.

PUBLISHED = "results/published"
PUBLISHED_CONFIG = "config/nyc.yaml"


def made(*suffixes):
    """An input function, so that an experiment counts wherever its rule is defined."""
    return lambda wildcards: [
        str(file) for rule in experiments() for file in rule.output if file.endswith(suffixes)
    ]


def captions(wildcards):
    paths = (Path("workflow/captions", f"{Path(png).stem}.rst") for png in made(".png")(wildcards))
    return [path for path in paths if path.exists()]


def only_the_published_config(wildcards):
    """Refuse while the DAG is built, and not after a whole run."""
    if CONFIG != Config.from_file(PUBLISHED_CONFIG):
        stop(f"Only a run of {PUBLISHED_CONFIG}, unchanged, is published. Use `make publish`.")
    return []
