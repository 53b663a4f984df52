# The experiments on Murakami's protocol.

from unmask.experiments.other_cities.config import FOURSQUARE_FILES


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
        tables=tables(
            "deanonymization", "deanonymization_summary", "deanonymization_gains", "cycles"
        ),
        figures=figures("deanonymization", "cycles"),
    log:
        log_of("deanonymization"),
    params:
        config=sections("city"),


use rule run_notebook as vary_settings with:
    input:
        notebook="notebooks/sensitivity.ipynb",
        population=product("population"),
        trials=product("trials"),
    output:
        notebook=executed("sensitivity"),
        tables=tables("emtf_settings", "emtf_tuned", "gibbs", "gibbs_prior"),
        figures=figures("emtf-settings", "emtf-tuned", "gibbs"),
    log:
        log_of("sensitivity"),
    params:
        config=sections("seed", "city", "protocol", "models", "sensitivity"),


if CONFIG.coarse_box:

    use rule run_notebook as coarsen_grid with:
        input:
            notebook="notebooks/coarse_grid.ipynb",
            trials=product("trials"),
            fits=product("fits"),
        output:
            notebook=executed("coarse_grid"),
            tables=tables("coarse_grid", "coarse_grid_summary", "coarse_grid_gains"),
            figures=figures("coarse_grid"),
        log:
            log_of("coarse_grid"),
        params:
            config=sections("city", "methods", "models", "coarse_box"),


if CONFIG.other_cities.foursquare or CONFIG.other_cities.parts:

    use rule run_notebook as compare_cities with:
        input:
            [receipt(file) for file in FOURSQUARE_FILES if CONFIG.other_cities.foursquare],
            notebook="notebooks/other_cities.ipynb",
            checkins=product("checkins"),
            trials=product("trials"),
            fits=product("fits"),
        output:
            notebook=executed("other_cities"),
            tables=tables("other_cities", "other_cities_summary", "other_cities_gains"),
            figures=figures("other_cities"),
        log:
            log_of("other_cities"),
        params:
            config=sections("seed", "city", "protocol", "methods", "models", "other_cities"),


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
        tables=tables("sampling_error", "exact_gain", "posterior"),
        figures=figures("sampling_error", "posterior"),
    log:
        log_of("exact"),
    params:
        config=sections("city", "models"),
