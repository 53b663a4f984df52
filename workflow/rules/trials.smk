# From check-ins to the fragments, trials and fits that the location experiments share.


use rule derive as build_traces with:
    input:
        checkins=product("checkins"),
    output:
        product("population"),
    log:
        log_of("population"),
    params:
        config=sections("protocol"),


use rule derive as delete_locations with:
    input:
        checkins=product("checkins"),
        population=product("population"),
    output:
        product("trials"),
    log:
        log_of("trials"),
    params:
        config=sections("seed", "protocol"),


use rule derive as fit_methods with:
    input:
        trials=product("trials"),
    output:
        product("fits/{method}"),
    log:
        log_of("fits/{method}"),
    # Early, since it compiles the kernels that the later jobs load.
    priority: 20
    params:
        config=lambda wildcards: {**sections("models"), "methods": [unquote(wildcards.method)]},
        sources=fitting_sources,
