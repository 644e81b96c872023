"""The `check` that a notebook imports."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from autograder.checker.calls import call_in
from autograder.checker.codec import unpack
from autograder.checker.judge import Judge
from autograder.checker.portability import portability_advice, stamp
from autograder.checker.report import Report
from autograder.checker.suite import Case, Suite

STAMP_KEY = "checked_code"
HIDDEN_FILE = "hidden/{}.ipynb"  # in an assignment's source folder


class PackedSuites(Mapping[str, Suite]):
    """Unpacks each suite when it is first needed, so that the first check is quick too."""

    def __init__(self, packed: dict[str, str]) -> None:
        self.packed = packed
        self.unpacked: dict[str, Suite] = {}

    def __getitem__(self, name: str) -> Suite:
        if name not in self.unpacked:
            self.unpacked[name] = unpack(self.packed[name])
        return self.unpacked[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.packed)

    def __len__(self) -> int:
        return len(self.packed)


@dataclass
class Points:
    """Displays as a bare number, from which nbgrader reads partial credit."""

    value: float
    stamp: str = ""  # of the code that was checked

    def __repr__(self) -> str:
        return f"{self.value:g}"

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, str], dict[str, str]]:
        """Save the stamp with the cell's output, where it is not shown."""
        return {"text/plain": repr(self)}, {STAMP_KEY: self.stamp}


@dataclass
class Check:
    assignment: str
    suites: Mapping[str, Suite]
    written_points: float
    hidden: dict[str, list[Case]] = field(default_factory=dict)
    references: dict[str, Callable[..., Any]] = field(default_factory=dict)

    def report(self, name: str, namespace: dict[str, Any]) -> Report:
        judge = Judge(self.suites, partial(call_in, namespace), self.hidden, self.references)
        if self.hidden:
            return judge.grade(judge.check(name))
        report = judge.check(name)
        report.remarks += portability_advice(name, namespace, [*self.suites])
        return report

    def __call__(self, name: str, namespace: dict[str, Any]) -> Points:
        """Check the function of this name, and say what is wrong with it."""
        report = self.report(name, namespace)
        # `nbgrader validate` shows the student nothing of a failing cell but its stderr.
        validating = os.environ.get("NBGRADER_EXECUTION") == "validate"
        print(report, file=sys.stderr if validating and report.lost else sys.stdout)
        return Points(report.points, stamp(namespace.get(name)))

    def with_hidden_cases(self, name: str) -> "Check":
        """Add a function's hidden cases, under stock nbgrader, from the course's source folder.

        They cannot be in the test cell, because stock feedback shows students that cell.
        """
        file = HIDDEN_FILE.format(self.assignment)
        for folder in Path.cwd().parents:
            for path in folder.glob(f"*/*/{file}"):
                stored = json.loads(path.read_bytes())["metadata"]["backprop"]
                solved: dict[str, Any] = {"__name__": "references"}
                for cell in stored["solved"]:
                    exec(cell, solved)
                return replace(
                    self, hidden={name: unpack(stored["cases"][name])}, references=solved
                )
        raise FileNotFoundError(f"source/{self.assignment}/{file} is missing from the course.")

    def progress(self, namespace: dict[str, Any]) -> None:
        """Check every function again, and print the points so far."""
        judge = Judge(self.suites, partial(call_in, namespace))
        reports = [judge.check(name) for name in self.suites]
        width = max(map(len, self.suites))
        for report in reports:
            status = " ".join(f"[{name}]" for name in report.mistakes) or "see its check"
            status = "done" if not report.lost else status if report.written else "not written"
            print(f"{report.name:{width}}  {report.points:4g} of {report.maximum:<3g} {status}")
        earned, maximum = sum(r.points for r in reports), sum(r.maximum for r in reports)
        print(f"\nCode: {earned:g} of {maximum:g} points, on the cases in this notebook.")
        if self.written_points:
            print(f"The written answer is marked by hand, for {self.written_points:g} more.")
