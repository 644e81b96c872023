"""Writes the text that _static/site/search.js searches: one entry for each section or term."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

from autograder.book.navigation import number_of

# These have entries of their own, or would make a poor excerpt.
LEFT_OUT = (nodes.section, nodes.definition_list_item, nodes.raw, nodes.math_block, nodes.image)
CLASSES_LEFT_OUT = {"toctree-wrapper", "why", "sd-dropdown", "example"}


def prose(node: nodes.Node) -> str:
    """Return the sentences under a node, with math between dollar signs."""
    if isinstance(node, nodes.Text):
        return node.astext().replace("$", "")
    assert isinstance(node, nodes.Element)
    if isinstance(node, (*LEFT_OUT, nodes.literal_block, addnodes.index)):
        return " "
    if CLASSES_LEFT_OUT & {*node["classes"]} or node.get("design_component") == "dropdown":
        return " "
    if isinstance(node, nodes.math):
        return f"${node.astext()}$"
    if isinstance(node, addnodes.pending_xref) and not node.get("refexplicit"):
        return {"eq": "the equation", "numref": "the figure"}.get(node["reftype"], "")
    text = "".join(map(prose, node.children)).replace(" %s", "")
    return text if isinstance(node, nodes.Inline) else f"{text} "


def code(node: nodes.Node) -> Iterator[str]:
    if isinstance(node, nodes.literal_block):
        yield from re.findall(r"[A-Za-z_]\w{2,}", node.astext())
    elif not isinstance(node, nodes.section):
        for child in node.children:
            yield from code(child)


def entries(app: Sphinx, page: str) -> Iterator[dict[str, str]]:
    tree = app.env.get_doctree(page)
    for node in tree.findall(lambda n: isinstance(n, nodes.section | nodes.definition_list_item)):
        heading, *body = node.children
        if ids := node["ids"] or heading["ids"]:
            anchor = "" if node.parent is tree else ids[0]
            yield {
                "address": f"{page}.html#{anchor}".removesuffix("#"),
                "page": app.env.titles[page].astext(),
                "number": number_of(app.env, page, anchor),
                "title": heading.astext(),
                "text": " ".join("".join(map(prose, body)).split()),
                "code": " ".join(dict.fromkeys(word for part in body for word in code(part))),
            }


def write_index(app: Sphinx, error: Exception | None) -> None:
    if error is None and app.builder.name == "html":
        found = [entry for page in sorted(app.env.found_docs) for entry in entries(app, page)]
        # A script, because a page opened from file:// may not fetch data.
        text = f"book.sections = {json.dumps(found, ensure_ascii=False)};\n"
        Path(app.outdir, "_static", "sections.js").write_text(text, encoding="utf-8")
