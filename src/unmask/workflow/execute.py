"""Execute a notebook in this interpreter's environment."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync

from unmask.errors import UnmaskError

# The path of a socket holds about 100 bytes.
MAX_SOCKET_FOLDER = 70


def execute_notebook(
    source: Path, target: Path, draft: Path, parameters: Mapping[str, Any]
) -> None:
    """Write `target` on success. After a failure, `draft` shows how far the notebook got."""
    # papermill only warns about a parameter that the notebook lacks.
    if unknown := set(parameters) - set(papermill.inspect_notebook(source)):
        raise UnmaskError(f"{source}: add {', '.join(sorted(unknown))} to its parameters cell.")
    short = len(os.fsencode(tempfile.gettempdir())) <= MAX_SOCKET_FOLDER
    with tempfile.TemporaryDirectory(dir=None if short else "/tmp") as sockets:
        # No kernel folders: a user's own "python3" kernel could be another interpreter.
        manager = AsyncKernelManager(
            kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[])
        )
        # Parallel kernels race for TCP ports.
        if os.name == "posix":
            manager.transport, manager.ip = "ipc", str(Path(sockets, "kernel"))
        try:
            executed = papermill.execute_notebook(
                source,
                draft,
                dict(parameters),
                kernel_name="python3",
                km=manager,
                progress_bar=False,
                request_save_on_cell_execute=False,
                extra_arguments=["--HistoryManager.enabled=False"],
            )
        except papermill.PapermillExecutionError as error:
            cause = (
                error.evalue if error.ename == "UnmaskError" else f"{error.ename}: {error.evalue}"
            )
            raise UnmaskError(f"{cause}\nThe notebook that stopped is {draft}.") from None
        finally:
            if manager.has_kernel:
                run_sync(manager.shutdown_kernel)(now=True)
    nbformat.write(executed, target)  # type: ignore[no-untyped-call]
    draft.unlink()
