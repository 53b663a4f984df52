# Fingerprints of the code that a job runs, for `params`: an edit runs the job again.
#
# These functions take the job's files as **job, since Snakemake ignores the changes of a parameter
# whose function names `input` or `output`.

import re
from urllib.parse import unquote

from unmask.location.profiles import entry
from unmask.workflow.sources import PACKAGE, fingerprint, method_files, source_files

# Files of the user's that the config names as attackers of a sweep, say.
OWN_METHODS = [
    path
    for path in map(Path, re.findall(r'"([^"]+\.py)"', CONFIG.model_dump_json()))
    if path.is_file()
]


def derived_name(output):
    return Path(output[0]).relative_to(DERIVED).parts[0].removesuffix(".pickle")


def deriving_sources(wildcards, **job):
    name = derived_name(job["output"])
    return fingerprint(source_files([f"unmask.workflow.derived.{name}"]))


def notebook_sources(wildcards, **job):
    """With the notebook's content, since Snakemake misses one that is replaced by an older file."""
    return fingerprint(source_files(files=[Path(job["input"].notebook), *OWN_METHODS]))


def fitting_sources(wildcards):
    method = unquote(wildcards.method)
    shared = source_files(["unmask.workflow.derived.fits"], by_name=False)
    return f"{entry(method)} {fingerprint(shared | method_files(method))}"


def code(*parts):
    """A fingerprint of files or folders of `unmask` that a job reads without importing them."""
    paths = [path for part in parts for path in (PACKAGE / part, *(PACKAGE / part).rglob("*"))]
    return fingerprint(path for path in paths if path.is_file() and "__pycache__" not in path.parts)
