"""The {mistakes} directive: the Common mistakes page, from the data that the checker uses."""

import math
import re
from collections import defaultdict

from docutils import nodes
from sphinx.util.docutils import SphinxDirective

from autograder.authoring import suites
from autograder.authoring.assignment import Assignment
from autograder.book.course import assignment_on
from autograder.checker.calls import Outcome
from autograder.checker.evidence import evidence
from autograder.checker.expectations import Blown, Close
from autograder.checker.suite import MUTATES, Case, Suite
from autograder.checker.trial import Miss
from autograder.checker.values import Opaque, plain
from autograder.course.settings import Settings
from autograder.sources import sections

LONGEST_EXAMPLE = 28  # lines


def shortened(text: str) -> str:
    """Six digits are enough to show a mistake."""
    return re.sub(r"\d+\.\d{7,}", lambda number: f"{float(number[0]):.6g}", text)


def examples(assignment: Assignment, suite: Suite, mistake: str) -> list[list[str]]:
    """Write out the calls on which this mistake alone gives a known wrong result."""
    reference, found = assignment.references[suite.name], []
    for signature in suite.signatures:
        for probe, wrong in signature.signs if signature.mistakes == [mistake] else []:
            args = suite.probes[probe]
            if isinstance(wrong, Close | Blown):
                result = wrong.value if isinstance(wrong, Close) else Opaque("inf or NaN")
                right, outcome = Close(plain(reference(*args)), 1e-2, 0), Outcome(result)
                if right.flaw(outcome, args, lambda _: Outcome()):
                    lines = evidence(suite, Miss(Case([], args, right), outcome, ""))
                    text = "\n".join([f"{suite.name}, given", *lines[1:]])
                    found.append(shortened(text).split("\n"))
    return found


def entry(mistake: str, seen_in: list[tuple[Assignment, Suite]]) -> str:
    hint = seen_in[0][1].hints[mistake]
    names = ", ".join(f"[`{suite.name}`](exercises/{a.name}.md)" for a, suite in seen_in)
    text = f"### {mistake}\n\n{hint.text}\n\n"
    if hint.section:
        text += f"Read [section {sections()[hint.section].number}](#{hint.section}). "
    text += f"Recognised in {'every function' if mistake == MUTATES else names}.\n\n"
    shown = min(
        (lines for seen in seen_in for lines in examples(*seen, mistake)), key=len, default=[]
    )
    if 0 < len(shown) <= LONGEST_EXAMPLE:
        text += "\n".join(["```text", *shown, "```\n\n"])
    return text


class MistakesPage(SphinxDirective):
    def run(self) -> list[nodes.Node]:
        seen_in = defaultdict(list)
        pages = sorted(self.env.found_docs)
        for assignment in filter(None, (assignment_on(page, self.config) for page in pages)):
            for name in assignment.functions:
                suite = suites.suite(assignment, name, Settings())
                for mistake in suite.hints:
                    seen_in[mistake].append((assignment, suite))
        by_chapter = defaultdict(list)
        for mistake in sorted(seen_in):
            order, heading = math.inf, "Other mistakes"
            if label := seen_in[mistake][0][1].hints[mistake].section:
                order = int(sections()[label].number.partition(".")[0])
                heading = f"Chapter {order}: {sections()[label].chapter}"
            by_chapter[order, heading].append(mistake)
        text = "".join(
            f"## {heading}\n\n" + "".join(entry(m, seen_in[m]) for m in mistakes)
            for (_, heading), mistakes in sorted(by_chapter.items())
        )
        return self.parse_text_to_nodes(text, allow_section_headings=True)
