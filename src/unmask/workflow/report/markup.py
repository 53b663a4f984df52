"""Markdown with TeX formulas, as HTML with MathML: browsers draw that without a script."""

import html
import re
from collections.abc import Collection
from typing import Any
from xml.etree.ElementTree import tostring

import mistune
from latex2mathml.converter import convert_to_element
from markupsafe import Markup

BIBLIOGRAPHY = "docs/bibliography.md"
# mistune's own plugin ends an inline formula at a line break, and Jupyter does not.
TEX = r"(?:[^$\\]|\\[\s\S])+"
BLOCK_MATH = rf"^ {{0,3}}\$\$(?P<block>{TEX})\$\$[ \t]*$"
INLINE_MATH = rf"(?P<dollars>\$\$?)(?P<inline>{TEX})(?P=dollars)"


class _Renderer(mistune.HTMLRenderer):
    def __init__(self, notebooks: Collection[str]) -> None:
        super().__init__(escape=True)
        self.pages = {f"{name}.ipynb": f"{name}.html" for name in notebooks}
        self.pages[f"../{BIBLIOGRAPHY}"] = "bibliography.html"

    def heading(self, text: str, level: int, **attrs: Any) -> str:
        """With the anchor that GitHub gives it."""
        anchor = re.sub(r"[^\w -]", "", Markup(text).striptags().lower()).replace(" ", "-")
        return super().heading(text, level, **({"id": anchor} if level > 1 else {}))

    def link(self, text: str, url: str, title: str | None = None) -> str:
        """A link to a file of the checkout would break in a run's folder, and becomes text."""
        if url.startswith(("https://", "http://")):
            return super().link(text, url, title)
        file, mark, anchor = url.partition("#")
        page = self.pages.get(file)
        return super().link(text, page + mark + anchor, title) if page else text

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return text

    def inline_math(self, text: str) -> str:
        return _mathml(text, "inline")

    def block_math(self, text: str) -> str:
        return _mathml(text, "block")


def markdown(text: str, notebooks: Collection[str] = ()) -> Markup:
    """HTML in `text` stays text. Links to the named `notebooks` lead to their pages."""
    convert = mistune.create_markdown(renderer=_Renderer(notebooks), plugins=["table"])
    convert.block.register("block_math", BLOCK_MATH, _block_math, before="list")
    convert.inline.register("inline_math", INLINE_MATH, _inline_math, before="link")
    return Markup(convert(text))


def _block_math(_: object, match: re.Match[str], state: mistune.BlockState) -> int:
    state.append_token({"type": "block_math", "raw": match["block"]})
    return match.end()


def _inline_math(_: object, match: re.Match[str], state: mistune.InlineState) -> int:
    kind = "block_math" if match["dollars"] == "$$" else "inline_math"
    state.append_token({"type": kind, "raw": match["inline"]})
    return match.end()


def _mathml(tex: str, display: str) -> str:
    try:
        formula = convert_to_element(tex, display=display)
    except Exception:  # latex2mathml's errors have no narrower base class.
        return f'<code class="tex">{html.escape(tex)}</code>'
    # Symbols arrive as entities. `convert` unescapes the whole result, tags in \text{} included.
    for element in formula.iter():
        element.text = element.text and html.unescape(element.text)
    return tostring(formula, encoding="unicode")
