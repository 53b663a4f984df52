"""Fingerprints of the source that a job runs, found from its imports: an edit runs it again."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import grimp

import unmask
from unmask.location import profiles

PACKAGE = Path(unmask.__file__).parent
# Modules that import others by name, and the package in which those lie.
BY_NAME = {
    "unmask.location.study": "unmask.location.profiles",
    "unmask.location.defences.apply": "unmask.location.defences",
}
# Every job reads its config through these. Their values reach it as parameters.
NOT_FOLLOWED = {"unmask.config"}


def fingerprint(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(map(_content, sorted(set(files))))).hexdigest()[:16]


def source_files(
    modules: Iterable[str] = (), files: Iterable[Path] = (), by_name: bool = True
) -> set[Path]:
    """These modules and files (notebooks, scripts), and all that they import from `unmask`."""
    graph, found = _graph(), set(files)
    mentioned = {name for file in found for name in _mentioned(file)}
    # A notebook that imports what does not exist says so itself, when it runs.
    waiting = {*modules, *mentioned & graph.modules}
    seen: set[str] = set()
    while waiting:
        seen.add(module := waiting.pop())
        found.add(_file(module))
        waiting |= set(_made(_file(module)))
        if module not in NOT_FOLLOWED:
            waiting |= graph.find_modules_directly_imported_by(module)
        if by_name and module in BY_NAME:
            waiting |= graph.find_descendants(BY_NAME[module])
        waiting -= seen
    return found


def method_files(method: str) -> set[Path]:
    """What one method runs, without the other methods."""
    module = profiles.entry(method).fit.rpartition(":")[0]
    if module.endswith(".py"):
        return source_files(files=[Path(module)], by_name=False)
    return source_files([f"{profiles.__name__}.{module}"], by_name=False)


@cache
def _graph() -> grimp.ImportGraph:
    return grimp.build_graph("unmask", cache_dir=None)


def _file(module: str) -> Path:
    path = PACKAGE.parent.joinpath(*module.split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


def _mentioned(file: Path) -> Iterator[str]:
    """The modules that a file outside the package imports."""
    text = _text(file)
    for package, names in re.findall(r"\b(unmask[\w.]*) import (\([^)]*|[\w, ]*)", text):
        named = [f"{package}.{name}" for name in re.findall(r"(?<!as )\b(?!as\b)\w+", names)]
        yield from (name if name in _graph().modules else package for name in named)
    yield from re.findall(r"\bimport (unmask[\w.]*)", text)
    yield from _made(file)


def _made(file: Path) -> Iterator[str]:
    """`Job.make` imports the module that it is given the name of."""
    names = re.findall(r"""\.make\(["'](\w+)""", _text(file))
    return (f"unmask.workflow.derived.{name}" for name in names)


def _text(file: Path) -> str:
    text = file.read_text("utf-8")
    if file.suffix != ".ipynb":
        return text
    return "\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"])


def _content(file: Path) -> bytes:
    content = file.read_bytes()
    # A method's entry is a parameter of its own fits, so that a new one leaves the others alone.
    if file == Path(profiles.__file__):
        return re.sub(rb"(?m)^ +\S+: Method\(.*\n", b"", content)
    return content
