# Localization, the defences, and geometric perturbation of coordinates.


use rule run_notebook as localize with:
    input:
        notebook="notebooks/localization.ipynb",
        trials=product("trials"),
        fits=product("fits"),
    output:
        notebook=executed("localization"),
        tables=tables("localization", "localization_gains"),
        figures=figures("localization"),
    log:
        log_of("localization"),
    params:
        config=sections("city", "localization"),


use rule run_notebook as compare_defences with:
    input:
        notebook="notebooks/defences.ipynb",
        checkins=product("checkins"),
        trials=product("trials"),
        fits=product("fits"),
    output:
        notebook=executed("defences"),
        tables=tables("defences", "defences_gains", "defences_frontier"),
        figures=figures(
            "defences-frontier",
            "defences-reidentification",
            "defences-attackers",
            "defences-localization",
        ),
    log:
        log_of("defences"),
    params:
        config=sections("seed", "city", "models", "defences"),


use rule run_notebook as undo_rotation with:
    input:
        notebook="notebooks/rotated_traces.ipynb",
        population=product("population"),
        trials=product("trials"),
    output:
        notebook=executed("rotated_traces"),
        tables=tables("joined"),
        figures=figures("joined"),
    log:
        log_of("rotated_traces"),
    params:
        config=sections("city", "models", "joined"),
