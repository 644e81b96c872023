"""Writes each chapter as a notebook that runs with no other file beside it."""

import base64
import io
import re
import textwrap
import zipfile
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from sphinx.application import Sphinx

from autograder.authoring.notebook import KERNEL
from autograder.book.assets import worked_files
from autograder.book.navigation import number_of

ABOUT = (
    "*Run the cells in order, starting with the next, which unpacks the book's shared code and "
    "data. They need NumPy, SciPy, matplotlib and mpmath. The figures, and the numbers in the "
    "text, are from the book's own run.*"
)
UNPACK = """\
import base64, io, sys, tempfile, zipfile

packed = "{}"
sys.path.insert(0, tempfile.mkdtemp())
zipfile.ZipFile(io.BytesIO(base64.b64decode(packed))).extractall(sys.path[0])"""


def unpacking_cell(chapters: Path) -> NotebookNode:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, path in worked_files(chapters).items():
            archive.writestr(zipfile.ZipInfo(name), path.read_bytes(), zipfile.ZIP_DEFLATED)
    source = UNPACK.format(base64.b64encode(packed.getvalue()).decode())
    return new_code_cell(source, metadata={"jupyter": {"source_hidden": True}})


def folded(summary: str, body: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{body.strip()}\n\n</details>\n"


def directive(block: re.Match[str]) -> str:
    name, argument, body = block["name"], block["argument"].strip(), block["body"]
    body = re.sub(r"\A(:.*\n)+", "", body)
    if name == "dropdown":
        return folded(argument, body)
    if name == "quiz":
        why = re.compile(r"^  \*\*(?:Right|No)\.\*\*.*\n(?:\n?  .*\n)*", re.MULTILINE)
        return why.sub(
            lambda m: textwrap.indent(folded("Is it?", textwrap.dedent(m[0])), "  "), body
        )
    return f"**{argument}**\n\n{body}" if name == "admonition" else body


def plain_markdown(text: str, app: Sphinx, page: str, quoted: list[str]) -> str:
    """Rewrite what only MyST understands. `quoted` holds the values of the {eval}s to come."""
    env: Any = app.env
    equations, labels = env.get_domain("math").equations, env.get_domain("std").anonlabels

    def role(found: re.Match[str]) -> str:
        kind = found[1]
        words, _, label = found[2].removesuffix(">").rpartition(" <")
        if kind == "eval":
            return quoted.pop(0)
        if kind == "eq":
            return f"({equation_number(label)})"
        if kind == "numref" and "%s" in words:
            home, anchor = labels[label]
            section = env.get_doctree(home).ids[anchor]
            return words.replace("%s", number_of(env, home, section["ids"][0]))
        return "the figure" if kind == "numref" else words or label

    def equation_number(label: str) -> str:
        numbers = env.toc_fignumbers[equations[label][0]]["displaymath"]
        return ".".join(map(str, numbers[nodes.make_id(f"equation-{label}")]))

    text = re.sub(r"\{(\w+)\}`([^`]+)`", role, text)
    text = re.sub(r"(?m)^\$\$ \((.+)\)$", lambda m: f"\\tag{{{equation_number(m[1])}}}\n$$", text)
    fenced = r"(?ms)^(?P<fence>```+)\{(?P<name>\w+)\}(?P<argument>.*?)\n(?P<body>.*?)^(?P=fence)$"
    text = re.sub(fenced, directive, text)
    text = re.sub(r"(?m)^\([\w-]+\)=\n", "", text)
    return re.sub(r"\[([^\[\]]+)\]\((?:#[\w-]+|[\w/-]+\.md[^)]*)\)", r"\1", text)


def pictures(cell: NotebookNode) -> list[NotebookNode]:
    """Return what a hidden cell showed. Its code stays out, because it may call the solutions."""
    options, shown = cell.metadata.get("mystnb", {}), []
    caption = options.get("figure", {}).get("caption", "")
    for output in cell.outputs:
        data = output.get("data", {})
        if svg := data.get("image/svg+xml"):
            file = {"image/svg+xml": base64.b64encode(svg.encode()).decode()}
            text = f"![Figure](attachment:figure.svg)\n\n{caption}"
            shown.append(new_markdown_cell(text, attachments={"figure.svg": file}))
        elif "explorable" in data.get("text/html", ""):
            shown.append(new_markdown_cell("*The book's page has a figure to explore here.*"))
        elif text := data.get("text/markdown") or data.get("text/html"):
            shown.append(new_markdown_cell(text))
        elif text := output.get("text"):
            shown.append(new_markdown_cell(f"```text\n{text}```"))
    return shown


def write(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: nodes.document | None
) -> None:
    if not (tree and number_of(app.env, page)):
        return
    env: Any = app.env
    executed = nbformat.read(Path(env.mystnb_config.output_folder, f"{page}.ipynb"), 4)
    quoted = [node.astext() for node in tree.findall(nodes.inline) if "expression" in node]
    cells = [new_markdown_cell(ABOUT), unpacking_cell(Path(app.srcdir, "chapters"))]
    for cell in executed.cells:
        tags = cell.metadata.get("tags", [])
        if cell.cell_type == "markdown":
            cells.append(new_markdown_cell(plain_markdown(cell.source, app, page, quoted)))
        elif "remove-input" in tags:
            cells += pictures(cell)
        elif "remove-cell" not in tags:
            cells.append(new_code_cell(cell.source))
    for number, cell in enumerate(cells):
        cell.id = f"cell_{number}"
    path = Path(app.outdir, f"{page}.ipynb")
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": KERNEL}), path)
    context["notebook"] = path.name
