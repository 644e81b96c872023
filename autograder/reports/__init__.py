"""Self-contained HTML pages for students and instructors. Everything put in them is escaped."""

import re

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

templates = Environment(
    loader=PackageLoader("autograder.reports", "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters["points"] = lambda value: f"{round(value, 2):g}"
templates.filters["with_code"] = lambda text: Markup(
    re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text)))
)
templates.filters["numbered"] = lambda code: "\n".join(
    f"{number:>3}  {line}" for number, line in enumerate(code.rstrip().split("\n"), 1)
)
