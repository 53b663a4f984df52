"""Self-contained HTML pages: one layout, one stylesheet, no scripts and no outside requests.

A page is a template that extends `base.html`, and fills its `title` and `body` blocks. Values
are escaped. `macros.html` has `figure(png, caption)` and `table(frame)`.
"""

from base64 import b64encode
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined


def embedded(content: bytes, media_type: str = "image/png") -> str:
    """An address that holds the file itself."""
    return f"data:{media_type};base64,{b64encode(content).decode()}"


def render_page(template: str, package: str, /, **values: Any) -> str:
    """Fill in `template`, which lies in the `templates` folder of `package`."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader(__package__)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["embedded"] = embedded
    return environment.get_template(template).render(values)
