"""`backprop grade`: check everything, then take in the work, grade it and write the outputs."""

import hashlib
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from autograder.authoring.catalogue import catalogue
from autograder.course.backups import new_backup
from autograder.errors import CourseError
from autograder.files import write_whole
from autograder.lms import contents, intake
from autograder.lms.archive import Files, Unpacker
from autograder.lms.classroom import Classroom, open_classroom
from autograder.lms.download import Attempt, Download, may_be_work
from autograder.lms.fill import Filling
from autograder.lms.outputs import feedback_zip, name_for_upload, plain_csv
from autograder.lms.record import Record
from autograder.lms.roster import Roster
from autograder.lms.sheet import Sheet
from autograder.lms.system import System
from autograder.lms.systems import SYSTEMS, read_sheet, recognise
from autograder.lms.table import is_workbook
from autograder.reports.attention import Kind, Notice
from autograder.reports.feedback import Feedback
from autograder.reports.report import ClassReport, score_text


@dataclass
class Request:
    assignment: str
    download: Path
    out: Path
    sheet: Path | None = None
    column: str = ""
    overwrite: bool = False
    groups: Path | None = None  # who is in which group, where the sheet does not say

    @property
    def filled_sheet(self) -> Path:
        if not self.sheet:
            return self.out / f"{self.assignment}-grades.csv"
        path = self.out / self.sheet.name
        if self.sheet.is_file() and is_workbook(self.sheet):
            path = path.with_suffix(".csv")
        is_original = path.exists() and path.samefile(self.sheet)
        return path.with_stem(f"{path.stem}-filled") if is_original else path


def grade(course: Path, request: Request) -> ClassReport:
    """Paths in the request are absolute, or relative to the course."""
    with open_classroom(course, request.assignment) as classroom:
        return Run(classroom, request).run()


class Run:
    def __init__(self, classroom: Classroom, request: Request) -> None:
        self.classroom, self.request = classroom, request
        self.root, self.assignment = classroom.root, request.assignment
        self.backup = new_backup(self.root)
        self.record = Record.read(self.root, self.assignment)
        self.sheet: Sheet | None = None
        self.notices: list[Notice] = []

    def run(self) -> ClassReport:
        with tempfile.TemporaryDirectory(prefix="backprop-") as scratch:
            try:
                system, attempts = self.check(Unpacker(Path(scratch)))
            except CourseError as error:
                raise CourseError(f"{error} Nothing was changed.") from None
            taken = self.take_in(attempts)
        source = "" if system.named_by_hand else f" from {system.name}"
        print(f"Submissions{source}: {len(attempts)}", flush=True)
        for id_, questions in self.classroom.autograde().set_aside.items():
            self.notices.append(Notice(Kind.SET_ASIDE, id_, f"Mark {', '.join(questions)} again."))
        self.classroom.name_students(self.record)
        self.record.notices = []  # the last run's give way to this one's
        report = self.classroom.report(self.record)
        self.write_outputs(report, {id_: system.why_no_row(each) for id_, each in taken.items()})
        print(self.next_steps(list(self.record.credited(set(report.grades)))))
        return report

    def check(self, unpacker: Unpacker) -> tuple[System, list[Attempt]]:
        """Read all the input, changing nothing."""
        request = self.request
        self.classroom.require_our_grader()
        self.require_separate_places()
        self.read_sheet()
        files = unpacker.download(request.download)
        system, sheet = recognise(files)[0], self.sheet
        if sheet and system.id_header and system.name != sheet.system:
            raise CourseError(
                f"The download is from {system.name}, but the sheet is from {sheet.system}."
            )
        download = Download(files, request.download.stem, self.assignment)
        attempts = system.attempts(download, sheet, self.record)
        self.notices += strays(files, attempts, system)
        for attempt in attempts:
            contents.prepare(attempt, unpacker, self.assignment)
        answer_key = self.classroom.answer_key()
        contents.require_this_assignment(attempts, answer_key)
        if sheet and not any(answer_key.points.values()):
            raise CourseError(f"{self.assignment} is worth no points, so leave out --sheet.")
        if sheet:
            require_same_class(attempts, sheet)
        return system, attempts

    def read_sheet(self) -> None:
        request = self.request
        if request.sheet:
            self.sheet = read_sheet(request.sheet, self.assignment, request.column)
            SYSTEMS[self.sheet.system].correct(self.record, self.sheet)
            self.record.had_sheet = True
        if request.groups:
            if not self.sheet:
                raise CourseError("--groups needs --sheet.")
            if not request.groups.is_file():
                raise CourseError(f"There is no file {request.groups}.")
            try:
                SYSTEMS[self.sheet.system].read_groups(request.groups, self.sheet)
            except CourseError as cause:
                raise CourseError(f"{request.groups} cannot be used, because {cause}.") from None

    def require_separate_places(self) -> None:
        download, out = self.request.download.resolve(), self.request.out.resolve()
        submitted = (self.root / self.classroom.course.submitted_directory).resolve()
        if download.is_relative_to(submitted) or submitted.is_relative_to(download):
            raise CourseError(
                "The download must be apart from submitted/. To grade what is there, run "
                f"`nbgrader autograde {self.assignment}`."
            )
        if out.is_relative_to(download) or download == out / "feedback.zip":
            raise CourseError("--out would write into the download. Give another folder.")
        if out.exists() and not out.is_dir():
            raise CourseError(f"--out must be a folder, but {self.request.out} is a file.")

    def take_in(self, attempts: list[Attempt]) -> dict[str, Attempt]:
        """Put the work in submitted/, and return it by the id that holds it."""
        others = [
            Record.read(self.root, name) for name in catalogue(self.root) if name != self.assignment
        ]
        submitted = self.root / self.classroom.course.submitted_directory
        roster = Roster(self.record, others, self.sheet, {p.name for p in submitted.glob("*")})
        enrolled = roster.enrol(attempts)
        digests = {id_: intake.digest_of(attempt) for id_, attempt in enrolled.items()}
        self.request.out.mkdir(parents=True, exist_ok=True)
        self.save()  # so that after a killed run, each folder is still known to be its student's
        for id_, attempt in enrolled.items():
            student, folder = self.record.students[id_], self.classroom.submitted(id_)
            backup = self.backup / "submitted" / id_ / self.assignment
            if roster.is_superseded(id_, attempt):
                reason = "Their group has handed in since. Give the newest download."
            else:
                reason = intake.take(attempt, digests[id_], student, folder, backup)
            if reason:
                self.notices.append(Notice(Kind.PASSED_OVER, id_, reason))
            else:
                roster.share(id_, attempt)
            if backup.exists():
                where = f"If you need the earlier files, see {backup.relative_to(self.root)}."
                self.notices.append(Notice(Kind.REPLACED, id_, where))
        self.save()
        return enrolled

    def write_outputs(self, report: ClassReport, advice: dict[str, str]) -> None:
        record, request, grades = self.record, self.request, report.grades
        scores = {id_: score_text(student_grade) for id_, student_grade in grades.items()}
        for id_, score in scores.items():
            if record.scores and (before := record.scores.get(id_, "no score")) != score:
                self.notices.append(Notice(Kind.CHANGED, id_, f"From {before} to {score}."))
        holders = record.credited(set(grades))
        credited, shown = {id_: grades[holder] for id_, holder in holders.items()}, {}
        if self.sheet:
            filling = Filling(self.sheet, record, grades, request.overwrite)
            filling.fill(advice)
            self.notices += filling.notices
            shown, sheet = filling.shown, self.sheet.upload(filling.rows)
            waiting = sum(bool(student_grade.awaiting) for student_grade in credited.values())
            title, rows = self.sheet.title, self.sheet.rows
            print(f'Grades in the column "{title}": {len(filling.rows)} of {len(rows)}')
            print(f"Left as they were, until you have marked their work: {waiting}")
        else:
            late = report.attention(Kind.LATE)
            sheet = plain_csv(credited, report.names, {i for i in holders if holders[i] in late})
        report.notices += self.notices
        record.notices = [[notice.kind.name, notice.who, notice.detail] for notice in self.notices]
        self.write_sheet(sheet)
        feedback = {
            id_: Feedback(self.assignment, each, self.classroom.settings, shown.get(id_, ""))
            for id_, each in credited.items()
        }
        write_whole(request.out / "feedback.zip", feedback_zip(feedback, record))
        write_whole(request.out / "report.html", report.page())
        record.scores = scores  # last, so that a killed run's changes are listed by the next
        self.save()

    def next_steps(self, students: list[str]) -> str:
        steps = ["To get a sheet that your LMS takes, grade again with --sheet."]
        if self.sheet:
            steps = [SYSTEMS[self.sheet.system].upload_sheet]
        sources = {student.system for student in self.record.students.values()}
        by_hand = sum(not name_for_upload(id_, self.record) for id_ in students)
        if by_hand < len(students):
            steps += filter(
                None, (s.upload_feedback for s in SYSTEMS.values() if s.name in sources)
            )
        if by_hand:
            steps.append(
                f"No upload will deliver the feedback of {by_hand} of the students. Send them "
                "their pages from {feedback}, where each is named after the student's id."
            )
        paths = {"sheet": self.request.filled_sheet, "feedback": self.request.out / "feedback.zip"}
        listed = (f"\n  {n}. {step.format(**paths)}" for n, step in enumerate(steps, 1))
        return "When the marking is done, do these in order:" + "".join(listed)

    def write_sheet(self, data: bytes) -> None:
        path, ours = self.request.filled_sheet, self.record.sheets
        if path.exists() and hashlib.sha256(path.read_bytes()).hexdigest() not in ours:
            self.backup.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, self.backup)
            print(f"What {path} held before is in {self.backup.relative_to(self.root)}.")
        if (digest := hashlib.sha256(data).hexdigest()) not in ours:
            ours.append(digest)
        self.save()  # first, so that these grades are never taken for the instructor's own
        write_whole(path, data)

    def save(self) -> None:
        self.record.write(self.root, self.assignment)


def strays(files: Files, attempts: list[Attempt], system: System) -> list[Notice]:
    """List the files that are no student's."""
    notices = []
    for name in system.unclaimed(files, attempts):
        if may_be_work(name, files[name]):
            step = "Name it after its student's login, and grade it on its own."
            notices.append(Notice(Kind.UNMATCHED, name, f"Nothing says whose it is. {step}"))
        elif name.rpartition("/")[2] != system.index:
            notices.append(Notice(Kind.IGNORED, name, "Open it, in case it is someone's work."))
    return notices


def require_same_class(attempts: list[Attempt], sheet: Sheet) -> None:
    people = [who for attempt in attempts for who in [attempt.who, *(attempt.partners or [])]]
    if not any(sheet.rows_for(who.keys) for who in people):
        ours, theirs = (", ".join(who.aliases[:1]) for who in (people[0], sheet.rows[0].who))
        raise CourseError(
            f"No student in the download is in the sheet. The download has {ours}, for example, "
            f"and the sheet {theirs}. {SYSTEMS[attempts[0].system].why_no_row(attempts[0])}"
        )
