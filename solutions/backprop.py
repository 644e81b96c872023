"""Backpropagation for a whole batch, at any depth."""

import numpy as np

from solutions.shapes import layer_sizes, require_layers, require_shape


def sigmoid_gradient(z: np.ndarray) -> np.ndarray:
    """Return the slope σ′(z) for each logit in z, in an array of the same shape."""
    # The slope is the same at z and −z, so take the side where exp cannot overflow.
    decay = np.exp(-np.abs(z))
    return decay / (1 + decay) ** 2


def deltas(
    thetas: list[np.ndarray], activations: list[np.ndarray], Y: np.ndarray
) -> list[np.ndarray]:
    """Return the deltas of layers 2 to L, in that order, without the factor 1/m.

    activations is [A1, ..., AL], with no bias columns, and Y is (m, K). Each
    delta has the shape of its layer's activations: one row per example.
    """
    require_layers("activations", activations, len(activations[0]), layer_sizes(thetas))
    require_shape("Y", Y, activations[-1].shape)
    found = [activations[-1] - Y]
    for l in reversed(range(1, len(thetas))):
        slope = activations[l] * (1 - activations[l])
        found.insert(0, (found[0] @ thetas[l][:, 1:]) * slope)
    return found


def gradients(
    thetas: list[np.ndarray], activations: list[np.ndarray], deltas: list[np.ndarray], lam: float
) -> list[np.ndarray]:
    """Return ∂J/∂Θ for each matrix in thetas, shaped like it, penalty included.

    activations is [A1, ..., AL], with no bias columns. deltas holds the
    deltas of layers 2 to L, without the factor 1/m.
    """
    m, sizes = len(activations[0]), layer_sizes(thetas)
    require_layers("activations", activations, m, sizes)
    require_layers("deltas", deltas, m, sizes[1:])
    found = []
    for theta, A, delta in zip(thetas, activations[:-1], deltas, strict=True):
        for_biases = delta.sum(axis=0)  # the bias unit is 1 on every example
        for_weights = delta.T @ A + lam * theta[:, 1:]
        found.append(np.column_stack([for_biases, for_weights]) / m)
    return found
