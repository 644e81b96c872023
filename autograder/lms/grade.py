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
from autograder.lms import CANVAS, PLAIN, contents, intake
from autograder.lms.archive import Unpacker
from autograder.lms.classroom import Classroom, open_classroom
from autograder.lms.download import Download, may_be_work, read_download
from autograder.lms.fill import fill
from autograder.lms.outputs import feedback_zip, plain_csv
from autograder.lms.record import Record
from autograder.lms.roster import Roster, rows_of
from autograder.lms.sheet import Sheet, folded, read_sheet
from autograder.reports.attention import Kind, Notice
from autograder.reports.report import ClassReport, score_text


@dataclass
class Request:
    assignment: str
    download: Path
    out: Path
    sheet: Path | None = None
    column: str = ""
    overwrite: bool = False

    @property
    def filled_sheet(self) -> Path:
        if not self.sheet:
            return self.out / f"{self.assignment}-grades.csv"
        path = self.out / self.sheet.name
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
                download = self.check(Unpacker(Path(scratch)))
            except CourseError as error:
                raise CourseError(f"{error} Nothing was changed.") from None
            downloaded = self.take_in(download)
        for id_, questions in self.classroom.autograde().set_aside.items():
            self.notices.append(Notice(Kind.SET_ASIDE, id_, f"{', '.join(questions)}."))
        self.classroom.name_students(self.record)
        report = self.classroom.report(self.record)
        report.notices += self.notices
        self.write_outputs(report, downloaded)
        return report

    def check(self, unpacker: Unpacker) -> Download:
        """Read all the input, changing nothing."""
        request = self.request
        self.classroom.require_our_grader()
        self.require_separate_places()
        if request.sheet:
            self.sheet = read_sheet(request.sheet, self.assignment, request.column)
        usernames = {folded(row.key) for row in self.sheet.rows} if self.sheet else set()
        files = unpacker.download(request.download)
        download = read_download(files, request.download.stem, self.assignment, usernames)
        for attempt in download.attempts:
            contents.open_zips(attempt, unpacker)
            contents.restore_name(attempt, self.assignment)
            attempt.files = contents.laid_out(attempt.files, self.assignment)
        answer_key = self.classroom.answer_key()
        contents.require_this_assignment(download.attempts, answer_key)
        if self.sheet and not any(answer_key.points.values()):
            raise CourseError(f"{self.assignment} is worth no points, so leave out --sheet.")
        if self.sheet:
            require_same_class(download, self.sheet)
        return download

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

    def take_in(self, download: Download) -> set[str]:
        """Put the work in submitted/, and return the ids of the students in the download."""
        others = [
            Record.read(self.root, name) for name in catalogue(self.root) if name != self.assignment
        ]
        attempts = Roster(self.record, others, self.sheet).enrol(download.attempts)
        digests = {id_: intake.digest_of(attempt) for id_, attempt in attempts.items()}
        self.request.out.mkdir(parents=True, exist_ok=True)
        self.save()  # so that after a killed run, each folder is still known to be its student's
        for id_, attempt in attempts.items():
            student, folder = self.record.students[id_], self.classroom.submitted(id_)
            backup = self.backup / "submitted" / id_ / self.assignment
            if reason := intake.take(attempt, digests[id_], student, folder, backup):
                self.notices.append(Notice(Kind.PASSED_OVER, id_, reason))
            if backup.exists():
                where = f"The earlier files are in {backup.relative_to(self.root)}."
                self.notices.append(Notice(Kind.REPLACED, id_, where))
            student.late |= any(row.late for row in rows_of(student, self.sheet))
        self.save()
        for name, file in download.strays.items():
            kind = Kind.UNMATCHED if may_be_work(name, file) else Kind.IGNORED
            self.notices.append(Notice(kind, name, "Its name does not say whose it is."))
        system = "" if download.system == PLAIN else f" from {download.system}"
        print(f"Submissions{system}: {len(attempts)}", flush=True)
        return set(attempts)

    def write_outputs(self, report: ClassReport, downloaded: set[str]) -> None:
        record, request, grades = self.record, self.request, report.grades
        scores = {id_: score_text(student_grade) for id_, student_grade in grades.items()}
        for id_, score in scores.items():
            if record.scores and (before := record.scores.get(id_, "no score")) != score:
                report.notices.append(Notice(Kind.CHANGED, id_, f"From {before} to {score}."))
        if self.sheet:
            filled, notices = fill(self.sheet, record, grades, downloaded, request.overwrite)
            report.notices += notices
            column = self.sheet.header[self.sheet.column]
            waiting = sum(bool(student_grade.awaiting) for student_grade in grades.values())
            print(f'Grades in the column "{column}": {filled} of {len(self.sheet.rows)}')
            print(f"Left as they were, until you have marked their work: {waiting}")
            self.write_sheet(bytes(self.sheet.table))
        else:
            self.write_sheet(plain_csv(grades, report.names, set(report.attention(Kind.LATE))))
        write_whole(
            request.out / "feedback.zip",
            feedback_zip(self.assignment, grades, record, self.classroom.settings),
        )
        write_whole(request.out / "report.html", report.page())
        record.scores = scores  # last, so that a killed run's changes are listed by the next
        self.save()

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


def require_same_class(download: Download, sheet: Sheet) -> None:
    if download.system not in (sheet.system, PLAIN):
        raise CourseError(
            f"The download is from {download.system}, but the sheet is from {sheet.system}."
        )
    if not any(sheet.rows_for(attempt.system, attempt.key) for attempt in download.attempts):
        first, advice = download.attempts[0], "Give this assignment's sheet, for this class."
        if first.system == CANVAS and first.name == "anon":
            advice = "An anonymous download cannot be matched: leave out --sheet."
        elif first.system == PLAIN:
            advice = "Name each notebook or folder after the student's id or login."
        raise CourseError(
            f"No student in the download is in the sheet. The download has {first.key}, for "
            f"example, and the sheet {sheet.rows[0].key}. {advice}"
        )
