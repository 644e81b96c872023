"""Writes the grades into the instructor's sheet, and says whose were left as they were."""

import math
import re
from collections import defaultdict

from autograder.grading.grades import StudentGrade
from autograder.lms import PLAIN
from autograder.lms.record import Record, Student
from autograder.lms.roster import rows_of
from autograder.lms.sheet import Row, Sheet, number
from autograder.reports.attention import Kind, Notice

EXCUSED = re.compile(r"(?i)ex|excused|exempt(ed)?")
# What the systems put in a cell that has no grade yet.
NO_GRADE = re.compile(r"(?i)|-+|needs (grading|marking)( ?\(.*\))?|in progress")


def scaled(student_grade: StudentGrade, maximum: float) -> float:
    """Moodle silently skips a grade above the maximum, which extra credit or rounding can give."""
    grade = round(student_grade.score / student_grade.maximum * maximum, 2)
    return min(grade, math.floor(round(maximum * 100, 6)) / 100)


def obstacle(student_grade: StudentGrade) -> Kind:
    """Return what keeps a grade from being final."""
    if student_grade.result.not_graded:
        return Kind.NOT_GRADED
    return Kind.HELD if student_grade.held else Kind.AWAITING


def decimal_mark(sheet: Sheet) -> str:
    """Return the mark in the maximum or, failing that, in the sheet's other numbers."""
    others = (cell for row in sheet.rows for cell in row.line.cells)
    for text in (*(row.maximum for row in sheet.rows), *others):
        if found := re.fullmatch(r"[\d., ]*\d([.,])(\d\d?|\d{4,})", text):
            return found[1]
    return "."


def owners(
    sheet: Sheet, record: Record, grades: dict[str, StudentGrade], downloaded: set[str]
) -> tuple[dict[Row, list[str]], dict[str, str]]:
    """Return the students who fit each row, and why any student has no row of their own."""
    # Work that was put in submitted/ by other means is known by its folder's name.
    students = {id_: Student(id_, keys=[[PLAIN, id_]]) for id_ in grades} | record.students
    rows = {id_: rows_of(students[id_], sheet) for id_ in grades}
    fitting = defaultdict(list)
    for id_ in grades:
        for row in rows[id_]:
            fitting[row].append(id_)
    unmatched = {}
    for id_, own in rows.items():
        numbers = " and ".join(str(row.line.number) for row in own)
        if not own:
            if id_ in downloaded:  # an earlier download may have been for another section's sheet
                unmatched[id_] = "The sheet has no row for them."
        elif len(own) > 1:
            unmatched[id_] = f"Rows {numbers} fit alike."
        elif len(fitting[own[0]]) > 1:
            unmatched[id_] = f"Row {numbers} fits {' and '.join(fitting[own[0]])} alike."
    return fitting, unmatched


def fill(
    sheet: Sheet,
    record: Record,
    grades: dict[str, StudentGrade],
    downloaded: set[str],
    overwrite: bool,
) -> tuple[int, list[Notice]]:
    """Return how many rows now hold their grade. `downloaded` is the students in this download."""
    fitting, unmatched = owners(sheet, record, grades, downloaded)
    notices = [Notice(Kind.UNMATCHED, id_, cause) for id_, cause in unmatched.items()]
    filled, mark = 0, decimal_mark(sheet)
    for row in sheet.rows:
        cell, id_ = row.line[sheet.column], next(iter(fitting[row]), "")
        who = id_ or row.name or row.key
        if EXCUSED.fullmatch(cell):
            notices.append(Notice(Kind.EXCUSED, who))
        elif not id_:
            notices.append(Notice(Kind.NOTHING, who, f"The sheet has {cell}." if cell else ""))
        elif not grades[id_].is_final:
            if not NO_GRADE.fullmatch(cell):
                notices.append(Notice(obstacle(grades[id_]), id_, f"The sheet still has {cell}."))
        elif id_ not in unmatched:
            grade = scaled(grades[id_], number(row.maximum) or 0)
            text, ours = f"{grade:.2f}".replace(".", mark), record.written.setdefault(id_, [])
            if not NO_GRADE.fullmatch(cell) and number(cell) not in (grade, *ours):
                kind = Kind.OVERWRITTEN if overwrite else Kind.KEPT
                notices.append(Notice(kind, id_, f"{cell} in the sheet given, {text} here."))
                if not overwrite:
                    continue
            if number(cell) != grade:
                sheet.table.set(row.line, sheet.column, text)
            ours += [grade] * (grade not in ours)
            filled += 1
    return filled, notices
