"""Checking a gradient, and handing the network to an optimiser."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from scipy.optimize import minimize

from solutions.backprop import deltas, gradients
from solutions.cost import forward, logits, penalty
from solutions.shapes import require_shape
from solutions.stable import bce_with_logits


def unroll(thetas: list[np.ndarray]) -> np.ndarray:
    """Return all the weights as one vector: matrix after matrix, each row by row."""
    return np.concatenate([np.ravel(theta) for theta in thetas])


def roll(w: np.ndarray, sizes: list[int]) -> list[np.ndarray]:
    """Return the list of weight matrices that unrolls to the vector w.

    sizes lists the units in each layer, bias units not counted.
    """
    shapes = [(fan_out, fan_in + 1) for fan_in, fan_out in pairwise(sizes)]
    ends = np.cumsum([rows * columns for rows, columns in shapes])
    require_shape("w", w, (int(ends[-1]),))
    pieces = np.split(w, ends[:-1])
    return [piece.reshape(shape) for piece, shape in zip(pieces, shapes, strict=True)]


def numerical_gradient(f: Callable[[np.ndarray], float], w: np.ndarray, eps: float) -> np.ndarray:
    """Return the gradient of f at the vector w, by centred differences of step eps.

    f takes a vector and returns a number. w may hold integers.
    """
    require_shape("w", w, (np.size(w),))
    slopes = np.empty(len(w))
    for index in range(len(w)):
        nudge = np.zeros(len(w))
        nudge[index] = eps
        slopes[index] = (f(w + nudge) - f(w - nudge)) / (2 * eps)
    return slopes


def gradient_error(analytic: np.ndarray, numeric: np.ndarray) -> float:
    """Return ‖analytic − numeric‖ / (‖analytic‖ + ‖numeric‖) for two vectors.

    Two zero vectors give 0. If either holds a NaN or an infinity, the
    result is inf, so that no threshold can pass it.
    """
    require_shape("numeric", numeric, np.shape(analytic))
    if not np.isfinite([analytic, numeric]).all():
        return np.inf
    size = np.linalg.norm(analytic) + np.linalg.norm(numeric)
    return float(np.linalg.norm(analytic - numeric) / size) if size else 0.0


def initial_weights(sizes: list[int], seed: int) -> list[np.ndarray]:
    """Return random weight matrices for a network with these layer sizes.

    Every entry, bias weights too, is drawn independently and uniformly from
    [−r, r], where r = √(6 / (units in + units out)) for its matrix, bias
    units not counted. The same seed gives the same weights.
    """
    generator = np.random.default_rng(seed)
    return [
        np.sqrt(6 / (fan_in + fan_out)) * generator.uniform(-1, 1, (fan_out, fan_in + 1))
        for fan_in, fan_out in pairwise(sizes)
    ]


def cost_and_gradients(
    thetas: list[np.ndarray], X: np.ndarray, Y: np.ndarray, lam: float
) -> tuple[float, list[np.ndarray]]:
    """Return J(Θ) and ∂J/∂Θ from one forward pass and one backward pass."""
    activations = forward(thetas, X)
    Z = logits(thetas[-1], activations[-2])
    value = bce_with_logits(Z, Y).sum() / len(X) + penalty(thetas, lam, len(X))
    return float(value), gradients(thetas, activations, deltas(thetas, activations, Y), lam)


def objective(
    w: np.ndarray, sizes: list[int], X: np.ndarray, Y: np.ndarray, lam: float
) -> tuple[float, np.ndarray]:
    """Return the pair (J, gradient) at the unrolled weights w.

    The gradient is a vector, in the same order as w.
    """
    value, slopes = cost_and_gradients(roll(w, sizes), X, Y, lam)
    return value, unroll(slopes)


def train(
    sizes: list[int], X: np.ndarray, Y: np.ndarray, lam: float, seed: int
) -> list[np.ndarray]:
    """Return weight matrices that minimise J on (X, Y), found by L-BFGS.

    Start from random weights made from the seed, and allow 100 iterations.
    """
    start = unroll(initial_weights(sizes, seed))
    data, budget = (sizes, X, Y, lam), {"maxiter": 100}
    best = minimize(objective, start, args=data, jac=True, method="L-BFGS-B", options=budget)
    return roll(best.x, sizes)
