"""Notebooks, zips or folders that someone has named after their students."""

import re

from autograder.lms.archive import Files
from autograder.lms.canvas import Canvas
from autograder.lms.download import Attempt, Download, may_be_work, shared_start, unused
from autograder.lms.record import Record
from autograder.lms.sheet import Sheet
from autograder.lms.system import System
from autograder.lms.who import PLAIN, Who


class Plain(System):
    name = PLAIN
    named_by_hand = True
    renamed = r"[^/]+"

    sample_file = "sample{n}.ipynb"
    sample_header, sample_row = Canvas.sample_header, Canvas.sample_row

    def attempts(self, download: Download, sheet: Sheet | None, record: Record) -> list[Attempt]:
        files, assignment = download.files, download.assignment
        wrapper = wrapper_of([name for name in files if may_be_work(name, files[name])], download)
        attempts: dict[str, Attempt] = {}
        for name, file in files.items():
            whose, _, inside = name.removeprefix(wrapper).partition("/")
            if not name.startswith(wrapper) or not (inside or may_be_work(whose, file)):
                continue
            if not inside:
                whose, inside = re.sub(r"(?i)\.ipynb.*|\.\w+$", "", whose), whose
            # So that a_cost.ipynb and a_backprop.ipynb are one student's.
            whose = re.sub(rf"(?i)^{assignment}[-_ ]+(?=\w)|(?<=.)[-_ ]+{assignment}$", "", whose)
            who = Who(whose, [(PLAIN, whose)], [whose])
            attempts.setdefault(whose, Attempt(PLAIN, who, {})).files[inside] = file
        return list(attempts.values())

    def unclaimed(self, files: Files, attempts: list[Attempt]) -> list[str]:
        return unused(files, attempts)

    def why_no_row(self, attempt: Attempt) -> str:
        return "Name each notebook or folder after the student's id or login."


def wrapper_of(names: list[str], download: Download) -> str:
    """Return the folders that hold the whole class, as opposed to one student's work."""
    shared, own_folder = shared_start(names, "/"), f"{download.title}/"
    entries = {name.removeprefix(shared).partition("/")[0] for name in names}
    a_copy = re.compile(rf"(?i)(copy of )?{download.assignment}(copy|[\W\d_])*(ipynb|zip)?")
    if sum(not a_copy.fullmatch(entry) for entry in entries) > 1:
        return shared
    only_copies = shared == own_folder and all(map(a_copy.fullmatch, entries))
    return own_folder if shared.startswith(own_folder) and not only_copies else ""
