"""The instructor's report on a class: what needs attention, the scores, and what to teach again."""

import statistics
from collections import Counter
from dataclasses import dataclass, field

from autograder.authoring.assignment import our_mistakes
from autograder.course.settings import Settings
from autograder.files import utf8
from autograder.grading.grades import StudentGrade
from autograder.grading.lateness import Lateness
from autograder.reports import templates
from autograder.reports.attention import Kind, Notice
from autograder.sources import Section, sections

BANDS = 10
LISTED = 10  # students under one heading, before the terminal leaves the rest to the report


@dataclass
class FunctionSummary:
    name: str
    passed: int  # with full marks
    blank: int
    mean: float
    maximum: float


@dataclass
class MistakeSummary:
    name: str
    hint: str
    section: Section | None  # None if it names no section
    students: set[str] = field(default_factory=set)
    functions: set[str] = field(default_factory=set)


def score_text(student_grade: StudentGrade) -> str:
    if student_grade.result.not_graded:
        return "no score"
    text = f"{round(student_grade.score, 2):g} of {round(student_grade.maximum, 2):g}"
    return text if student_grade.is_final else f"{text} so far"


def percent(student_grade: StudentGrade) -> float:
    """Return the share earned of the points that have been decided."""
    return round(
        100 * student_grade.score / (student_grade.maximum - student_grade.awaiting or 1), 6
    )


def late_notice(id_: str, lateness: Lateness, penalty: float) -> Notice:
    times = (f"{t:%Y-%m-%d %H:%M %Z}".strip() for t in (lateness.due, lateness.handed_in))
    cost = f", for a penalty of {round(penalty, 2):g}" if penalty else ""
    when = "It was due at {}, and came at {}.".format(*times)
    return Notice(Kind.LATE, id_, f"By {lateness.amount}{cost}. {when}")


def findings(id_: str, student_grade: StudentGrade) -> list[Notice]:
    if cause := student_grade.result.not_graded:
        return [Notice(Kind.NOT_GRADED, id_, f"Because {cause}.")]
    found = [Notice(Kind.REPAIRED, id_, repair) for repair in student_grade.result.repairs]
    found += [Notice(Kind.NOTED, id_, note) for note in student_grade.result.notes]
    if student_grade.lateness:
        found.append(late_notice(id_, student_grade.lateness, student_grade.late_penalty))
    found += [
        Notice(Kind.HELD, id_, f"{name}, because {why}") for name, why in student_grade.held.items()
    ]
    if student_grade.to_mark:
        found.append(Notice(Kind.AWAITING, id_))
    return found


class ClassReport:
    def __init__(
        self,
        assignment: str,
        settings: Settings,
        grades: dict[str, StudentGrade],
        names: dict[str, str],
        notices: list[Notice],
    ) -> None:
        self.assignment, self.settings, self.names = assignment, settings, names
        self.grades = dict(sorted(grades.items()))
        self.graded = {
            id_: s for id_, s in self.grades.items() if not (s.result.not_graded or s.held)
        }
        self.notices = [n for each in self.grades.items() for n in findings(*each)] + notices

    def label(self, who: str) -> str:
        """Return a student's name, with the id that their folders go by."""
        name = self.names.get(who)
        return f"{name} ({who})" if name and name != who else who

    def attention(self, kind: Kind) -> dict[str, str]:
        """Return all that is said under one heading, by student."""
        said: dict[str, dict[str, None]] = {}
        for notice in self.notices:
            if notice.kind is kind:
                said.setdefault(notice.who, {})[notice.detail] = None
        return {who: " ".join(details).strip() for who, details in said.items()}

    @property
    def complete(self) -> bool:
        return not any(map(self.attention, (Kind.NOT_GRADED, Kind.HELD, Kind.UNMATCHED)))

    def distribution(self) -> dict[str, int]:
        width = 100 // BANDS
        counts = Counter(min(int(percent(s) // width), BANDS - 1) for s in self.graded.values())
        return {
            f"{band * width}–{(band + 1) * width - (band < BANDS - 1)}%": counts[band]
            for band in reversed(range(BANDS))
        }

    def exercises(self) -> list[FunctionSummary]:
        names = dict.fromkeys(r.name for s in self.graded.values() for r in s.result.reports)
        found = []
        for name in names:
            marks = [m for s in self.graded.values() if (m := s.marks.get(name))]
            reports = [r for s in self.graded.values() for r in s.result.reports if r.name == name]
            if scores := [mark.score or 0 for mark in marks if mark.maximum]:
                passed = sum(round(score - marks[0].maximum, 4) >= 0 for score in scores)
                blank = sum(not report.written for report in reports)
                found.append(
                    FunctionSummary(name, passed, blank, statistics.mean(scores), marks[0].maximum)
                )
        return found

    def mistakes(self) -> list[MistakeSummary]:
        """Return the commonest first. A student counts once, in however many functions."""
        found: dict[str, MistakeSummary] = {}
        for id_, student_grade in self.graded.items():
            for report in student_grade.result.reports:
                for name, hint in report.mistakes.items():
                    known = our_mistakes().get(name)  # format 1 did not keep the section
                    section = sections().get(hint.section or (known.section if known else ""))
                    mistake = found.setdefault(name, MistakeSummary(name, hint.text, section))
                    mistake.students.add(id_)
                    mistake.functions.add(report.name)
        return sorted(found.values(), key=lambda mistake: (-len(mistake.students), mistake.name))

    def page(self) -> bytes:
        percents = [percent(student_grade) for student_grade in self.graded.values()]
        text = templates.get_template("report.html").render(
            report=self,
            course=self.settings.title,
            attention={kind: said for kind in Kind if (said := self.attention(kind))},
            median=statistics.median(percents or [0]),
            mean=statistics.mean(percents or [0]),
            score_text=score_text,
            listed=LISTED,
        )
        return utf8(text)

    def summary(self) -> str:
        """Return what needs attention, for the terminal."""
        lines = []
        for kind in Kind:
            if said := self.attention(kind):
                lines += ["", f"{kind.heading}: {len(said)}. {kind.meaning}"]
                for who, detail in list(said.items())[:LISTED]:
                    lines.append(f"  {self.label(who)}{detail and ': '}{detail}")
                if len(said) > LISTED:
                    lines.append(f"  and {len(said) - LISTED} more, in the report")
        # A student's file name could otherwise send commands to the terminal.
        return "\n".join("".join(c if c.isprintable() else "?" for c in line) for line in lines)
