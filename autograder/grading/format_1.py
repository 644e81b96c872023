"""Reads a source folder that release 0.1 made, until `backprop update` has made it again.

That release kept its data inside generated Python, so this is the one place that parses any.
"""

import ast
import json
import re
from importlib import resources
from pathlib import Path

from nbformat import NotebookNode

from autograder.authoring.assignment import load
from autograder.authoring.grading_data import GradingData, MadeCell
from autograder.authoring.page import DIGEST_KEY, WRITTEN, cell_testing, support_name, text_digest
from autograder.checker.codec import pack, unpack
from autograder.exercises.network import NETWORK_WORDING

TEST = re.compile(
    r'from \w+ import check\n### BEGIN HIDDEN TESTS\ncheck = check\.with_hidden\("(.*)"\)\n'
    r'### END HIDDEN TESTS\s+check\("\w+", globals\(\)\)\s*'
)


def read_format_1(source: Path, notebook: NotebookNode) -> GradingData:
    support = (source / f"{support_name(source.name)}.py").read_text(encoding="utf-8")
    packed = ast.literal_eval(support.partition("\nSUITES = ")[2].partition("\n\n")[0])
    ours = load(source.name)
    data = GradingData(given=ours.given, reading=ours.reading)
    exec(data.given, {"__name__": __name__})  # which lets its records be unpacked
    points = {WRITTEN: float(re.findall(r"PackedSuites\(SUITES\), (.*)\)", support)[0])}
    for name, text in packed.items():
        suite = unpack(text)
        suite.wording = NETWORK_WORDING
        data.suites[name] = pack(suite)
        points[cell_testing(name)] = round(sum(suite.points.values()), 2)
    # That release's cells, in order. It left a digest in each text cell, and these are the rest's.
    made = json.loads((resources.files(__package__) / "format_1.json").read_bytes())[source.name]
    for cell in (cell for cell in notebook.cells if cell.id in made):
        if test := TEST.fullmatch(cell.source):
            data.cases |= {name: pack(cases) for name, cases in unpack(test[1]).items()}
        if test or text_digest(cell.source) == (made[cell.id] or cell.metadata.get(DIGEST_KEY)):
            made[cell.id] = MadeCell.of(cell).digest
        else:
            made[cell.id] = made[cell.id] or cell.metadata.get(DIGEST_KEY, "")
    if not data.cases:
        raise ValueError("its hidden folder is missing")
    data.cells = {id_: MadeCell(digest, points.get(id_)) for id_, digest in made.items()}
    return data
