"""Wrong answers written whole, from a misconception. They and their labels are model-made.

`## function: names` starts an answer, with any names of mistakes that would be true of it. Each
faulty line ends in `#!`. Where a step is missing, the lines that should have had it are marked.

Two files test the cases instead: `shortcuts.txt` has answers that are wrong only on unusual inputs,
and `right.txt` has right ones.
"""

import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Learner:
    function: str
    source: str
    names: set[str]
    lines: set[int]


def learners(name: str) -> list[Learner]:
    found = []
    text = (Path(__file__).parent / f"{name}.txt").read_text(encoding="utf-8")
    for entry in re.split(r"(?m)^## ", text)[1:]:
        heading, *body = entry.strip().split("\n")
        function, _, names = heading.partition(":")
        lines = {number for number, line in enumerate(body, 1) if line.endswith("#!")}
        source = "".join(f"{line.removesuffix('#!').rstrip()}\n" for line in body)
        found.append(Learner(function, source, set(names.split()), lines))
    return found
