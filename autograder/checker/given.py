"""What the training exercises take as given: a one-hidden-layer network and a test function."""

from dataclasses import dataclass

import numpy as np

from autograder.checker.codec import record
from autograder.checker.values import show


def two_layers(thetas: list[np.ndarray], X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the hidden activations and the output logits."""
    if len(thetas) != 2:
        raise ValueError(f"the given network has two weight matrices, not {len(thetas)}")
    first, second = (np.asarray(theta) for theta in thetas)
    hidden = (1 + np.tanh((X @ first[:, 1:].T + first[:, 0]) / 2)) / 2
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
