"""What a source folder holds for the grader and for `update`, and students never receive.

It is the metadata of hidden/<assignment>.ipynb. nbgrader neither releases nor copies a notebook in
a folder of its own, and it would release any other kind of file.
"""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook

from autograder.checker.notebook import HIDDEN_FILE
from autograder.files import utf8

FORMAT = 2
NOTE = "The hidden cases are in this notebook's metadata. Keep it, and keep it from students."


@dataclass(frozen=True)
class MadeCell:
    """A cell as it was made, before any edit of the instructor's."""

    digest: str
    points: float | None

    @classmethod
    def of(cls, cell: NotebookNode) -> "MadeCell":
        digest = hashlib.sha256(utf8(cell.source.strip())).hexdigest()[:16]
        return cls(digest, cell.metadata.get("nbgrader", {}).get("points"))


@dataclass
class GradingData:
    suites: dict[str, str] = field(default_factory=dict)  # packed, by function, in the page's order
    cases: dict[str, str] = field(default_factory=dict)  # the hidden ones, packed
    given: str = ""  # the code that students receive, which may define records that cases hold
    solved: list[str] = field(default_factory=list)  # the setup cell and the solved answer cells
    cells: dict[str, MadeCell] = field(default_factory=dict)  # by id, in the notebook's order
    reading: dict[str, str] = field(default_factory=dict)  # a section's label, by question
    points: dict[str, float] = field(default_factory=dict)  # those that backprop.toml set
    support: str = ""  # a digest of the support file

    def text(self) -> str:
        stored = {"format": FORMAT, **asdict(self)}
        for key in ("suites", "cells"):  # as pairs, because nbformat would sort a table's keys
            stored[key] = [list(pair) for pair in stored[key].items()]
        note = new_markdown_cell(NOTE, id="note")
        return nbformat.writes(new_notebook(cells=[note], metadata={"backprop": stored})) + "\n"

    @classmethod
    def read(cls, source: Path) -> "GradingData":
        path = source / HIDDEN_FILE.format(source.name)
        stored = json.loads(path.read_bytes())["metadata"]["backprop"]
        if stored.pop("format") != FORMAT:
            raise ValueError("it was made by a newer release of this course")
        cells = {id_: MadeCell(**made) for id_, made in stored["cells"]}
        return cls(**stored | {"suites": dict(stored["suites"]), "cells": cells})
