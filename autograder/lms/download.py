"""Tells from the names in a download which system made it, and whose each file is."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import takewhile

from autograder.errors import CourseError
from autograder.grading.submission import BLACKBOARD_RECEIPT, is_notebook
from autograder.lms import BLACKBOARD, CANVAS, MOODLE, PLAIN
from autograder.lms.archive import File, Files, is_zip

FOLDERS = r"(?:[^/]*/)*?"  # any that the download was unpacked into
PATTERNS = {
    MOODLE: re.compile(
        FOLDERS + r"(?P<prefix>(?P<name>[^/]*?)_(?P<key>\d+)_assignsubmission_[a-z]+(?:_/|/|_))"
        r"(?P<file>.+)"
    ),
    BLACKBOARD: re.compile(
        FOLDERS + r"(?P<key>[^/]+?_[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})"
        r"(?:\.txt|_(?P<file>.+))"
    ),
    CANVAS: re.compile(
        FOLDERS + r"(?P<name>[^/]*?)(?P<late>_LATE|_late)?"
        r"_(?P<key>\d+|(?:(?<=anon_)|(?<=anon_LATE_))[A-Za-z0-9]{5})"
        r"_(?:(?P<attachment>\d+)_|(?=(?:text|link)\.html$))(?P<file>.+)"
    ),
}


@dataclass
class Attempt:
    system: str
    key: str  # what that system's sheet knows the student by
    name: str
    files: Files
    order: str = ""  # sorts after that of the student's earlier attempts, where it is known
    time: str = ""  # when it was handed in, where the names say
    late: bool = False
    feedback: str = ""  # what the system wants this student's feedback to be called
    label: str = ""  # Blackboard's title and username together, which may be split wrongly
    notes: list[str] = field(default_factory=list)


@dataclass
class Download:
    system: str
    attempts: list[Attempt]  # the latest of each student
    strays: Files  # files that are no student's


def may_be_work(name: str, file: File) -> bool:
    return is_zip(name) or is_notebook(name, file.path)


def shared_start(names: list[str], separator: str) -> str:
    """Return the longest start, ending in the separator, that all the names have."""
    parts = zip(*(name.split(separator)[:-1] for name in names), strict=False)
    return "".join(same[0] + separator for same in takewhile(lambda p: len(set(p)) == 1, parts))


def recognise(files: Files) -> tuple[str, list[re.Match[str]]]:
    """Return the system whose names fit best, and the files that fit."""
    fits = {
        system: [match for name in files if (match := pattern.fullmatch(name))]
        for system, pattern in PATTERNS.items()
    }
    # In a_2027_03_cost.ipynb and b_2027_03_cost.ipynb, the number is no user id.
    if len({m["key"] for m in fits[CANVAS]}) < len({m.group("key", "name") for m in fits[CANVAS]}):
        fits[CANVAS] = []
    system = max(fits, key=lambda system: len(fits[system]))
    others = set(files) - {match.string for match in fits[system]}
    others = {name for name in others if is_notebook(name, files[name].path)}
    return (system, fits[system]) if len(fits[system]) > len(others) else (PLAIN, [])


def read_download(files: Files, title: str, assignment: str, usernames: set[str]) -> Download:
    """Sort the files by student. `title` is the download's name, and `usernames` the sheet's."""
    system, matches = recognise(files)
    if system == PLAIN:
        return plain(files, title, assignment)
    by_student = defaultdict(list)
    for match in matches:
        by_student[match["key"]].append(match)
    read = {CANVAS: canvas, MOODLE: moodle, BLACKBOARD: blackboard}[system]
    attempts = [read(own, files) for own in by_student.values()]
    if system == BLACKBOARD:
        split_off_title(attempts, usernames)
    strays = sorted(set(files) - {match.string for match in matches})
    return Download(system, attempts, {name: files[name] for name in strays})


def canvas(matches: list[re.Match[str]], files: Files) -> Attempt:
    # A download holds one attempt, of any number of files. Two unpacked together may hold more.
    matches = [match for match in matches if match["late"]] or matches
    matches.sort(key=lambda match: int(match["attachment"] or 0))
    last = matches[-1]
    own = {match["file"]: files[match.string] for match in matches}
    attempt = Attempt(CANVAS, last["key"], last["name"], own, late=bool(last["late"]))
    if last["attachment"]:  # without one, Canvas cannot tell where an upload belongs
        attempt.order = last["attachment"].zfill(20)
        attempt.feedback = f"{last['name']}_{last['key']}_{last['attachment']}_feedback.html"
    return attempt


def moodle(matches: list[re.Match[str]], files: Files) -> Attempt:
    first = min(matches, key=lambda match: "_assignsubmission_file" not in match["prefix"])
    own = {match["file"]: files[match.string] for match in matches}
    order = max(file.zipped for file in own.values())
    feedback = first["prefix"] + "feedback.html"
    return Attempt(MOODLE, first["key"], first["name"], own, order, feedback=feedback)


def blackboard(matches: list[re.Match[str]], files: Files) -> Attempt:
    newest = max(match["time"] for match in matches)
    # A later attempt that holds only a comment does not take back the work.
    with_work = (m["time"] for m in matches if may_be_work(m.string, files[m.string]))
    when = max(with_work, default=newest)
    own = {m["file"] or BLACKBOARD_RECEIPT: files[m.string] for m in matches if m["time"] == when}
    time = "{}-{}-{} {}:{}:{}".format(*when.split("-"))
    attempt = Attempt(BLACKBOARD, "", "", own, order=time, time=time, label=matches[0]["key"])
    if when != newest:
        attempt.notes.append(f"The last attempt holds no notebook, so that of {time} counts.")
    return attempt


def split_off_title(attempts: list[Attempt], in_sheet: set[str]) -> None:
    """Find the usernames. Both they and the title before them may hold underscores."""
    shared = shared_start([attempt.label for attempt in attempts], "_")
    cuts = [match.end() for match in re.finditer("_", shared)]
    if not cuts:
        raise CourseError("The download holds attempts at more than one Blackboard assignment.")
    for known in (set(map(username_on_receipt, attempts)), in_sheet):
        fits = {cut: sum(a.label[cut:].casefold() in known for a in attempts) for cut in cuts}
        if any(fits.values()):
            cuts = [cut for cut in cuts if fits[cut] == max(fits.values())]
            if len(cuts) > 1:
                label = attempts[0].label
                raise CourseError(
                    f"The files named {label} could be from "
                    f"{' or '.join(label[cut:] for cut in cuts)}. Give the whole class's download."
                )
    for attempt in attempts:
        attempt.key = attempt.name = attempt.label[cuts[-1] :]


def username_on_receipt(attempt: Attempt) -> str | None:
    """A receipt opens with the student's name, and then their username in brackets."""
    if receipt := attempt.files.get(BLACKBOARD_RECEIPT):
        first_line = receipt.path.read_text("utf-8", errors="replace").partition("\n")[0]
        if found := re.search(r"\(([^()]+)\)\s*$", first_line):
            return found[1].casefold()
    return None


def plain(files: Files, title: str, assignment: str) -> Download:
    """Take each notebook, zip or folder as one student's, named after them."""
    wrapper = wrapper_of(
        [name for name in files if may_be_work(name, files[name])], title, assignment
    )
    attempts: dict[str, Attempt] = {}
    strays = {}
    for name, file in files.items():
        student, _, inside = name.removeprefix(wrapper).partition("/")
        if not name.startswith(wrapper) or not (inside or may_be_work(student, file)):
            strays[name] = file
            continue
        if not inside:
            student, inside = re.sub(r"(?i)\.ipynb.*|\.\w+$", "", student), student
        # So that a_cost.ipynb and a_backprop.ipynb are one student's.
        student = re.sub(rf"(?i)^{assignment}[-_ ]+(?=\w)|(?<=.)[-_ ]+{assignment}$", "", student)
        attempts.setdefault(student, Attempt(PLAIN, student, student, {})).files[inside] = file
    return Download(PLAIN, list(attempts.values()), strays)


def wrapper_of(names: list[str], title: str, assignment: str) -> str:
    """Return the folders that hold the whole class, as opposed to one student's work."""
    shared = shared_start(names, "/")
    entries = {name.removeprefix(shared).partition("/")[0] for name in names}
    a_copy = re.compile(rf"(?i)(copy of )?{assignment}(copy|[\W\d_])*(ipynb|zip)?")
    if sum(not a_copy.fullmatch(entry) for entry in entries) > 1:
        return shared
    zipped_folder = shared.startswith(f"{title}/")
    only_copies = shared == f"{title}/" and all(map(a_copy.fullmatch, entries))
    return f"{title}/" if zipped_folder and not only_copies else ""
