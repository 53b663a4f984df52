# The validated config, and the paths and parameters that rules declare.

import hashlib
import sys
from pathlib import Path

import unmask
from unmask.config import Config
from unmask.errors import UnmaskError


def stop(message):
    """End with a message alone: Snakemake would show an exception with its traceback."""
    print(message, file=sys.stderr)
    sys.exit(1)


try:
    CONFIG = Config.checked(config)
except UnmaskError as error:
    stop(f"Error in the config (see config/README.md):\n{error}")

RESULTS = f"results/{CONFIG.run}"
DERIVED = f"data/derived/{CONFIG.run}"
PACKAGE = Path(unmask.__file__).parent


def sections(*names):
    """Parts of the config, for `params`: a change re-runs only the rules that name it."""
    return CONFIG.model_dump(mode="json", include=set(names))


def fingerprint(files):
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(files)))).hexdigest()[:16]


def code(*parts):
    """A fingerprint of some subpackages or files of `unmask`, and of those that every job uses."""
    files = {*PACKAGE.glob("*.py"), *PACKAGE.glob("workflow/*.py")}
    for path in (PACKAGE / part for part in parts):
        files.update(path.rglob("*.py") if path.is_dir() else [path])
    return fingerprint(files)


def product(name):
    return f"{DERIVED}/{name}.pickle"


def executed(name):
    return f"{RESULTS}/notebooks/{name}.ipynb"


def tables(*names):
    return [f"{RESULTS}/tables/{name}.csv" for name in names]


def captioned(name):
    caption = f"{workflow.basedir}/workflow/captions/{name}.rst"
    path = f"{RESULTS}/figures/{name}.png"
    return report(path, caption=caption, category="Figures", labels={"figure": name})


def figures(*names):
    """PNG and PDF. The caption of each is `workflow/captions/<name>.rst`."""
    return [*map(captioned, names), *(f"{RESULTS}/figures/{name}.pdf" for name in names)]


def log_of(name):
    return f"{RESULTS}/logs/{name}.log"


def experiments():
    """The rules that execute a notebook, in the order in which they are defined."""
    return [rule for rule in workflow.rules if "notebook" in rule.output.keys()]
