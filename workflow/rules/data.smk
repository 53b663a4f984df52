# From a file of check-ins to the rows inside the box.


use rule make_product as cut_checkins with:
    output:
        product("checkins"),
    log:
        log_of("checkins"),
    params:
        config=sections("seed", "city"),
        code=code("data", "workflow/products/checkins.py"),
