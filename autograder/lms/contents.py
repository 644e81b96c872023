"""Makes an attempt's files ready for submitted/, and checks that they are this assignment's."""

import contextlib
import posixpath
import re
from pathlib import PurePosixPath

from autograder.errors import CourseError, NotGradedError
from autograder.grading.answer_key import AnswerKey
from autograder.grading.rebuild import foreignness
from autograder.grading.submission import MAX_NOTEBOOKS, RECEIPTS, is_notebook, read_cells
from autograder.lms.archive import TOO_LARGE, Files, Unpacker, is_zip
from autograder.lms.download import Attempt
from autograder.lms.systems import SYSTEMS, recognise

LONGEST_NAME = 60  # characters, so that it fits in 255 bytes
DEEPEST = 6  # folders


def notebooks(files: Files) -> list[str]:
    return [name for name, file in files.items() if is_notebook(name, file.path)]


def prepare(attempt: Attempt, unpacker: Unpacker, assignment: str) -> None:
    open_zips(attempt, unpacker)
    for name in [name for name, file in attempt.files.items() if file.too_large]:
        # A note stays in its place, so that an answer which may be in it is not taken for blank.
        attempt.files[f"{name} (left out).txt"] = attempt.files.pop(name)
        attempt.notes.append(f"{name} {TOO_LARGE}. Open it from the download, if it matters.")
    restore_name(attempt, assignment)
    attempt.files = laid_out(attempt.files, assignment)


def open_zips(attempt: Attempt, unpacker: Unpacker) -> None:
    """Unpack the student's own zips. One that is refused is their trouble, and not the class's."""
    for name in [
        name for name, file in attempt.files.items() if is_zip(name) and not file.too_large
    ]:
        try:
            inside = unpacker.students_zip(attempt.files[name].path)
        except CourseError as cause:
            attempt.notes.append(f"{name} was not opened, because {cause}.")
            continue
        system, matches = recognise(inside)
        if SYSTEMS[attempt.system].named_by_hand and len({match["key"] for match in matches}) > 1:
            raise CourseError(f"{name} is a whole {system.name} download. Give that zip itself.")
        del attempt.files[name]
        attempt.files |= {f"{name}/{inner}": file for inner, file in inside.items()}
        for inner in filter(is_zip, inside):
            attempt.notes.append(f"{inner} was not opened, because it is a zip inside {name}.")


def laid_out(files: Files, assignment: str) -> Files:
    """Name the files so that any file system takes them and nbgrader finds a notebook on top."""
    main = min(notebooks(files), key=lambda n: not n.endswith(f"{assignment}.ipynb"), default="")
    top = posixpath.dirname(main) + "/"
    wanted = {name: safe_path(name.removeprefix(top)) for name in files}
    # A student's own timestamp.txt would be taken for the time of submission.
    taken = {*RECEIPTS, *(str(f).casefold() for path in wanted.values() for f in path.parents)}
    found = {}
    for name in sorted(files, key=lambda name: name != main):
        path, copies = wanted[name], 1
        while str(path).casefold() in taken:
            copies += 1
            path = path.with_name(f"{copies}-{wanted[name].name}")
        taken.add(str(path).casefold())
        found[str(path)] = files[name]
    return found


def restore_name(attempt: Attempt, assignment: str) -> None:
    """Undo a renaming that is no slip of the student's, so that it is not listed as a repair."""
    pattern = SYSTEMS[attempt.system].renamed.format(assignment=assignment)
    names = notebooks(attempt.files)
    if len(names) == 1 and re.fullmatch(pattern, names[0]):
        attempt.files[f"{assignment}.ipynb"] = attempt.files.pop(names[0])


def safe_path(name: str) -> PurePosixPath:
    parts = re.sub(r'[\x00-\x1f<>:"|?*\\]', "_", name).split("/")[-DEEPEST - 1 :]
    return PurePosixPath(*(part[-LONGEST_NAME:].strip(". ") or "_" for part in parts))


def require_this_assignment(attempts: list[Attempt], answer_key: AnswerKey) -> None:
    """Refuse the wrong download. One student's wrong notebook is left for the grader to report."""
    if not any(notebooks(attempt.files) for attempt in attempts):
        notes = [note for attempt in attempts for note in attempt.notes]
        raise CourseError(" ".join(["The download holds no notebook.", *notes[:3]]))
    right, wrong = 0, []
    for attempt in attempts:
        reasons = {}
        for name in notebooks(attempt.files)[:MAX_NOTEBOOKS]:
            with contextlib.suppress(NotGradedError):
                reasons[name] = foreignness(read_cells(attempt.files[name].path), answer_key)
        if "" in reasons.values():
            right += 1
        elif reasons:
            wrong.append(f"{attempt.who.name}'s {' '.join(reasons.popitem())}")
        if right > len(attempts) / 2:
            return
    if len(wrong) > right:
        raise CourseError(
            f"This download is not for {answer_key.name}, going by {len(wrong)} of its "
            f"{len(attempts)} submissions. For example, {wrong[0]}."
        )
