"""The files besides the package that a run of the workflow needs."""

from pathlib import Path

from unmask.errors import UnmaskError
from unmask.folders import write_files

PACKAGE = Path(__file__).parents[1]
# pyproject.toml puts the same parts into the wheel.
PARTS = (
    "Snakefile",
    "environment.yml",
    "requirements.txt",
    "config",
    "notebooks",
    "profiles",
    "workflow",
    "results/published/provenance.json",
    "results/published/tables",
)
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
    """Write the files that `folder` lacks. Returns those that it holds with other content."""
    files = project_files()
    present = {name for name in files if (folder / name).exists()}
    differing = sorted(name for name in present if (folder / name).read_bytes() != files[name])
    if "Snakefile" in differing and SIGNATURE not in present:
        raise UnmaskError(f"{folder} holds the Snakefile of another project. Name another folder.")
    write_files(folder, {name: files[name] for name in files if name not in present})
    return differing
