"""A student's feedback. It is made from their result alone, which holds nothing hidden."""

from dataclasses import dataclass

import nbformat
from nbformat.v4 import new_notebook, new_raw_cell

from autograder.course.settings import Settings
from autograder.grading.grades import StudentGrade
from autograder.reports import templates


@dataclass
class Feedback:
    assignment: str
    student_grade: StudentGrade
    settings: Settings
    lms_grade: str = ""  # such as "14.58 of 20", if the sheet has their grade

    def page(self) -> bytes:
        template = templates.get_template("feedback.html")
        return template.render(**vars(self), course=self.settings.title).encode(errors="replace")

    def text(self) -> bytes:
        return "\n\n".join(map(str, self.student_grade.result.reports)).encode(errors="replace")

    def notebook(self) -> bytes:
        return nbformat.writes(new_notebook(cells=[new_raw_cell(self.text().decode())])).encode()
