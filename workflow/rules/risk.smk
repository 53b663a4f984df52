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
        code=code("location", "figures", "claims/claim.py", "claims/risk.py"),


use rule run_notebook as sweep_risk with:
    input:
        notebook="notebooks/risk.ipynb",
        population=product("population"),
        trials=product("trials"),
    output:
        notebook=executed("risk"),
        tables=tables("risk"),
        figures=figures("risk-training", "risk-release", "risk-split"),
    log:
        log_of("risk"),
    params:
        config=sections("seed", "city", "protocol", "models", "risk"),
        code=code("location", "figures", "claims/claim.py", "claims/risk.py"),
