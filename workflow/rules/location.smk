# The location study: traces, fits and the de-anonymization experiments.


use rule make_product as build_traces with:
    input:
        checkins=product("checkins"),
    output:
        product("population"),
    log:
        log_of("population"),
    params:
        config=sections("protocol"),
        code=code("location/traces.py", "workflow/products/population.py"),


use rule make_product as delete_locations with:
    input:
        checkins=product("checkins"),
        population=product("population"),
    output:
        product("trials"),
    log:
        log_of("trials"),
    params:
        config=sections("seed", "protocol"),
        code=code("location/grid.py", "location/trials.py", "workflow/products/trials.py"),


use rule make_product as fit_methods with:
    input:
        trials=product("trials"),
    output:
        product("fits"),
    log:
        log_of("fits"),
    params:
        config=sections("methods", "models"),
        code=code("location", "workflow/products/fits.py"),


use rule run_notebook as deanonymize with:
    input:
        notebook="notebooks/deanonymization.ipynb",
        fits=product("fits"),
    output:
        notebook=executed("deanonymization"),
        tables=tables("deanonymization"),
        figures=figures("deanonymization"),
    log:
        log_of("deanonymization"),
    params:
        config=sections("city"),
        code=code("location", "figures"),
