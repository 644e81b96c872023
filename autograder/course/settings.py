"""What makes one course differ from another: the file backprop.toml in its folder."""

import json
import tomllib
from dataclasses import dataclass, field, fields
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

from autograder.authoring.catalogue import catalogue
from autograder.authoring.page import WRITTEN, functions_in, parts_of
from autograder.errors import CourseError

FILE = "backprop.toml"
FORMAT = 1
WRITTEN_POINTS = 2
WASM = "wasm"  # in place of true, for confine
EXCUSED = "excused"  # in place of an extension's date


@dataclass(frozen=True)
class Limits:
    seconds: float = 10
    memory_mb: int = 1024
    processes: int = 32
    output_mb: int = 16


@dataclass(frozen=True)
class Settings:
    seed: int | None = None  # None for notebooks with no hidden cases
    book_url: str = ""
    points: dict[str, dict[str, float]] = field(default_factory=dict)  # by assignment and answer
    confine: bool | str = True  # or WASM
    limits: Limits = field(default_factory=Limits)
    title: str = ""
    due: dict[str, datetime] = field(default_factory=dict)  # by assignment
    late: dict[str, float] = field(default_factory=dict)
    extensions: dict[str, dict[str, Any]] = field(default_factory=dict)  # by assignment and student

    def written_points(self, assignment: str) -> float:
        return self.points.get(assignment, {}).get(WRITTEN, WRITTEN_POINTS)

    @property
    def has_dates(self) -> bool:
        return bool(self.due or self.extensions)

    def link(self, address: str) -> str:
        """Return the URL of a page of the book, or "" if the book's own is not known."""
        return f"{self.book_url.rstrip('/')}/{address}" if self.book_url else ""

    def write(self, course: Path) -> None:
        text = f"""\
# This course's settings. After changing the seed, the book's URL or the points, run
# `backprop update` in this folder.
format = {FORMAT}

# The hidden cases are drawn from this number. Keep it from students.
seed = {self.seed}

# The course's name, for its book, feedback and reports.
title = {json.dumps(self.title, ensure_ascii=False)}

# Where students can read the book. Hints link to it.
book_url = {json.dumps(self.book_url, ensure_ascii=False)}

# true runs students' code in the best sandbox that this machine has, and "wasm" in WebAssembly.
# false lets it run with all your rights: it could read or change any of your files.
confine = true

# What one answer may use while it is graded. The seconds are of CPU time.
[limits]
seconds = {self.limits.seconds}
memory_mb = {self.limits.memory_mb}
processes = {self.limits.processes}
output_mb = {self.limits.output_mb}

# To change what an answer is worth, name it under its assignment. 0 makes it practice only.
# [points.cost]
# forward = 5
# written = 4

# Due dates, what lateness costs, and extensions. These need no update.
# [due]
# cost = 2027-03-04T21:00:00
# [late]
# percent_per_day = 10
# [extensions.cost]
# sample1 = 2027-03-06T21:00:00
# sample2 = "excused"
"""
        (course / FILE).write_text(text, encoding="utf-8")

    @classmethod
    def read(cls, course: Path) -> "Settings":
        path = course / FILE
        try:
            table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            validate(table, course)
        except FileNotFoundError:
            raise CourseError(
                f"{course.resolve()} has no {FILE}. Run this in a folder made by `backprop init`."
            ) from None
        except ValueError as error:
            raise CourseError(f"{path}: {error}") from None
        del table["format"]
        table["limits"] = Limits(**table.get("limits", {}))
        for dates in (table.get("due", {}), *table.get("extensions", {}).values()):
            days = {name: day for name, day in dates.items() if type(day) is date}
            dates |= {name: datetime.combine(day, time.max) for name, day in days.items()}
        return cls(**table)


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)


def require_known(table: Any, known: list[str], where: str) -> None:
    require(isinstance(table, dict), f"{where} must be a heading, with settings under it.")
    for name in table:
        require(name in known, f"{where} has no setting {name}. It has {', '.join(known)}.")


def validate(table: dict[str, Any], course: Path) -> None:
    require(table.get("format") == FORMAT, f"this release reads only format = {FORMAT}.")
    require_known(table, ["format", *(f.name for f in fields(Settings))], "the file")
    seed = table.get("seed")
    require(type(seed) is int and seed >= 0, "seed must be a whole number, 0 or more.")
    for name in ("title", "book_url"):
        require(isinstance(table.get(name, ""), str), f"{name} must be text in quotes.")
    # The book's theme would take it for the start of a tag.
    require("<" not in table.get("title", ""), "title cannot hold the sign <.")
    confine = table.get("confine", True)
    is_valid = isinstance(confine, bool) or confine == WASM
    require(is_valid, f'confine must be true or false, or "{WASM}".')
    require_known(table.get("limits", {}), [f.name for f in fields(Limits)], "[limits]")
    for name, limit in table.get("limits", {}).items():
        kinds, kind = ((int, float), "a") if name == "seconds" else ((int,), "a whole")
        require(type(limit) in kinds and 0 < limit < 1e6, f"{name} must be {kind} number above 0.")
    assignments = catalogue(course)
    validate_dates(table, list(assignments))
    require_known(table.get("points", {}), list(assignments), "[points]")
    for assignment, answers in table.get("points", {}).items():
        page = assignments[assignment].page.read_text(encoding="utf-8-sig")
        require_known(answers, [*functions_in(parts_of(page)), WRITTEN], f"[points.{assignment}]")
        for name, worth in answers.items():
            fits = type(worth) in (int, float) and 0 <= worth <= 1000 and round(worth, 2) == worth
            require(fits, f"{name} must be worth 0 to 1000 points, in hundredths.")


def validate_dates(table: dict[str, Any], assignments: list[str]) -> None:
    example = "a time without quotes, such as 2027-03-04T21:00:00"
    require_known(table.get("due", {}), assignments, "[due]")
    for name, due in table.get("due", {}).items():
        require(isinstance(due, date), f"under [due], {name} must be {example}.")
    require_known(table.get("late", {}), ["percent_per_day"], "[late]")
    for name, rate in table.get("late", {}).items():
        require(type(rate) in (int, float) and 0 <= rate <= 100, f"{name} must be from 0 to 100.")
    require_known(table.get("extensions", {}), assignments, "[extensions]")
    for assignment, students in table.get("extensions", {}).items():
        where = f"[extensions.{assignment}]"
        require(isinstance(students, dict), f"{where} must be a heading, with students under it.")
        for name, until in students.items():
            require(not isinstance(until, dict), f'under {where}, put quotes round "{name}.…".')
            is_valid = isinstance(until, date) or until == EXCUSED
            require(is_valid, f'under {where}, {name} must be {example}, or "{EXCUSED}".')
