"""The forward pass and the cost J(Θ)."""

import numpy as np

from solutions.shapes import layer_sizes, require_matrix, require_shape


def sigmoid(z: np.ndarray) -> np.ndarray:
    """Return σ(z) for each entry of z, in an array of the same shape."""
    with np.errstate(over="ignore"):  # e⁻ᶻ may overflow, but then 1/inf = 0 is the answer
        return 1 / (1 + np.exp(-np.asarray(z)))


def one_hot(labels: np.ndarray, num_classes: int) -> np.ndarray:
    """Return the (m, K) targets for m integer labels from 0 to K − 1.

    Row i holds a 1 in column labels[i], and 0 elsewhere. K is num_classes.
    """
    require_shape("labels", labels, (np.size(labels),))
    classes = np.arange(num_classes)
    if not np.isin(labels, classes).all():
        raise ValueError(f"labels must be whole numbers from 0 to {num_classes - 1}")
    return np.equal.outer(labels, classes).astype(float)


def logits(theta: np.ndarray, A: np.ndarray) -> np.ndarray:
    """Return the next layer's weighted sums. Adding column 0 stands in for the bias unit."""
    return A @ theta[:, 1:].T + theta[:, 0]


def forward(thetas: list[np.ndarray], X: np.ndarray) -> list[np.ndarray]:
    """Return every layer's activations, [A1, ..., AL], with A1 equal to X.

    X is (m, n), one example per row. Each matrix in thetas has a row per
    unit it feeds, and its bias weights in column 0. No array in the result
    has a bias column.
    """
    require_matrix("X", X)
    require_shape("X", X, (len(X), layer_sizes(thetas)[0]))
    activations = [X]
    for theta in thetas:
        activations.append(sigmoid(logits(theta, activations[-1])))
    return activations


def penalty(thetas: list[np.ndarray], lam: float, m: int) -> float:
    """Return λ/(2m) times the sum of the squared weights, bias weights left out."""
    squares = sum(np.sum(theta[:, 1:] ** 2) for theta in thetas)
    return float(lam / (2 * m) * squares)


def cost(thetas: list[np.ndarray], X: np.ndarray, Y: np.ndarray, lam: float) -> float:
    """Return J(Θ) for inputs X, (m, n), and targets Y, (m, K).

    The cross-entropy is summed over the K outputs and averaged over the m
    examples, and then the penalty is added.
    """
    # The textbook formula: it fails once an output rounds to 0 or 1. See stable_cost.
    H = forward(thetas, X)[-1]
    require_shape("Y", Y, H.shape)
    log_likelihood = np.sum(Y * np.log(H) + (1 - Y) * np.log(1 - H))
    return float(-log_likelihood / len(X) + penalty(thetas, lam, len(X)))
