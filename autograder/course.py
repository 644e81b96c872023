"""Writes course folders and practice folders, and never over anyone's work."""

import json
import logging
import secrets
import shutil
from datetime import datetime
from pathlib import Path

from autograder import settings as settings_file
from autograder.files import write_whole
from autograder.lock import locked
from autograder.notebooks.build import files
from autograder.settings import Settings
from autograder.sources import assignments

CONFIG = '''\
"""nbgrader's configuration. The course's own settings are in backprop.toml."""

from autograder.plugins import configure

c = get_config()  # noqa: F821
configure(c)

# Your own nbgrader settings go below. For example:
# c.CourseDirectory.course_id = "neural-networks"
'''

# nbgrader only logs an error in nbgrader_config.py, then grades unconfined without it. It reads
# this file separately, so our grader still starts, and stops the run.
GUARD = {"Autograde": {"exporter_class": "autograder.plugins.autograde.Grader"}}


def write_new(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8", newline="\n") as file:
            file.write(text)
    except FileExistsError:
        print(f"Kept {path}, which was there already.")


def practice(folder: Path, book_url: str) -> None:
    for assignment in assignments():
        for name, text in files(assignment, Settings(book_url=book_url)).items():
            write_new(folder / assignment / name, text)


def release(course: Path, names: list[str], force: bool) -> None:
    """Run `nbgrader generate_assignment`, which also enters each assignment in the gradebook."""
    from autograder.plugins.session import nbgrader_app, run_converter

    with locked(course), nbgrader_app(course, logging.ERROR) as app:
        for assignment in names:
            run_converter(app, "GenerateAssignment", assignment, force=force)


def init(course: Path, book_url: str) -> None:
    course.mkdir(parents=True, exist_ok=True)
    config = course / "nbgrader_config.py"
    if not (course / settings_file.FILE).exists():
        Settings(secrets.randbits(62), book_url).write(course)
    settings = Settings.read(course)
    write_new(config, CONFIG)
    if "autograder.plugins" in config.read_text(encoding="utf-8"):
        write_new(config.with_suffix(".json"), json.dumps(GUARD, indent=2) + "\n")
    else:
        print("With that configuration, nbgrader grades as it always has: slowly, and unconfined.")
    ours = []
    for assignment in assignments():
        source, made = course / "source" / assignment, files(assignment, settings)
        if (
            source.is_dir()
            and any(source.iterdir())
            and not any((source / n).exists() for n in made)
        ):
            print(f"Kept {source}, which holds another assignment of that name.")
            continue
        for name, text in made.items():
            write_new(source / name, text)
        ours.append(assignment)
    (course / "submitted").mkdir(exist_ok=True)
    release(course, ours, force=False)


def update(course: Path) -> list[str]:
    """Make the notebooks again from the settings and this release. Return those that changed."""
    settings = Settings.read(course)
    with locked(course):
        return remake(course, settings)


def remake(course: Path, settings: Settings) -> list[str]:
    backup = course / "backups" / f"{datetime.now():%Y-%m-%d-%H%M%S.%f}"
    changed = []
    for assignment in assignments():
        source, made = course / "source" / assignment, files(assignment, settings)
        old = {n: (source / n).read_text(encoding="utf-8") for n in made if (source / n).exists()}
        # With none of its files there, the instructor has dropped the assignment.
        if old and old != made:
            changed.append(assignment)
            for folder in (source, course / "release" / assignment):
                if folder.exists():
                    shutil.copytree(folder, backup / folder.relative_to(course))
            for name, text in made.items():
                write_whole(source / name, text)
    if changed:
        if (course / "gradebook.db").exists():
            shutil.copy(course / "gradebook.db", backup)
        print(f"What was there before is in {backup}.")
        release(course, changed, force=True)
    return changed
