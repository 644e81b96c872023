"""Makes the gradebook's questions and points those of a source notebook, keeping the marks.

nbgrader itself refuses to add or remove a question once there are submissions.
"""

from pathlib import Path

from nbformat import NotebookNode
from nbgrader import api, utils
from nbgrader.coursedir import CourseDirectory

from autograder.grading.answer_key import grade_id, points_in
from autograder.grading.gradebook import AssignmentGradebook
from autograder.grading.history import History, history_file, rescaled
from autograder.grading.result import Result


def match_gradebook(course: CourseDirectory, assignment: str, notebook: NotebookNode) -> None:
    """This is one transaction, and doing it twice is the same as doing it once."""
    with api.Gradebook(course.db_url, course.course_id) as gradebook:
        try:
            stored = gradebook.find_notebook(assignment, assignment)
        except api.MissingEntry:
            return
        if stored.submissions:
            points = points_in(notebook)
            match_marks(course, AssignmentGradebook(gradebook, assignment), points)
            match_cells(gradebook, stored, notebook, points)
            gradebook.db.commit()


def match_marks(
    course: CourseDirectory, book: AssignmentGradebook, points: dict[str, float]
) -> None:
    """Rescale the marks. Those for a question that no longer counts go to the history."""
    if points == book.points:
        return
    maxima = {question: points.get(cell) for cell, question in book.questions.items()}
    for submission in book.gradebook.assignment_submissions(book.assignment):
        student = submission.student_id
        for entry in (entry for entry in book.entries(submission) if entry.is_marked):
            maximum = maxima[entry.question]
            if not maximum and maximum != entry.maximum:
                path = history_file(Path(course.root), student, book.assignment)
                graded = course.format_path(course.autograded_directory, student, book.assignment)
                history = History.read(path, Result.read(Path(graded))) or History()
                entry.set_aside(history)
                history.write(path)
            elif maximum and (score := entry.grade.manual_score) is not None:
                entry.grade.manual_score = rescaled(score, entry.maximum, maximum)


def match_cells(
    gradebook: api.Gradebook, stored: api.Notebook, notebook: NotebookNode, points: dict[str, float]
) -> None:
    def is_recorded(cell: NotebookNode) -> bool:
        roles = (utils.is_grade, utils.is_solution, utils.is_task, utils.is_locked)
        return any(role(cell) for role in roles)

    # Each kind of cell, which of the notebook's are of it, and the rows it has for each student.
    for kind, fits, rows in [
        (api.GradeCell, utils.is_grade, [api.Grade]),
        (api.SolutionCell, utils.is_solution, [api.Comment]),
        (api.TaskCell, utils.is_task, [api.Grade, api.Comment]),
        (api.SourceCell, is_recorded, []),
    ]:
        old = {
            cell.name: cell for cell in gradebook.db.query(kind).filter_by(notebook_id=stored.id)
        }
        new = {grade_id(cell): cell for cell in notebook.cells if fits(cell)}
        for name in old.keys() - new.keys():
            for row in rows:
                gradebook.db.query(row).filter_by(cell_id=old[name].id).delete()
            gradebook.db.delete(old[name])
        for name, cell in new.items():
            entry = old.get(name) or kind(id=api.new_uuid(), name=name, notebook_id=stored.id)
            if kind is not api.SolutionCell:
                entry.cell_type = cell.cell_type
            if api.Grade in rows:
                entry.max_score = points[name]
            if name not in old:
                gradebook.db.add(entry)
                gradebook.db.add_all(
                    row(cell_id=entry.id, notebook_id=submitted.id)
                    for row in rows
                    for submitted in stored.submissions
                )
