"""Sample submissions, for the demonstration that `make` runs, the tests and the benchmarks."""

import json
import sys
from pathlib import Path
from typing import Any

from autograder.authoring.page import WRITTEN

PARTLY_RIGHT = {
    "one_hot": "def one_hot(labels, num_classes):\n    return np.eye(labels.max() + 1)[labels]",
    "penalty": (
        "def penalty(thetas, lam, m):\n"
        "    return lam / (2 * m) * sum((theta**2).sum() for theta in thetas)"
    ),
}


def cell_named(notebook: dict[str, Any], grade_id: str) -> dict[str, Any]:
    return next(
        cell
        for cell in notebook["cells"]
        if cell["metadata"].get("nbgrader", {}).get("grade_id") == grade_id
    )


def blank(course: Path, assignment: str) -> dict[str, Any]:
    return json.loads((course / "release" / assignment / f"{assignment}.ipynb").read_bytes())


def solved(course: Path, assignment: str, **answers: str) -> dict[str, Any]:
    """Return the released notebook, with these answers and the reference for the other functions.

    The written question is left blank unless `written` is given.
    """
    notebook = blank(course, assignment)
    source = json.loads((course / "source" / assignment / f"{assignment}.ipynb").read_bytes())
    for cell in source["cells"]:
        roles = cell["metadata"].get("nbgrader", {})
        if roles.get("solution") and roles["grade_id"] != WRITTEN:
            cell_named(notebook, roles["grade_id"])["source"] = "".join(cell["source"])
    for name, text in answers.items():
        cell_named(notebook, name)["source"] = text
    return notebook


def submit(course: Path, student: str, assignment: str, notebook: dict[str, Any]) -> Path:
    path = course / "submitted" / student / assignment / f"{assignment}.ipynb"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook), encoding="utf-8")
    return path


def submit_sample_class(course: Path) -> None:
    notebooks = {
        "sample-right": solved(course, "cost", written="A sample answer, to be marked by hand."),
        "sample-partly-right": solved(course, "cost", **PARTLY_RIGHT),
        "sample-blank": blank(course, "cost"),
    }
    for student, notebook in notebooks.items():
        submit(course, student, "cost", notebook)


if __name__ == "__main__":
    submit_sample_class(Path(sys.argv[1]))
