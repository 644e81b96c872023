"""The trusted copy of an assignment, read from the course's source folder."""

import copy
import hashlib
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors, utils
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from autograder.authoring.cases import scaled
from autograder.authoring.grading_data import GradingData, MadeCell
from autograder.authoring.page import SETUP, cell_testing, support_name
from autograder.checker.codec import unpack
from autograder.checker.notebook import HIDDEN_FILE
from autograder.checker.suite import Case, Suite
from autograder.course.settings import FILE, Settings
from autograder.errors import CourseError

MARKER_LINE = re.compile(r"(?m)^\s*(?:===|###) (?:BEGIN|END) (?:SOLUTION|MARK SCHEME).*\n?")


def grade_id(cell: NotebookNode) -> str:
    return cell.metadata.get("nbgrader", {}).get("grade_id", "")


def points_in(notebook: NotebookNode) -> dict[str, float]:
    graded = (cell for cell in notebook.cells if utils.is_grade(cell) or utils.is_task(cell))
    return {grade_id(cell): float(cell.metadata.nbgrader.get("points", 0)) for cell in graded}


def rubrics_in(source: NotebookNode) -> dict[str, str]:
    """Return what the instructor wrote in each cell that is marked by hand, as Markdown."""
    found = {}
    for cell in source.cells:
        if (utils.is_grade(cell) and utils.is_solution(cell)) or utils.is_task(cell):
            text = MARKER_LINE.sub("", cell.source).strip()
            found[grade_id(cell)] = f"~~~~\n{text}\n~~~~" if cell.cell_type == "code" else text
    return found


def is_ours(course: CourseDirectory, assignment: str) -> bool:
    """Say whether this project's grader is the one for an assignment."""
    source = Path(course.format_path(course.source_directory, ".", assignment))
    if (source / f"{support_name(assignment)}.py").exists():
        return True
    # Without its support file every test would fail, which must not pass for a grade.
    notebook = source / f"{assignment}.ipynb"
    return notebook.exists() and support_name(assignment).encode() in notebook.read_bytes()


@dataclass
class AnswerKey:
    name: str
    notebook: NotebookNode  # as students received it
    support: str
    data: GradingData
    points: dict[str, float]  # the gradebook's, by grade_id
    solved: list[str]  # the setup cell and the solved answer cells
    digest: str

    def unpacked(self, packed: dict[str, str]) -> dict[str, Any]:
        exec(self.data.given, {"__name__": __name__})  # which lets its records be unpacked
        return {name: unpack(text) for name, text in packed.items()}

    @cached_property
    def suites(self) -> dict[str, Suite]:
        suites = self.unpacked(self.data.suites)
        for name, suite in suites.items():
            suite.points = scaled(suite.points, self.points[cell_testing(name)])
        return suites

    @cached_property
    def hidden(self) -> dict[str, list[Case]]:
        return self.unpacked(self.data.cases)

    def __getstate__(self) -> dict[str, Any]:
        """An assignment's own records cannot be pickled, so a spawned worker unpacks them again."""
        return {name: vars(self)[name] for name in self.__dataclass_fields__}

    @property
    def files(self) -> dict[str, str]:
        return {f"{support_name(self.name)}.py": self.support}

    @cached_property
    def written(self) -> list[str]:
        """The cells that are marked by hand."""
        cells = self.notebook.cells
        return [grade_id(c) for c in cells if utils.is_grade(c) and utils.is_solution(c)]


def unusable(source: Path, cause: Any) -> CourseError:
    return CourseError(
        f"source/{source.name} cannot be used for grading: {cause}. Run `backprop update`."
    )


def read_notebook(path: Path) -> NotebookNode:
    try:
        return nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError):
        raise CourseError(
            f"{path} cannot be used for grading, because it is damaged. Restore it, or move it "
            "away and run `backprop update`."
        ) from None


def read_grading_data(source: Path, notebook: NotebookNode) -> GradingData:
    try:
        if (source / HIDDEN_FILE.format(source.name)).exists():
            return GradingData.read(source)
        from autograder.grading.format_1 import read_format_1

        return read_format_1(source, notebook)
    except Exception as error:
        raise unusable(source, error) from None


def require_points_in_force(source: Path, settings: Settings) -> None:
    """Refuse to go on if the points in backprop.toml have changed since the last update."""
    wanted = settings.points.get(source.name, {})
    if wanted or (source / HIDDEN_FILE.format(source.name)).exists():
        data = read_grading_data(source, read_notebook(source / f"{source.name}.ipynb"))
        made = {name: data.cells.get(cell_testing(name)) or data.cells.get(name) for name in wanted}
        differs = any(cell and cell.points != wanted[name] for name, cell in made.items())
        if differs or data.points.keys() - wanted.keys():
            raise CourseError(
                f"The points for {source.name} in {FILE} have changed. Run `backprop update` first."
            )


def as_released(notebook: NotebookNode, config: Config) -> NotebookNode:
    notebook = copy.deepcopy(notebook)
    for step in ("ClearSolutions", "ClearHiddenTests", "ClearMarkScheme", "ClearOutput"):
        notebook, _ = getattr(preprocessors, step)(config=config).preprocess(notebook, {})
    return notebook


def source_digest(source: Path, points: dict[str, float]) -> str:
    name = source.name
    files = [f"{name}.ipynb", f"{support_name(name)}.py", HIDDEN_FILE.format(name)]
    texts = [(source / f).read_text(encoding="utf-8") for f in files if (source / f).exists()]
    return hashlib.sha256(repr([*texts, sorted(points.items())]).encode()).hexdigest()


def read_answer_key(source: Path, points: dict[str, float], config: Config) -> AnswerKey:
    """Read an assignment, with each function's points scaled to the gradebook's."""
    paths = source / f"{source.name}.ipynb", source / f"{support_name(source.name)}.py"
    if missing := [path.name for path in paths if not path.exists()]:
        raise unusable(source, f"it lacks {missing[0]}")
    notebook, support = read_notebook(paths[0]), paths[1].read_text(encoding="utf-8")
    data = read_grading_data(source, notebook)
    tests = {
        grade_id(cell): MadeCell.of(cell).digest
        for cell in notebook.cells
        if utils.is_grade(cell) and not utils.is_solution(cell)
    }
    made = {id_: data.cells[id_].digest for id_ in map(cell_testing, data.suites)}
    if changed := tests.items() ^ made.items():
        raise CourseError(
            f"source/{source.name} cannot be used for grading, because the test cell "
            f"{min(changed)[0]} has been added, edited or deleted. Undo that."
        )
    if set(points_in(notebook)) != set(points):
        raise unusable(source, "its graded cells are not those in the gradebook")
    solved = [cell.source for cell in notebook.cells if grade_id(cell) in (SETUP, *data.suites)]
    released, digest = as_released(notebook, config), source_digest(source, points)
    return AnswerKey(source.name, released, support, data, points, solved, digest)
