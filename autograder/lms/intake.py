"""Puts an attempt in submitted/, unless it is there or a later one is. Nothing is deleted."""

import hashlib
import shutil
from pathlib import Path

from autograder.grading.submission import is_notebook
from autograder.lms.contents import notebooks
from autograder.lms.download import Attempt
from autograder.lms.record import Student

LOOK = "Look at what they sent, in the LMS."
EARLIER = (
    "This download holds an earlier attempt. To use it, move their folder out of submitted/ and "
    "grade again."
)


def digest_of(attempt: Attempt) -> str:
    digest = hashlib.sha256(attempt.time.encode())
    for name, file in sorted(attempt.files.items()):
        with file.path.open("rb") as content:
            digest.update(name.encode() + hashlib.file_digest(content, "sha256").digest())
    return digest.hexdigest()


def reason_to_keep(folder: Path, student: Student, attempt: Attempt, digest: str) -> str:
    """Say why the work in this folder should stand, or return "" if the attempt replaces it."""
    kept = (path for path in folder.rglob("*") if path.is_file())
    if not notebooks(attempt.files) and any(is_notebook(path.name, path) for path in kept):
        return " ".join(["This download holds no notebook of theirs.", *attempt.notes, LOOK])
    dated = attempt.system == student.system and attempt.order and student.order
    if dated and attempt.order != student.order:
        older = attempt.order < student.order
    else:
        older = digest in student.digests
    return EARLIER if older else ""


def take(attempt: Attempt, digest: str, student: Student, folder: Path, backup: Path) -> str:
    """Bring the folder and the student's record up to date, or say why they were left."""
    # The same attempt leaves the folder alone, so the instructor's own repairs to it last.
    if not folder.exists() or student.digests[-1:] != [digest]:
        if folder.exists() and (reason := reason_to_keep(folder, student, attempt, digest)):
            return reason
        install(attempt, folder, backup)
        student.digests.append(digest)
    elif attempt.system == student.system and attempt.order < student.order:
        return ""
    student.system, student.order, student.notes = attempt.system, attempt.order, attempt.notes
    # Work that came by email leaves what the LMS said as it was.
    student.late = student.late if attempt.late is None else attempt.late
    student.feedback = attempt.who.feedback or student.feedback
    return ""


def install(attempt: Attempt, folder: Path, backup: Path) -> None:
    """Swap in a whole folder, so that a killed run never leaves half a submission to grade."""
    draft = folder.with_name(f".{folder.name}.draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    for name, file in attempt.files.items():
        if file not in attempt.boilerplate:
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file.path, draft / name)
    if attempt.time:
        (draft / "timestamp.txt").write_text(attempt.time, encoding="utf-8")
    if folder.exists():
        backup.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(folder, backup)
    draft.rename(folder)
