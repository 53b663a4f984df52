"""The files besides the package that a run of the workflow needs."""

from pathlib import Path

from unmask.errors import UnmaskError
from unmask.folders import write_files
lazy from unmask.data.transfer import sha256

PACKAGE = Path(__file__).parents[1]
# pyproject.toml puts the same parts into the wheel.
PARTS = (
    "Snakefile",
    "environment.yml",
    "requirements.txt",
    "config",
    "docs/bibliography.md",
    "notebooks",
    "profiles",
    "workflow",
    "results/published/provenance.json",
    "results/published/tables",
)
# The start of the SHA-256, and the name, of each file that an earlier release laid out.
RELEASED = Path(__file__).with_name("released.txt")
SIGNATURE = "workflow/rules/common.smk"


def project_files() -> dict[str, bytes]:
    """By relative path: the wheel's copies or, in an editable install, the checkout's own files."""
    root = PACKAGE / "project" if (PACKAGE / "project").is_dir() else PACKAGE.parents[1]
    paths = (path for part in PARTS for path in (root / part, *(root / part).rglob("*")))
    files = {path.relative_to(root): path for path in paths if path.is_file()}
    return {
        name.as_posix(): path.read_bytes()
        for name, path in sorted(files.items())
        if not any(part.startswith((".", "__pycache__")) for part in name.parts)
    }


def lay_out(folder: Path) -> list[str]:
    """Bring `folder` up to this release, but for the files that the user changed. Returns those."""
    files, untouched = project_files(), _untouched(folder)
    present = {name for name in files if (folder / name).exists()} - untouched
    differing = sorted(name for name in present if (folder / name).read_bytes() != files[name])
    if "Snakefile" in differing and not (folder / SIGNATURE).exists():
        raise UnmaskError(f"{folder} holds the Snakefile of another project. Name another folder.")
    same = {name for name in untouched if (folder / name).read_bytes() == files.get(name)}
    wanted = {name: files[name] for name in files.keys() - present - same}
    write_files(folder, wanted, overwrite=True)
    for name in untouched - files.keys():
        (folder / name).unlink()
    return differing


def _untouched(folder: Path) -> set[str]:
    """The files that are still as an earlier release laid them out."""
    listed = (line.split() for line in RELEASED.read_text("utf-8").splitlines())
    return {
        name
        for start, name in listed
        if (folder / name).is_file() and sha256(folder / name).startswith(start)
    }
