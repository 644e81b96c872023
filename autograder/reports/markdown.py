"""Renders Markdown and its math as HTML that is safe, and needs no script or font."""

import re
from functools import lru_cache
from html import escape
from typing import Any

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

LONGEST_FORMULA = 2000  # characters
TAGS = """
    a blockquote br code div em h1 h2 h3 h4 h5 h6 hr li ol p pre s span strong table tbody td th
    thead tr ul math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle
    msub msubsup msup mtable mtd mtext mtr munder munderover
"""
MATH_ATTRIBUTES = """
    accent columnalign display displaystyle fence form linethickness lspace mathvariant maxsize
    minsize rspace scriptlevel stretchy width
"""
cleaner = nh3.Cleaner(
    tags=set(TAGS.split()),
    attributes={"*": set(MATH_ATTRIBUTES.split()), "a": {"href"}, "ol": {"start"}},
    url_schemes={"http", "https"},
    url_relative="deny",
)


def as_typed(tex: str, options: dict[str, Any]) -> str:
    fence = "$$" if options["display_mode"] else "$"
    return escape(f"{fence}{tex}{fence}")


def as_mathml(tex: str, options: dict[str, Any]) -> str:
    # The converter lacks two environments that the pages use, and would pass a tag through.
    known = re.sub(r"\{(aligned|gathered)\}", "{matrix}", tex).replace("<", r"\lt ")
    try:
        if len(tex) <= LONGEST_FORMULA:
            return convert(known, display="block" if options["display_mode"] else "inline")
    except Exception:  # it raises many kinds, for TeX that is not well formed
        pass
    return as_typed(tex, options)


def parser(math: Any) -> MarkdownIt:
    plain = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    return plain.use(dollarmath_plugin, renderer=math, double_inline=True, allow_labels=False)


PARSERS = {True: parser(as_mathml), False: parser(as_typed)}


@lru_cache(maxsize=512)
def rendered(text: str, typeset: bool = True) -> Markup:
    """Tags in the text stay text. Without `typeset`, the math is left as TeX, for Jupyter."""
    return Markup(cleaner.clean(PARSERS[typeset].render(text)))


def as_one_block(html: str) -> str:
    """Return HTML that a notebook's Markdown will pass through. An empty line would end it."""
    return "<div>{}</div>".format(html.replace("\n", "&#10;"))
