"""Makes the gradebook's questions and points those of a source notebook, keeping the marks."""

from pathlib import Path

from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.api import Gradebook, MissingEntry
from nbgrader.coursedir import CourseDirectory

from autograder.grading.gradebook import Ledger, rescaled
from autograder.grading.history import History, history_file
from autograder.grading.master import grade_id
from autograder.grading.result import Result


def match_gradebook(course: CourseDirectory, assignment: str, notebook: NotebookNode) -> None:
    """It is one transaction, and doing it twice is the same as doing it once."""
    points = {
        grade_id(cell): float(cell.metadata.nbgrader["points"])
        for cell in notebook.cells
        if utils.is_grade(cell) or utils.is_task(cell)
    }
    with Gradebook(course.db_url, course.course_id) as gradebook:
        try:
            stored = gradebook.find_notebook(assignment, assignment)
        except MissingEntry:
            return
        ledger = Ledger(gradebook, assignment)
        new = {ledger.questions[c]: points.get(c, 0) for c in ledger.points}
        if points != ledger.points:
            for submission in gradebook.assignment_submissions(assignment):
                for entry in ledger.entries(submission):
                    if entry.is_marked and entry.maximum and not new[entry.question]:
                        student = submission.student_id
                        path = history_file(Path(course.root), student, assignment)
                        graded = course.format_path(
                            course.autograded_directory, student, assignment
                        )
                        history = History.read(path, Result.read(Path(graded))) or History()
                        entry.set_aside(history)
                        history.write(path)
                    elif (score := entry.grade.manual_score) is not None:
                        entry.grade.manual_score = rescaled(
                            score, entry.maximum, new[entry.question]
                        )
        for cell in [*stored.grade_cells, *stored.task_cells]:
            cell.max_score = points.get(cell.name, cell.max_score)
        gradebook.db.commit()
