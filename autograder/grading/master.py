"""The trusted copy of an assignment, read from the course's source folder."""

import ast
import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors, utils
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from autograder.checker.codec import unpack
from autograder.checker.suite import Case, Suite
from autograder.errors import CourseError
from autograder.notebooks.page import support_name

# Format 1 kept the hidden cases in the test cell. They are now in a file of their own.
TEST = re.compile(
    r"from \w+ import check\n### BEGIN HIDDEN TESTS\ncheck = check\."
    r'(?:with_hidden\("(?P<cases>.*)"\)|with_hidden_cases\("(?P<name>\w+)"\))\n'
    r'### END HIDDEN TESTS\s+check\("\w+", globals\(\)\)\s*'
)


def grade_id(cell: NotebookNode) -> str:
    return cell.metadata.get("nbgrader", {}).get("grade_id", "")


def is_ours(course: CourseDirectory, assignment: str) -> bool:
    source = Path(course.format_path(course.source_directory, ".", assignment))
    if (source / f"{support_name(assignment)}.py").exists():
        return True
    # Without its support file every test would fail, which must not pass for a grade.
    notebook = source / f"{assignment}.ipynb"
    return notebook.exists() and support_name(assignment).encode() in notebook.read_bytes()


@dataclass
class Master:
    name: str
    notebook: NotebookNode  # as students received it
    support: str
    suites: dict[str, Suite]
    hidden: dict[str, list[Case]]
    solved: list[str]  # the setup cell and the solved answer cells
    digest: str

    @property
    def files(self) -> dict[str, str]:
        return {f"{support_name(self.name)}.py": self.support}

    @property
    def written(self) -> list[str]:
        """The cells that are marked by hand."""
        cells = self.notebook.cells
        return [grade_id(c) for c in cells if utils.is_grade(c) and utils.is_solution(c)]


def source_digest(source: Path, points: dict[str, float]) -> str:
    names = [
        f"{source.name}.ipynb",
        f"{support_name(source.name)}.py",
        f"hidden/{source.name}.ipynb",
    ]
    texts = [(source / n).read_text(encoding="utf-8") for n in names if (source / n).exists()]
    return hashlib.sha256(repr([*texts, sorted(points.items())]).encode()).hexdigest()


def read_master(source: Path, points: dict[str, float], config: Config) -> Master:
    """Read an assignment, with each function's points scaled to the gradebook's."""
    path = source / f"{source.name}.ipynb"
    try:
        text = path.read_text(encoding="utf-8")
        support = (source / f"{support_name(source.name)}.py").read_text(encoding="utf-8")
        notebook = nbformat.reads(text, as_version=4)
        packed = ast.literal_eval(support.partition("\nSUITES = ")[2].partition("\n\n")[0])
        suites: dict[str, Suite] = {name: unpack(data) for name, data in packed.items()}
        hidden = hidden_cases(notebook, suites, source)
        if {
            grade_id(cell) for cell in notebook.cells if utils.is_grade(cell) or utils.is_task(cell)
        } != set(points):
            raise ValueError("its graded cells are not those in the gradebook")
    except Exception as error:
        raise CourseError(
            f"{source} cannot be used for grading: {error}. `backprop update` makes it again."
        ) from None
    for name, suite in suites.items():
        scale = points[f"test_{name}"] / sum(suite.points.values())
        suite.points = {text: worth * scale for text, worth in suite.points.items()}
    solved = [cell.source for cell in notebook.cells if grade_id(cell) in ("setup", *suites)]
    digest = source_digest(source, points)
    for step in ("ClearSolutions", "ClearHiddenTests", "ClearMarkScheme", "ClearOutput"):
        notebook, _ = getattr(preprocessors, step)(config=config).preprocess(notebook, {})
    return Master(source.name, notebook, support, suites, hidden, solved, digest)


def hidden_cases(
    notebook: NotebookNode, suites: dict[str, Suite], source: Path
) -> dict[str, list[Case]]:
    hidden: dict[str, list[Case]] = {}
    for cell in notebook.cells:
        if utils.is_grade(cell) and not utils.is_solution(cell):
            if not (test := TEST.fullmatch(cell.source)):
                raise ValueError(f"the test cell {grade_id(cell)} has been added or edited")
            if test["name"]:
                stored = json.loads((source / "hidden" / f"{source.name}.ipynb").read_bytes())[
                    "metadata"
                ]["cases"]
                hidden[test["name"]] = unpack(stored[test["name"]])
            else:
                hidden |= unpack(test["cases"])
    if missing := set(suites) - set(hidden):
        raise ValueError(f"it has no test cell for {min(missing)}")
    return hidden
