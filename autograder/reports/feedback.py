"""A student's feedback. It is made from their result alone, which holds nothing hidden."""

from autograder.course.settings import Settings
from autograder.grading.grades import StudentGrade
from autograder.reports import templates


def feedback_page(assignment: str, student_grade: StudentGrade, settings: Settings) -> str:
    page = templates.get_template("feedback.html")
    return page.render(assignment=assignment, student_grade=student_grade, course=settings.title)
