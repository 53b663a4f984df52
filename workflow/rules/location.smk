# The experiments on Murakami's protocol.


use rule run_notebook as describe_checkins with:
    input:
        notebook="notebooks/checkins.ipynb",
        checkins=product("checkins"),
        population=product("population"),
        trials=product("trials"),
    output:
        notebook=executed("checkins"),
        tables=tables("filters", "no_transition"),
        figures=figures("density", "filters", "no_transition"),
    log:
        log_of("describe_checkins"),
    params:
        config=sections("seed", "city", "protocol"),


use rule run_notebook as deanonymize with:
    input:
        notebook="notebooks/deanonymization.ipynb",
        trials=product("trials"),
        fits=product("fits"),
    output:
        notebook=executed("deanonymization"),
        tables=tables("deanonymization", "deanonymization_summary", "cycles", "gibbs"),
        figures=figures("deanonymization", "cycles", "gibbs"),
    log:
        log_of("deanonymization"),
    params:
        config=sections("city", "models"),


if CONFIG.coarse_box:

    use rule run_notebook as coarsen_grid with:
        input:
            notebook="notebooks/coarse_grid.ipynb",
            trials=product("trials"),
            fits=product("fits"),
        output:
            notebook=executed("coarse_grid"),
            tables=tables("coarse_grid", "coarse_grid_summary"),
            figures=figures("coarse_grid"),
        log:
            log_of("coarse_grid"),
        params:
            config=sections("city", "methods", "models", "coarse_box"),


use rule run_notebook as map_similar_users with:
    input:
        notebook="notebooks/similar_users.ipynb",
        trials=product("trials"),
    output:
        notebook=executed("similar_users"),
        tables=tables("similar_users"),
        figures=figures("similar_users"),
    log:
        log_of("similar_users"),
    params:
        config=sections("city", "protocol", "models"),


use rule run_notebook as compare_exact_step with:
    input:
        notebook="notebooks/exact.ipynb",
        trials=product("trials"),
        fits=product("fits"),
    output:
        notebook=executed("exact"),
        tables=tables("sampling_error", "exact_gain"),
        figures=figures("sampling_error"),
    log:
        log_of("exact"),
    params:
        config=sections("city", "models"),
