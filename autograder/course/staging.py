"""Makes an update whole or not at all.

An update is first written into .update/, which changes nothing. Renaming that to .update-ready/
is the one step that decides it. From then on it is put in place by steps that can be repeated, so
if that is cut short, the next command finishes it before it does anything else.
"""

import shutil
from pathlib import Path

from nbgrader.apps.baseapp import NbGrader

from autograder.course.backups import new_backup
from autograder.course.lock import READY, locked
from autograder.course.nbgrader_app import generate_assignment
from autograder.grading.answer_key import read_notebook
from autograder.grading.questions import match_gradebook

DRAFT = ".update"


def staged(root: Path, stage: str, step: str, assignment: str) -> Path:
    return root / stage / step / assignment


def finish_update(app: NbGrader) -> Path | None:
    """Put a decided update in place, if there is one. Return where the old files went."""
    course = app.coursedir
    root = Path(course.root)
    if not (root / READY).exists():
        return None
    with locked(root, finishing=True):
        backup = new_backup(root)
        backup.mkdir(parents=True)
        if (root / "gradebook.db").exists():
            shutil.copy(root / "gradebook.db", backup)

        def put_in_place(step: str, assignment: str) -> Path:
            folder = staged(root, READY, step, assignment)
            target = Path(course.format_path(getattr(course, f"{step}_directory"), ".", assignment))
            for file in sorted(path for path in folder.rglob("*") if path.is_file()):
                name = file.relative_to(folder)
                if (target / name).exists():
                    (kept := backup / step / assignment / name).parent.mkdir(0o777, True, True)
                    shutil.copy(target / name, kept)
                (target / name).parent.mkdir(parents=True, exist_ok=True)
                file.replace(target / name)
            return target

        for assignment in sorted(path.name for path in (root / READY / "source").glob("*")):
            source = put_in_place("source", assignment)
            match_gradebook(course, assignment, read_notebook(source / f"{assignment}.ipynb"))
            # For its entries in the gradebook. The students' copy was made beforehand.
            generate_assignment(app, assignment, force=True, release_directory=f"{READY}/unused")
            put_in_place("release", assignment)
        (root / READY).rename(root / DRAFT)
        shutil.rmtree(root / DRAFT)
    return backup
