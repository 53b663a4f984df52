# The validated config, and the paths and parameters that rules declare.

import sys
from pathlib import Path
from urllib.parse import quote

from snakemake.utils import update_config

from unmask.config import Config
from unmask.errors import UnmaskError


def stop(message):
    """End with a message alone: Snakemake would show an exception with its traceback."""
    print(message, file=sys.stderr)
    sys.exit(1)


def with_nulls(value):
    """`--config` passes null as text."""
    if isinstance(value, dict):
        return {key: with_nulls(each) for key, each in value.items()}
    return None if value in ("null", "~") else value


update_config(config, with_nulls(dict(workflow.config_settings.config)))

try:
    CONFIG = Config.checked(config)
except UnmaskError as error:
    stop(f"Error in the config (see config/README.md):\n{error}")

RESULTS = f"results/{CONFIG.run}"
DERIVED = f"data/derived/{CONFIG.run}"


def sections(*names):
    """Parts of the config, for `params`: a change re-runs only the rules that name it."""
    return CONFIG.model_dump(mode="json", include=set(names))


def product(name):
    """The file of some derived data. The fits have one for each method."""
    if name == "fits":
        return [product(f"fits/{quote(method, safe='')}") for method in CONFIG.methods]
    return f"{DERIVED}/{name}.pickle"


def executed(name):
    return f"{RESULTS}/notebooks/{name}.ipynb"


def tables(*names):
    return [f"{RESULTS}/tables/{name}.csv" for name in names]


def captioned(name):
    caption = Path(workflow.basedir, f"workflow/captions/{name}.rst")
    caption = str(caption) if caption.exists() else None
    path = f"{RESULTS}/figures/{name}.png"
    return report(path, caption=caption, category="Figures", labels={"figure": name})


def figures(*names):
    """PNG and PDF. The caption of each, if it has one, is `workflow/captions/<name>.rst`."""
    return [*map(captioned, names), *(f"{RESULTS}/figures/{name}.pdf" for name in names)]


def log_of(name):
    return f"{RESULTS}/logs/{name}.log"


def experiments():
    """The rules that execute a notebook, in the order in which they are defined."""
    return [rule for rule in workflow.rules if "notebook" in rule.output.keys()]
