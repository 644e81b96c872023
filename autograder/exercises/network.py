"""What our assignments' checks share: random networks, on which different mistakes differ."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from autograder.authoring import RIGHT, WRONG, Draw, Symptom
from solutions.cost import forward

# The first shape is small enough to work by hand. The rest hold square matrices, where a wrong
# transpose raises no error, and sizes of 1, where a squeeze loses an axis.
SHALLOW = [([2, 3, 2], 3), ([3, 3, 3], 3), ([1, 1, 1], 1), ([4, 2, 1], 5), ([3, 5, 4], 1)]
DEEP = [([2, 2], 3), ([2, 3, 2, 2], 3), ([3, 3, 3, 3], 4), ([4, 1, 5, 3, 2], 6)]

# The ends of the ranges that the exercise pages state.
LEAST_LAM, MOST_LAM = 1e-6, 1e3
MOST_UNITS, MOST_MATRICES = 300, 30

# How a report describes the place of an error, in a result that is a list of layers.
NETWORK_WORDING = {
    "first column": "Only column 0, the bias column, is wrong.",
    "other columns": "Column 0, the bias column, is right. The error is in the other columns.",
    "last array": "Only the last array, the output layer's, is wrong.",
    "earlier arrays": "The last array, the output layer's, is right. Only hidden layers are wrong.",
}

# The book's letters for the axes of each argument, in which an error's shapes are explained.
NETWORK_AXES = {
    **{"X": "m n", "Y": "m K", "Z": "m K", "labels": "m", "thetas[-1]": "K _"},
    **{"activations": "m _", "activations[0]": "m n", "activations[-1]": "m K"},
    **{"deltas": "m _", "deltas[-1]": "m K"},
}

Problem = tuple[list[np.ndarray], np.ndarray, np.ndarray]  # thetas, X and Y


class NetworkDraw(Draw):
    def extreme(self, low: int, high: int, hidden: int) -> int:
        """Return a size near the top of its range or, for a hidden case, one just under `hidden`.

        Grading runs the visible cases too, so the hidden ones need not pay for such sizes again.
        """
        return self.size(low, high) if self.visible else self.size(hidden - 2, hidden)

    def many(self) -> int:
        """Return a large number of examples. It is odd, so that batches leave a remainder."""
        return self.extreme(2100, 2199, hidden=25) | 1  # just past a cap of 2,000 or 2,048

    def wide(self) -> int:
        """Return a large number of units or classes, more than a byte can count."""
        return self.extreme(260, MOST_UNITS, hidden=16)

    def lam(self) -> float:
        """Return a λ that is neither 0 nor 1."""
        return self.number(*[(0.01, 0.09), (0.2, 0.8), (1.2, 3.9), (5, 20)][self.size(0, 3)])

    def shallow(self) -> list[tuple[list[int], int]]:
        """Return (sizes, m) for networks with one hidden layer."""
        return [*SHALLOW, ([self.size(5, 8), self.size(9, 12), self.size(3, 4)], self.size(13, 40))]

    def deep(self) -> list[tuple[list[int], int]]:
        """Return (sizes, m) for networks with no hidden layer, or several."""
        return [*DEEP, (self.many_layers(2, 3), self.size(3, 5))]

    def many_layers(self, low: int, high: int) -> list[int]:
        """Return the sizes of a very deep network, with low to high units in each layer."""
        return [self.size(low, high) for _ in range(self.extreme(22, MOST_MATRICES + 1, hidden=8))]

    def large(self) -> list[tuple[list[int], int]]:
        """Return (sizes, m) with many examples, many hidden units, then many inputs and outputs.

        Each is narrow in every other way, because students download the cases.
        """
        wide = self.wide()
        return [([1, 2, 2], self.many()), ([2, wide, 1], 2), ([wide, 1, self.wide()], 2)]

    def long_shapes(self) -> list[tuple[int, ...]]:
        """Return the shapes of a long vector and a wide matrix, for a function of each entry."""
        return [(self.many(),), (2, self.wide())]

    def thetas(self, sizes: list[int], bias: bool = True) -> list[np.ndarray]:
        """Return weights small enough that no unit saturates."""
        thetas = [
            self.numbers(fan_out, fan_in + 1, reach=min(1.5, 3 / math.sqrt(fan_in)))
            for fan_in, fan_out in pairwise(sizes)
        ]
        if not bias:
            for theta in thetas:
                theta[:, 0] = 0
        return thetas

    def problem(self, sizes: list[int], m: int) -> Problem:
        """Return thetas, X and Y."""
        return self.thetas(sizes), self.numbers(m, sizes[0]), self.bits(m, sizes[-1])

    def penalised(self) -> Iterator[tuple[Problem, float]]:
        """Yield problems with one hidden layer, each with a λ, from the whole of its range."""
        for sizes, m in self.shallow():
            yield self.problem(sizes, m), self.lam()
        yield self.problem([2, 2, 1], 5), MOST_LAM
        yield self.rescaled(1000), LEAST_LAM  # only large weights make so small a λ show in J

    def rescaled(self, scale: float) -> Problem:
        """Return a problem with its first weights times scale, and inputs that make up for it."""
        thetas, X, Y = self.problem([3, 2, 2], 3)
        thetas[0][:, 1:] *= scale
        return thetas, X / scale, Y

    def passed_forward(
        self, sizes: list[int], m: int
    ) -> tuple[list[np.ndarray], list[np.ndarray], np.ndarray]:
        """Return thetas, their activations and Y."""
        thetas, X, Y = self.problem(sizes, m)
        return thetas, forward(thetas, X), Y


def corner_problems() -> Iterator[Problem]:
    """Yield problems with the zeros, ones and repeats that random numbers never have."""
    first, last = np.array([[0.5, -1, 0, 0.8], [0, 0.7, 1.2, -0.4]]), np.array([[0.3, 0, -1.1]])
    # Its first column looks like a bias column.
    yield [first, last], np.array([[1, 0, 0.6], [1, 0, -1.3]]), np.ones((2, 1))
    yield [first, last], np.array([[1.0, 1, 1], [0, 0, 0], [1, 1, 1]]), np.zeros((3, 1))
    yield [first, np.zeros_like(last)], np.zeros((2, 3)), np.array([[0.0], [1.0]])


def confident(z: float, y: float, outputs: int = 1) -> Problem:
    """Return a problem of one example, whose output logits are all z and whose targets are y."""
    last = np.tile([float(z), 0.0], (outputs, 1))
    return [np.ones((1, 2)), last], np.ones((1, 1)), np.full((1, outputs), float(y))


def fixed_depth(args_for: Callable[[list[int]], list[Any]]) -> list[Symptom]:
    """args_for(sizes) gives the arguments for a network with those sizes."""
    # All sizes differ, so that an answer which confuses two of them is not right by luck.
    shallow = [(args_for(sizes), RIGHT) for sizes in ([4, 5, 2], [2, 4, 6])]
    return [
        ("fixed-depth", [*shallow, (args_for(sizes), WRONG)]) for sizes in ([2, 4, 5, 2], [4, 2])
    ]
