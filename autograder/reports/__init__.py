"""Self-contained HTML pages for students and instructors. Everything put in them is escaped."""

from jinja2 import Environment, PackageLoader, StrictUndefined

templates = Environment(
    loader=PackageLoader("autograder.reports", "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters["points"] = lambda value: f"{round(value, 2):g}"
templates.filters["numbered"] = lambda code: "\n".join(
    f"{number:>3}  {line}" for number, line in enumerate(code.rstrip().split("\n"), 1)
)
