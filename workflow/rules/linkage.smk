# Attacks on exact places and times.


use rule run_notebook as link_traces with:
    input:
        [receipt(file) for file in CONFIG.linkage.downloads],
        notebook="notebooks/linkage.ipynb",
        checkins=product("checkins"),
        trials=product("trials"),
        fits=product("fits"),
    output:
        notebook=executed("linkage"),
        tables=tables("linkage", "linkage_open_world"),
        figures=figures(
            "linkage",
            "linkage-knowledge",
            "linkage-open-world",
            *(["linkage-splits"] if CONFIG.linkage.published_splits else []),
        ),
    log:
        log_of("linkage"),
    params:
        config=sections("seed", "city", "linkage"),
