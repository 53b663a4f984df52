import os
from pathlib import Path

from unmask.workflow.execute import execute_notebook
from unmask.workflow.logs import logged

# Threads come from `parallel_map` alone, so that no sum depends on their number.
for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM", "POLARS_MAX"):
    os.environ[f"{library}_THREADS"] = "1"

with logged(snakemake.log[0]):
    target = Path(snakemake.output.notebook)
    inputs = {
        name: path if isinstance(path, str) else list(path)
        for name, path in snakemake.input.items()
        if name != "notebook"
    }
    # The parameters stay in the notebook, which is passed on; the folder of a user's file must not.
    config = dict(snakemake.params.config)
    if file := config.get("city", {}).get("file"):
        config["city"] = {**config["city"], "file": Path(file).name}
    execute_notebook(
        Path(snakemake.input.notebook),
        target,
        Path(snakemake.log[0]).with_suffix(".ipynb"),
        {
            "config": config,
            "inputs": inputs,
            "folder": str(target.parents[1]),
            "threads": snakemake.threads,
        },
    )
