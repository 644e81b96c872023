"""What students receive with `training`: a network, test functions, and ways to judge weights."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from autograder.checker.calls import Outcome
from autograder.checker.codec import record
from autograder.checker.expectations import Call, Close, wrong_form
from autograder.checker.values import conform, entries, show


def two_layers(thetas: list[np.ndarray], X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the hidden activations and the output logits."""
    if len(thetas) != 2:
        raise ValueError(f"the given network has two weight matrices, not {len(thetas)}")
    first, second = (np.asarray(theta) for theta in thetas)
    logits = np.maximum(X @ first[:, 1:].T + first[:, 0], -700)  # so that exp cannot overflow
    hidden = 1 / (1 + np.exp(-logits))
    return hidden, hidden @ second[:, 1:].T + second[:, 0]


def predict(thetas: list[np.ndarray], X: np.ndarray) -> np.ndarray:
    """Return the likeliest class of each row of X, for a network with one hidden layer."""
    return two_layers(thetas, X)[1].argmax(axis=1)


def cost_and_gradients(
    thetas: list[np.ndarray], X: np.ndarray, Y: np.ndarray, lam: float
) -> tuple[float, list[np.ndarray]]:
    """Return J and its gradient, shaped like thetas, for a network with one hidden layer."""
    hidden, Z = two_layers(thetas, X)
    W1, W2 = (np.asarray(theta)[:, 1:] for theta in thetas)
    softplus = np.maximum(Z, 0) + np.log1p(np.exp(-abs(Z)))  # faster than np.logaddexp
    total = np.sum(softplus - Y * Z) + lam / 2 * (np.vdot(W1, W1) + np.vdot(W2, W2))
    d3 = np.exp(Z - softplus) - Y
    d2 = d3 @ W2 * (hidden - hidden**2)
    D1 = np.column_stack([d2.sum(0), d2.T @ X + lam * W1])
    D2 = np.column_stack([d3.sum(0), d3.T @ hidden + lam * W2])
    return float(total / len(X)), [D1 / len(X), D2 / len(X)]


def suspect_gradients(
    thetas: list[np.ndarray], X: np.ndarray, Y: np.ndarray, lam: float
) -> dict[str, list[np.ndarray]]:
    """Return three programs' claims for the gradient of J. Try to convict them before reading."""
    claims = {name: cost_and_gradients(thetas, X, Y, lam)[1] for name in "ABC"}
    claims["A"][1][-1, -1] = np.nan
    claims["C"][0][:, 0] += lam / len(X) * np.asarray(thetas[0])[:, 0]
    return claims


@record
@dataclass
class Ripples:
    """A function of a vector whose coordinates interact, and which no polynomial matches."""

    directions: np.ndarray

    def __call__(self, w: np.ndarray) -> float:
        return float(np.sin(self.directions @ np.ravel(w)).sum())

    def __str__(self) -> str:
        rows = show(self.directions) if self.directions.size > 48 else self.directions.tolist()
        return f"lambda w: np.sin({rows} @ w).sum()"


@record
@dataclass
class Tally:
    """Returns how often it has been called, which shows whether a caller uses its values."""

    count: int = 0

    def __call__(self, w: np.ndarray) -> float:
        self.count += 1
        return float(self.count)


class AboutWeights:
    """Expects a list of weight matrices for the layer sizes that are the first argument."""

    def flaw(self, outcome: Outcome, args: list[Any], call: Call) -> str:
        if outcome.error:
            return outcome.error
        form = [np.empty((fan_out, fan_in + 1)) for fan_in, fan_out in pairwise(args[0])]
        thetas = conform(outcome.value, form)
        if thetas is None:
            return wrong_form(outcome.value, form)
        if not np.isfinite(entries(thetas)).all():
            return "Some of its weights are NaN or infinite."
        with np.errstate(all="ignore"):
            return self.flaw_in([theta.astype(float) for theta in thetas], args, call)

    def flaw_in(self, thetas: list[np.ndarray], args: list[Any], call: Call) -> str:
        raise NotImplementedError


# A right answer fails each statistical test by chance about once in e²¹, or a billion, times.
SURENESS = 21
ROUNDED_R = 3e-4  # enough for √6 written as 2.45 or 2.449


def uneven(values: np.ndarray) -> bool:
    """Test for an even spread over [−1, 1], by the Dvoretzky–Kiefer–Wolfowitz bound."""
    gap = abs(np.sort(values) - np.linspace(-1, 1, values.size)).max() / 2
    return bool(gap > np.sqrt(SURENESS / (2 * values.size)) + 1 / values.size)


@record
@dataclass
class Uniform(AboutWeights):
    """Independent draws from each matrix's own range. Needs 5,000 weights or more to judge."""

    limits: list[float]

    def flaw_in(self, thetas: list[np.ndarray], args: list[Any], call: Call) -> str:
        scaled = [theta / limit for theta, limit in zip(thetas, self.limits, strict=True)]
        if np.mean(np.diff(np.sort(entries([theta[:, 1:] for theta in scaled]))) < 1e-13) > 0.01:
            return (
                "Many weights are the same fraction of their r, so they are not independent "
                "draws. Are they copied, rounded, or drawn from a generator that is seeded again?"
            )
        for l, (theta, limit) in enumerate(zip(scaled, self.limits, strict=True)):
            reach = abs(theta).max()
            # A uniform sample of n numbers all but surely comes within SURENESS/n of its limit.
            if not 1 - ROUNDED_R - SURENESS / theta.size <= reach <= 1 + ROUNDED_R:
                return (
                    f"The largest weight of thetas[{l}] has size {reach * limit:.4g}, "
                    f"but r for that matrix is {limit:.4g}."
                )
        if any(uneven(theta[:, 1:].ravel()) for theta in scaled):
            return "Its weights are not spread evenly from −r to r."
        if uneven(entries([theta[:, 0] for theta in scaled])):
            return "Its bias weights, in column 0, are not spread from −r to r as the others are."
        return ""


@record
@dataclass
class Bell(AboutWeights):
    """The first matrix has the kurtosis of a normal distribution, 3. An even spread has 1.8."""

    def flaw_in(self, thetas: list[np.ndarray], args: list[Any], call: Call) -> str:
        squares = (thetas[0] - thetas[0].mean()) ** 2
        return "" if 2.6 < np.mean(squares**2) / squares.mean() ** 2 < 3.4 else "another shape"


@record
@dataclass
class Seeded(AboutWeights):
    """The last argument is a seed, and it alone decides the result."""

    def flaw_in(self, thetas: list[np.ndarray], args: list[Any], call: Call) -> str:
        same = Close(thetas, rtol=0, atol=0)
        if same.flaw(call(args), args, call):
            return "A second call with the same seed gave other weights."
        other = call([*args[:-1], args[-1] + 1])
        if other.error or not same.flaw(other, args, call):
            return "A call with another seed did not give other weights."
        return ""


@record
@dataclass
class Reseeded(AboutWeights):
    """The last argument is a seed, and this other one gives plainly different weights."""

    seed: int

    def flaw_in(self, thetas: list[np.ndarray], args: list[Any], call: Call) -> str:
        other = call([*args[:-1], self.seed])
        if other.error:
            return f"With the seed {self.seed}, it failed: {other.error}"
        if not Close(thetas, rtol=0, atol=1e-3).flaw(other, args, call):
            return f"The seeds {args[-1]} and {self.seed} gave the same weights."
        return ""


@record
@dataclass
class Classifies(AboutWeights):
    X: np.ndarray
    labels: np.ndarray
    accuracy: float

    def flaw_in(self, thetas: list[np.ndarray], args: list[Any], call: Call) -> str:
        reached = np.mean(predict(thetas, self.X) == self.labels)
        if reached >= self.accuracy:
            return ""
        return f"It reads {reached:.1%} of the held-out digits, where {self.accuracy:.0%} is asked."


@record
@dataclass
class Minimises(AboutWeights):
    """The arguments go on with X, Y and lam, and the weights bring J down to the ceiling."""

    ceiling: float

    def flaw_in(self, thetas: list[np.ndarray], args: list[Any], call: Call) -> str:
        reached = cost_and_gradients(thetas, *args[1:4])[0]
        if reached <= self.ceiling:
            return ""
        return f"Its weights give J = {reached:.4g}, where at most {self.ceiling:.4g} is asked."
