"""The registry of methods. Each is imported on first use, so that a config loads quickly.

A method is `fit(evidence, models, rng)`, and returns `Profiles` or an `Attack`. The path of a
Python file that has such a function is a method too, and needs no entry.
"""

import sys
import threading
import zlib
from collections.abc import Callable
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, Field

from unmask.errors import UnmaskError
from unmask.location.settings import Repeats
from unmask.settings import Distinct


class Method(NamedTuple):
    fit: str
    """`module:function`, the module being in this folder."""
    told_groups: bool = False
    """Whether it is an oracle that gets `Evidence.groups`, and so no attack."""


CHANCE = "random"
METHODS = {
    "random": Method("random:fit"),
    "ml": Method("ml:fit"),
    "tf": Method("tf:fit"),
    "gs": Method("gs:fit"),
    "emtf-viterbi": Method("emtf:fit_viterbi"),
    "emtf-ffbs": Method("emtf:fit_ffbs"),
    "emtf-exact": Method("emtf:fit_exact"),
    "visits": Method("visits:fit"),
    "pooled": Method("pooled:fit"),
    "oracle": Method("oracle:fit", told_groups=True),
}
_LOADING = threading.Lock()


def is_oracle(name: str) -> bool:
    return name in METHODS and METHODS[name].told_groups


def is_attack(name: str) -> bool:
    """Neither chance, nor an oracle, which is told more than an attacker knows."""
    return name != CHANCE and not is_oracle(name)


def known_method(name: str) -> str:
    if name.endswith(".py"):
        if not Path(name).is_file():
            raise ValueError(f"there is no file {name}; give its path from the current folder")
    elif name not in METHODS:
        raise ValueError(
            f"no method is called {name!r}; choose from {', '.join(METHODS)}, "
            "or give the path of a .py file"
        )
    return name


type KnownMethod = Annotated[str, AfterValidator(known_method)]
type Methods = Distinct[KnownMethod]
type Attackers = Annotated[dict[KnownMethod, Repeats], Field(min_length=1)]


def entry(name: str) -> Method:
    return Method(f"{name}:fit") if name.endswith(".py") else METHODS[name]


def load(name: str) -> Callable[..., Any]:
    """The function that fits a method."""
    module = f"{__name__}.{METHODS[name].fit}" if name in METHODS else f"{_import_file(name)}:fit"
    try:
        fit: Callable[..., Any] = resolve_name(module)
    except AttributeError as error:
        if error.name != module.partition(":")[2]:
            raise
        raise UnmaskError(f"{name} lacks {error.name}(evidence, models, rng). Add it.") from None
    return fit


def _import_file(path: str) -> str:
    """Under a name that is the same in every process until the file changes, as pickle needs."""
    name = f"unmask_method_{zlib.crc32(path.encode() + Path(path).read_bytes()):08x}"
    with _LOADING:
        if name not in sys.modules:
            spec = spec_from_file_location(name, path)
            assert spec and spec.loader
            sys.modules[name] = module_from_spec(spec)
            try:
                spec.loader.exec_module(sys.modules[name])
            except BaseException:
                del sys.modules[name]
                raise
    return name
