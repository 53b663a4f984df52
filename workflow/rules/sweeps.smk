# The strongest attacker, and what drives the risk.


use rule run_notebook as pool_traces with:
    input:
        notebook="notebooks/pooled.ipynb",
        population=product("population"),
        trials=product("trials"),
    output:
        notebook=executed("pooled"),
        tables=tables("pooled", "trace_counts"),
        figures=figures("pooled"),
    log:
        log_of("pooled"),
    params:
        config=sections("seed", "city", "protocol", "models"),


use rule run_notebook as sweep_risk with:
    input:
        notebook="notebooks/sweeps.ipynb",
        population=product("population"),
        trials=product("trials"),
    output:
        notebook=executed("sweeps"),
        tables=tables("risk", "risk_steps"),
        figures=figures("risk-training", "risk-release", "risk-split"),
    log:
        log_of("sweeps"),
    params:
        config=sections("seed", "city", "protocol", "models", "risk"),
