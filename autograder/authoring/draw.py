"""Random inputs: the same for every student in the visible cases, and secret in the hidden ones."""

import math

import numpy as np

LONG = 1000  # rows, above which an array is made of runs


class Draw:
    def __init__(self, name: str, seed: int | None = None) -> None:
        """Draw for one function: its visible cases or, given a course's seed, its hidden ones."""
        self.visible = seed is None
        self.rng = np.random.default_rng([*name.encode(), 0 if seed is None else seed + 1])

    def size(self, low: int, high: int) -> int:
        return int(self.rng.integers(low, high + 1))

    def number(self, low: float, high: float) -> float:
        return round(float(self.rng.uniform(low, high)), 2)

    def numbers(self, *shape: int, reach: float = 1.5) -> np.ndarray:
        """Return numbers of either sign. A few are kept to one decimal, and are never 0."""
        if shape[0] > LONG:
            return self.in_runs(self.numbers(40, *shape[1:], reach=reach), shape[0])
        if math.prod(shape) > 200:  # only 30 different values, which compress well
            return self.signs(*shape) * (self.rng.integers(1, 16, shape) * reach / 15).round(3)
        if math.prod(shape) > 12:
            return self.rng.uniform(-reach, reach, shape)
        return self.signs(*shape) * self.rng.uniform(0.1, reach, shape).round(1)

    def in_runs(self, rows: np.ndarray, m: int) -> np.ndarray:
        """Stretch rows to m by repeating each, so that a case and its result compress well."""
        return rows[np.sort(self.rng.integers(0, len(rows), m))]

    def signs(self, *shape: int) -> np.ndarray:
        return self.rng.choice([-1.0, 1.0], shape)

    def bits(self, *shape: int) -> np.ndarray:
        """Return 0s and 1s, about half of each."""
        if shape[0] > LONG:
            return self.in_runs(self.bits(40, *shape[1:]), shape[0])
        return self.rng.permutation(np.arange(math.prod(shape)) % 2).reshape(shape).astype(float)

    def fractions(self, *shape: int) -> np.ndarray:
        return self.rng.uniform(0.01, 0.99, shape).round(2)
