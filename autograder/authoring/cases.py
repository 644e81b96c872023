"""How a checks file declares a function's properties and cases."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from autograder.authoring.mistakes import KnownMistakes, Model, Symptom
from autograder.checker.expectations import Expectation
from autograder.checker.suite import UNCHANGED

UNCHANGED_POINTS = 0.25


class Input:
    """One call, and the property or properties that it tests, joined by "+".

    Unless `expect` says otherwise, the result must match the reference's. `tolerance` overrides
    the fields of Close.
    """

    def __init__(
        self, tests: str, *args: Any, expect: Expectation | None = None, **tolerance: Any
    ) -> None:
        self.tests, self.args = tests.split("+"), list(args)
        self.expect, self.tolerance = expect, tolerance


class Corner(Input):
    """A fixed call that catches a shortcut, such as one with all zeros.

    It is never hidden, and a student is shown it only if no other call shows their fault.
    """


Inputs = Iterator[Input]


@dataclass
class Exercise:
    inputs: Callable[[Any], Inputs]  # takes a Draw
    properties: dict[str, tuple[float, str]]
    elementwise: bool
    known: KnownMistakes = field(default_factory=KnownMistakes)

    def mistakes(
        self, *probes: list[Any], symptoms: Sequence[Symptom] = ()
    ) -> Callable[[Model], Model]:
        """Declare the known mistakes. The result decorates their model, if they have one."""
        self.known = KnownMistakes(None, list(probes), list(symptoms))

        def attach(model: Model) -> Model:
            self.known.model = model
            return model

        return attach

    @property
    def points(self) -> dict[str, float]:
        stated = {text: points for points, text in self.properties.values()}
        return stated | {UNCHANGED: UNCHANGED_POINTS}


def exercise(
    *, elementwise: bool = False, **properties: tuple[float, str]
) -> Callable[[Callable[[Any], Inputs]], Exercise]:
    """Declare an exercise's properties, each as key=(points, what the student is told)."""
    return lambda inputs: Exercise(inputs, properties, elementwise)


def scaled(points: dict[str, float], total: float) -> dict[str, float]:
    """Return the properties' points in the same proportions, adding up to this total."""
    scale = total / (sum(points.values()) or 1)
    return {text: worth * scale for text, worth in points.items()}
