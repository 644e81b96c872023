"""Decides which line is at fault: the one that a small edit mends, or else by other evidence."""

import ast
from collections.abc import Callable
from typing import Any

from autograder.checker.calls import fresh
from autograder.checker.flow import Flow, kept_by
from autograder.checker.likeness import Likeness, RightValues
from autograder.checker.repairs import Repairs, Suspects
from autograder.checker.script import Edit, Script, expressions_in
from autograder.checker.search import Search
from autograder.checker.suite import Case, Suite
from autograder.checker.watch import Notes, Watch

# What speaks for and against a statement, where no edit mends the answer. Each vote doubles its
# odds of being the one at fault. The numbers are a logistic fit to the learners' answers, rounded.
VOTES = {
    "raises the error": 3.5,
    "gives the first strange value": 4,
    "is the first that right values mend": 2.5,
    "ignores a value that is at hand": 5,
    "has the edit that came nearest": 1.5,
    "has an edit that passes more cases": 3.5,
    "has an edit that leaves a known mistake": 1.5,
    "gives a value related to a right one": 1.5,
    "is long, and so shows the faults of the many values that it reads": -2.5,
    "does not run": -5,
}
LONG = 14  # expressions
LIKELY, SURE = 0.55, 0.9  # the least chance that is blamed, and one that ends the search


class Blame:
    def __init__(self, suite: Suite, watch: Watch, failing: list[Case], raised: Any) -> None:
        self.replica, self.raised = watch.replica, raised
        self.script = script = Script(self.replica)
        self.search = Search(suite, self.replica, script, failing)
        self.worked = self.search.worked
        self.repairs, notes = Repairs(self.search, watch), Notes()
        if self.worked:
            watch.run(fresh(self.worked.case.args), notes)
        self.flow = Flow(script, notes, RightValues(self.worked))
        self.strange = list(dict.fromkeys(event.statement for event in self.flow.strange))
        self.raising = [script.statement_of(raised)] if raised else []
        self.suspects = self.in_order_of_suspicion()
        self.mended: list[Edit] = []  # by right values
        self.nearest: list[Edit] = []
        self.mending: list[Edit] = []  # it passes more cases, but not all
        self.recognised: list[Edit] = []

    def is_vouched_for(self, statement: Any) -> bool:
        return self.flow.is_sound(statement) and self.flow.likeness(statement) == Likeness.RIGHT

    def in_order_of_suspicion(self) -> Suspects:
        """An edit may only make up for a fault elsewhere, so the values say which to try first."""
        wholly = [e.statement for e in self.flow.strange if e.likeness == Likeness.STRANGE]
        first = [*wholly, *self.strange][:1]
        later = self.strange[self.strange.index(first[0]) + 1 :] if first else []

        def order(statement: Any) -> tuple[Any, ...]:
            is_helpers = self.script.function[statement] != self.replica.name
            is_first = statement in first + self.raising
            return is_first, not self.flow.is_sound(statement), is_helpers, statement.lineno

        statements = sorted(self.repairs.editors, key=order, reverse=True)
        return {s: (s in later or self.is_vouched_for(s)) - (s in first) for s in statements}

    def stage(self, share: float, find: Callable[..., list[Edit]], *args: Any) -> list[Edit]:
        """Look for edits until this share of the whole budget has gone."""
        with self.replica.meter.until(share):
            return find(*args)
        return []

    def simplest_repair(self) -> list[Edit]:
        edits = self.repairs.costing(self.suspects, 1)
        return self.traced_back(self.stage(0.4, self.repairs.first, edits))

    def moved_statement(self) -> list[Edit]:
        moves = (edit for edit in self.repairs.simple(self.suspects) if edit.kind == "position")
        return self.stage(0.4, self.repairs.first, moves)

    def found(self) -> list[Edit]:
        """Return what is to be marked, going by the strongest evidence that the budget allows."""
        repairs, suspects = self.repairs, self.suspects
        if self.search.start.passed == len(self.search.cases):
            return []  # the fault lies in something that the replica does not share
        if found := self.simplest_repair():
            return found
        self.find_nearest(0.42)
        if found := self.stage(0.5, repairs.pair, self.mending, suspects):
            return found
        self.mended = self.stage(0.6, self.first_mended_by_values)
        if sure := self.weighed(SURE):
            near = self.flow.neighbours(*self.statements_of(sure))
            edits = repairs.costing({s: extra for s, extra in suspects.items() if s in near}, 2)
            return self.stage(0.75, repairs.first, edits) or sure
        if found := (
            self.stage(0.7, repairs.pair, [] if self.mending else self.nearest, suspects)
            or self.traced_back(self.stage(0.73, repairs.twins, suspects))
            or self.traced_back(self.stage(0.85, repairs.first, repairs.costing(suspects, 2)))
        ):
            return found
        self.find_nearest(0.87)
        self.recognised = self.stage(0.9, repairs.recognised)
        return (
            self.stage(0.97, repairs.pair, self.recognised[:1], suspects)
            or self.weighed(LIKELY)
            or self.stage(1.0, repairs.first, repairs.costing(suspects, 3))
        )

    def find_nearest(self, share: float) -> None:
        self.mending = self.stage(share, self.repairs.nearest, True)
        self.nearest = self.mending or self.stage(share, self.repairs.nearest, False)

    def traced_back(self, edits: list[Edit]) -> list[Edit]:
        """If a variable is best left out wherever it is used, the fault is in what it was given."""
        if not edits or any(edit.kind != "variable" for edit in edits):
            return edits
        editor = self.repairs.editors[self.statements_of(edits)[0]]
        source = editor.variables.only_source([edit.node for edit in edits])
        is_at_fault = source and self.flow.likeness(source) != Likeness.RIGHT
        return [Edit(0, "value", source.value, {})] if is_at_fault else edits

    def first_mended_by_values(self) -> list[Edit]:
        """Find the first statement in whose place right values put the result right."""
        flow, search = self.flow, self.search
        if not self.worked or not flow.right.has_arrays or not flow.is_whole:
            return []
        for statement in dict.fromkeys([*(e.statement for e in flow.events), *flow.unfinished]):
            if flow.is_blank(statement):  # the right result could stand there, and tell nothing
                continue
            kept, code = kept_by(statement), None
            edit = Edit(0, "value", kept, {kept: "_next_()"})
            for run in flow.right.substitutes(flow.values[statement], search.has_right_form):
                code = code or self.script.compiled([], edit)
                search.loads(code, _next_=(v if v.ndim else v.item() for v in run).__next__)
                if search.score(self.worked.case) == 1:
                    maker = flow.maker_of(statement)
                    return [edit if maker is statement else Edit(0, "value", maker, {})]
        return []

    def evidence(self) -> dict[str, list[Any]]:
        """Return the statements of which each of the VOTES is true."""
        flow, statements = self.flow, list(self.suspects)
        answer = self.repairs.editors[self.replica.definitions[self.replica.name].tree]
        has_no_lead = not self.worked and not self.raised
        return {
            "raises the error": self.raising,
            "gives the first strange value": self.strange[:1],
            "is the first that right values mend": self.statements_of(self.mended),
            "ignores a value that is at hand": answer.variables.ignoring() * has_no_lead,
            "has the edit that came nearest": self.statements_of(self.nearest),
            "gives a value related to a right one": [
                s for s in statements if flow.likeness(s) == Likeness.RELATED
            ],
            "has an edit that leaves a known mistake": self.statements_of(self.recognised),
            "has an edit that passes more cases": self.statements_of(self.mending),
            "is long, and so shows the faults of the many values that it reads": [
                s for s in statements if len([*expressions_in(s)]) > LONG
            ],
            "does not run": [s for s in statements if s not in self.repairs.reached],
        }

    def weighed(self, least_chance: float) -> list[Edit]:
        """Mark the statement with the most evidence against it, if it has enough."""
        evidence = self.evidence()
        odds = {s: 2 ** sum(VOTES[e] for e in VOTES if s in evidence[e]) for s in self.suspects}
        blamed = max(odds, key=odds.__getitem__)
        if odds[blamed] < least_chance * sum(odds.values()):
            return []
        strange = [(e.statement if e.is_total else kept_by(e.statement)) for e in self.flow.strange]
        marks = {
            "raises": [self.raised] if self.raised else [],
            "first wrong": strange[:1],
            "replaced": [edit.node for edit in self.mended if isinstance(edit.node, ast.expr)],
            "built": [edit.node for edit in self.mended],
            "ignored": evidence["ignores a value that is at hand"],
            "nearer": [edit.node for edit in [*self.nearest, *self.recognised]],
        }
        edits = (Edit(0, kind, node, {}) for kind, nodes in marks.items() for node in nodes)
        return [edit for edit in edits if self.script.statement_of(edit.node) is blamed][:1]

    def statements_of(self, edits: list[Edit]) -> list[Any]:
        return [self.script.statement_of(edit.node) for edit in edits]

    def last_right(self, wrong: Edit) -> str:
        """Name a right value that the first wrong one was made from."""
        for source in self.flow.strange[0].inputs if wrong.kind == "first wrong" else ():
            match source.statement:
                case ast.Assign([ast.Name(name)]) if source.likeness == Likeness.RIGHT:
                    return f"`{name}` on line {source.statement.lineno} is right."
        return ""
