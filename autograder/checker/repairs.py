"""Looks for one edit, or two, after which a replica passes, and notes those that come near."""

import ast
from collections.abc import Iterable, Iterator
from itertools import islice, product
from typing import Any

from autograder.checker.calls import fresh
from autograder.checker.edits import RANKS, Editor, alike
from autograder.checker.script import Edit
from autograder.checker.search import NO_RESULT, Progress, Search, tamed
from autograder.checker.variables import Variables
from autograder.checker.watch import Notes, Watch

# The statements, the likeliest first, each with what it adds to the rank of an edit to it.
Suspects = dict[Any, int]


def together(edits: list[Edit]) -> Edit:
    return Edit(
        RANKS[-1], "", None, {node: text for edit in edits for node, text in edit.new.items()}
    )


class Repairs:
    def __init__(self, search: Search, watch: Watch) -> None:
        self.search, self.script, replica = search, search.script, watch.replica
        watch.run(fresh(tamed(search.failing[0].args)), notes := Notes())
        helpers = [name for name in replica.definitions if name != replica.name]
        self.editors: dict[Any, Editor] = {}  # of each statement
        for found in replica.suspects.values():
            variables = Variables(self.script, found.tree, notes)
            editor = Editor(self.script, variables, helpers)
            self.editors |= dict.fromkeys(variables.statements, editor)
        self.reached = {self.script.statement_of(self.script.nodes[spot]) for spot in notes.latest}
        self.tried: set[Edit] = set()
        self.leads: list[tuple[Progress, Edit]] = []  # simple edits that raised no error
        # With no right result to come near, the few edits that pass more cases are all there is.
        self.most_for_a_lead = 1 if search.is_exact else 2

    def edits(self, statement: Any, rank: int) -> list[Edit]:
        return self.editors[statement].edits(statement, rank)

    def simple(self, suspects: Suspects) -> Iterator[Edit]:
        return (edit for rank in (-1, 0, 1) for each in suspects for edit in self.edits(each, rank))

    def costing(self, suspects: Suspects, most: int) -> Iterator[Edit]:
        """Yield the untried edits up to a cost, the cheapest first."""
        for cost, (statement, extra) in product(range(RANKS[0] - 1, most + 1), suspects.items()):
            # Edits of the higher ranks are many, so suspicion does not bring them forward.
            for rank in (r for r in RANKS if r + max(extra, -(r < 2)) == cost):
                for edit in self.edits(statement, rank):
                    # A change to code that the failing case never ran cannot help.
                    can_help = statement in self.reached or isinstance(edit.node, ast.stmt)
                    if can_help and edit not in self.tried:
                        yield edit

    def first(self, edits: Iterable[Edit], beside: Edit | None = None) -> list[Edit]:
        """Return the first edit that passes every case, after any that was made beside it."""
        for edit in self.search.loaded(edits, beside):
            progress = self.search.progress()
            if progress.passed == len(self.search.cases):
                return [beside, edit] if beside else [edit]
            if not beside:
                self.tried.add(edit)
                if edit.rank <= self.most_for_a_lead and progress > Progress(0, NO_RESULT):
                    self.leads.append((progress, edit))
        return []

    def twins(self, suspects: Suspects) -> list[Edit]:
        """Make one change in all the places that are alike, and return those that needed it."""
        groups = {together(group): group for group in alike(self.simple(suspects), self.script)}
        for edit in self.first(groups):
            group = groups[edit]
            rests = ((each, together([e for e in group if e is not each])) for each in group)
            return [each for each, rest in rests if not self.first([rest])]
        return []

    def pair(self, firsts: Iterable[Edit], suspects: Suspects) -> list[Edit]:
        for first in firsts:
            # A line with one fault is the likeliest place for another.
            own = self.script.statement_of(first.node)
            nearby = [*self.simple({own: 0}), *self.simple(suspects)]
            seconds = (e for e in dict.fromkeys(nearby) if not self.script.overlap(first, e))
            if found := self.first(seconds, beside=first):
                # Nothing but the pair speaks for the second, so it is shown only if it is simple.
                return found if found[1].rank <= 0 else [first]
        return []

    def nearest(self, passing: bool) -> list[Edit]:
        """Return the first edit that came nearest, if it is nearer, or even passes more cases."""
        search = self.search
        least = Progress(search.start.passed + 1, NO_RESULT) if passing else search.start
        leads = [lead for lead in self.leads if lead[0] >= least and search.is_nearer(lead[0])]
        best = (edit for _, edit in sorted(leads, key=lambda lead: lead[0], reverse=True)[:8])
        return list(islice((edit for edit in search.loaded(best) if search.spoils_nothing()), 1))

    def recognised(self) -> list[Edit]:
        """Return the edits after which what is left is a known mistake."""
        search = self.search
        if search.was_recognised or not search.known:
            return []
        edits = (edit for _, edit in self.leads if edit.rank <= 0)
        return [edit for edit in search.loaded(edits) if search.is_recognised()]
