"""The {mistakes} directive: the Common mistakes page, from the data that the checker uses."""

import math
from collections import defaultdict
from collections.abc import Iterator

from docutils import nodes
from sphinx.util.docutils import SphinxDirective

from autograder.authoring import suites
from autograder.authoring.assignment import Assignment
from autograder.book.contrast import Contrast, contrasts
from autograder.book.course import assignment_on
from autograder.checker.suite import MUTATES, Suite
from autograder.course.settings import Settings
from autograder.sources import sections


def examples(mistake: str, seen_in: list[tuple[Assignment, Suite]]) -> Iterator[Contrast]:
    for assignment, suite in seen_in:
        for signature in suite.signatures:
            for probe, sign in signature.signs if signature.mistakes == [mistake] else []:
                yield from contrasts(assignment.references[suite.name], suite.probes[probe], sign)


def entry(mistake: str, seen_in: list[tuple[Assignment, Suite]]) -> str:
    hint = seen_in[0][1].hints[mistake]
    names = ", ".join(f"[`{suite.name}`](exercises/{a.name}.md)" for a, suite in seen_in)
    where = f"Recognised in {'every function' if mistake == MUTATES else names}."
    if hint.section:
        where = f"Read [section {sections()[hint.section].number}](#{hint.section}). {where}"
    text = f"### {mistake}\n\n{hint.text}\n\n```{{container}} where\n{where}\n```\n\n"
    if shown := min(examples(mistake, seen_in), key=Contrast.bulk, default=None):
        text += f"```{{raw}} html\n{shown.html()}\n```\n\n"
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
