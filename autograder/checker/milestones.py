"""Compares a student's intermediate values with the right answer's, on one small case.

A value that the right answer never has may only be on another route. So a line is blamed only if
what it reads is right, and a right value in place of its own puts the result right.
"""

import ast
import builtins
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.checker.calls import Outcome, fresh
from autograder.checker.edits import is_idle
from autograder.checker.suite import Worked
from autograder.checker.values import arrays_in, entries, plain
from autograder.checker.watch import Notes, Spot, Watch, spot_of


@dataclass
class Step:
    """An expression whose value a statement keeps."""

    function: str
    statement: Any
    value: ast.expr

    @property
    def spot(self) -> Spot:
        return spot_of(self.function, self.value)


def steps_in(function: str, tree: ast.AST) -> list[Step]:
    found = []
    for node in ast.walk(tree):
        match node:
            case ast.Expr(ast.Call(ast.Attribute(), [*_, value])) if not is_idle(node):
                found.append(Step(function, node, value))
            case ast.Assign(value=value) | ast.AugAssign(value=value) | ast.Return(value) if value:
                found.append(Step(function, node, value))
    return found


def agree(got: np.ndarray, want: np.ndarray) -> bool:
    return got.shape == want.shape and bool((abs(got - want) <= 1e-6 * abs(want) + 1e-12).all())


class Milestones:
    def __init__(self, worked: Worked, watch: Watch) -> None:
        self.worked, self.watch, self.notes = worked, watch, Notes()
        self.fails = not self.passes(self.notes)
        given = [plain(arg) for arg in worked.case.args]
        arrays = arrays_in([given, worked.values])
        self.right = [form.squeeze() for array in arrays for form in (array, array.T)]
        self.numbers = np.append(entries(arrays), [0, 1])
        self.counts = {len(array) for array in arrays_in(given[1:] or given) if array.ndim == 2}
        suspects = watch.replica.suspects.items()
        steps = {s.spot: s for name, found in suspects for s in steps_in(name, found.tree)}
        self.steps = [steps[spot] for spot in self.notes.values if spot in steps]  # as they ran

    def passes(self, notes: Notes) -> bool:
        case = self.worked.case
        result = self.watch.run(fresh(case.args), notes)
        return not case.expectation.flaw(Outcome(plain(result)), case.args, self.watch.replica)

    def fractions(self, spot: Spot) -> list[np.ndarray]:
        """Return an expression's values, less any whole numbers, which too much can give."""
        arrays = arrays_in([plain(value) for value in self.notes.values.get(spot, [])])
        return [array.squeeze() for array in arrays if (array % 1 != 0).any()]

    def right_turns(self, step: Step) -> list[bool]:
        return [any(agree(v, r) for r in self.right) for v in self.fractions(step.spot)]

    def is_right(self, step: Step) -> bool:
        return bool(turns := self.right_turns(step)) and all(turns)

    def is_input(self, node: ast.AST) -> bool:
        """Say whether a node is a variable, or a call of a helper, which may hold the fault."""
        match node:
            case ast.Call(ast.Name(name)):
                return name not in self.watch.replica.earlier and not hasattr(builtins, name)
        return isinstance(node, ast.Name)

    def reads_right(self, function: str, node: ast.AST, turns: int) -> bool:
        """Say whether an expression's variables held right numbers, in any layout, at first."""
        names = (part for part in ast.walk(node) if self.is_input(part))
        read = (v for name in names for v in self.fractions(spot_of(function, name))[:turns])
        return all(
            np.isclose(value[..., None], self.numbers, 1e-6, 1e-12).any(axis=-1).all()
            for value in read
            if value.size < 1000
        )

    def replacements(self, step: Step) -> Iterator[Iterable[Any]]:
        """Yield the runs of right values that could take the place of a step's own."""
        own = self.notes.values[step.spot]
        # Sums become means, and signs are changed, earlier on one route than on another.
        scales = [1] if self.is_right(step) else [1, -1, *(1 / n for n in self.counts)]
        for run in self.worked.values:
            flat, shape = entries(run), getattr(own[0], "shape", ())
            if run[0].size < math.prod(shape) and not isinstance(step.statement, ast.Return):
                continue  # a sum that is missing could as well be taken later
            if len(run) >= len(own):
                yield run
                if run[0].shape == shape or not shape:
                    yield from ([scale * value for value in run] for scale in scales[1:])
            elif flat.size == len(own) * math.prod(shape):  # a loop over rows, or over entries
                yield from (scale * flat.reshape(len(own), *shape) for scale in scales)

    def can_mend(self, step: Step) -> bool:
        for run in self.replacements(step):
            notes = Notes()
            notes.forced[step.spot] = (v if v.ndim else v.item() for v in run)
            if self.passes(notes):
                return True
        return False

    def turns_to_go_wrong(self, step: Step) -> int:
        """A step in a loop may be right at first, and go wrong by what a later one feeds it."""
        turns = self.right_turns(step)
        return 1 if all(turns) else min(turns.index(False) + 1, len(self.notes.times[step.spot]))

    def first_wrong(self) -> tuple[Step | None, Step | None]:
        """Return the last step that is known to be right, and the first that is surely wrong."""
        steps = [s for s in self.steps if self.fractions(s.spot)] if self.fails else []
        times = {s.spot: self.notes.times[s.spot][self.turns_to_go_wrong(s) - 1] for s in steps}
        wrong = next(filter(self.can_mend, sorted(steps, key=lambda s: times[s.spot])), None)
        # If a right value can be mended, a step is missing after it, and there is no telling where.
        if not wrong or self.is_right(wrong) or len(self.steps) == 1:
            return None, None
        if not self.reads_right(wrong.function, wrong.value, self.turns_to_go_wrong(wrong)):
            return None, None
        before = (s for s in reversed(steps[: steps.index(wrong)]) if s.function == wrong.function)
        named = (s for s in before if isinstance(s.statement, ast.Assign))
        return next((s for s in named if self.right_turns(s)[0]), None), wrong
