"""The checks of `backprop`: each function's cases, then its known mistakes, and last the rubric."""

from typing import Any

import numpy as np

from autograder.authoring import Corner, Input, Inputs, Pick, exercise, scalar_only
from autograder.checker.expectations import Close, Raises
from autograder.exercises.cost import ANY_DEPTH, LARGE, LOGITS, SHALLOW, ordinary_logits
from autograder.exercises.network import (
    MOST_LAM,
    NETWORK_AXES,
    NETWORK_WORDING,
    NetworkDraw,
    Problem,
    confident,
    corner_problems,
    fixed_depth,
)
from solutions import backprop as solution
from solutions.cost import forward, sigmoid

DRAW, WORDING, AXES = NetworkDraw, NETWORK_WORDING, NETWORK_AXES


sigmoid_gradient = exercise(
    elementwise=True, vector=(0.75, "Right for a vector"), matrix=(1, "Right for a matrix")
)(ordinary_logits)


draw = NetworkDraw("backprop probes")
SQUARE = np.array([[0.5, -1.0], [2.0, 1.5]])
# With np.matrix, * is a matrix product, and it raises for any shape but a square.
STARRED = Close(sigmoid(SQUARE) @ sigmoid(-SQUARE))


@sigmoid_gradient.mistakes(
    LOGITS, symptoms=[scalar_only(LOGITS), ("matmul-for-elementwise", [([SQUARE], STARRED)])]
)
def sigmoid_gradient_mistakes(pick: Pick, z: np.ndarray) -> np.ndarray:
    activations = {
        "sigmoid-applied-twice": sigmoid(sigmoid(z)),
        "derivative-expects-activation": z,
        "sigmoid-missing-parens": 1 + np.exp(-z),
    }
    a = pick(sigmoid(z), activations)
    slopes = {
        "matmul-for-elementwise": a @ (1 - a),
        "derivative-sign": a * (a - 1),
        "derivative-unsquared": np.exp(-z) * a,
    }
    return pick(a * (1 - a), slopes)


@exercise(
    output=(0.5, "Right with no hidden layer"),
    shallow=(2, SHALLOW),
    deep=(1, "Right with several hidden layers"),
    large=(0.25, LARGE),
)
def deltas(draw: NetworkDraw) -> Inputs:
    yield Input("output", *draw.passed_forward([3, 2], 3))
    for sizes, m in draw.shallow():
        yield Input("shallow", *draw.passed_forward(sizes, m))
    for sizes, m in draw.shallow()[1:3]:
        yield Input("output", *draw.passed_forward(sizes[1:], m))
    # Large inputs, which bring hidden activations close to 0 and to 1.
    thetas = draw.thetas([2, 4, 3])
    yield Input("shallow", thetas, forward(thetas, draw.numbers(8, 2, reach=8)), draw.bits(8, 3))
    for sizes, m in draw.deep()[1:]:
        yield Input("deep", *draw.passed_forward(sizes, m))
    for sizes, m in draw.large():
        yield Input("large", *draw.passed_forward(sizes, m))
    # Twin hidden units let large weights cancel, so that only the deltas are large.
    cancelling = [np.full((2, 2), 0.1), np.array([[0.5, 9000, -9000]])]
    twins = cancelling, np.ones((1, 1)), np.zeros((1, 1))
    for thetas, X, Y in [*corner_problems(), confident(-20, 0), twins]:
        yield Corner("shallow", thetas, forward(thetas, X), Y)


@deltas.mistakes(
    [*draw.passed_forward([2, 3, 2], 4)],
    [*draw.passed_forward([3, 3, 3], 3)],
    symptoms=fixed_depth(lambda sizes: [*draw.passed_forward(sizes, 3)]),
)
def deltas_mistakes(
    pick: Pick, thetas: list[np.ndarray], activations: list[np.ndarray], Y: np.ndarray
) -> Any:
    A1, A2, A3 = activations
    error = pick(A3 - Y, {"delta-sign": Y - A3}) / pick(1, {"delta-divided-by-m": len(Y)})
    wrong_loss = {
        "output-delta-wrong-loss": error * A3 * (1 - A3),
        "output-delta-wrong-loss:twice": error * solution.sigmoid_gradient(A3),
    }
    last = pick(error, wrong_loss)
    W = thetas[1][pick(np.s_[:, 1:], {"wrong-column-dropped": np.s_[:, :-1]})]
    slopes = {
        "sigmoid-applied-twice": solution.sigmoid_gradient(A2),
        "derivative-missing": 1,
        "derivative-wrong-layer": A3 * (1 - A3),
        "derivative-wrong-layer:previous": A1 * (1 - A1),
        "derivative-wrong-layer:inside": None,
    }
    slope = pick(A2 * (1 - A2), slopes)
    hidden = (last * A3 * (1 - A3)) @ W if slope is None else last @ W * slope
    if pick(False, {"matmul-for-elementwise": True}):
        hidden = last @ W @ (A2 * (1 - A2))
    if pick(False, {"matmul-for-elementwise:both": True}):
        hidden = last @ W @ A2 @ (1 - A2)
    with_bias = last @ thetas[1] * np.c_[np.zeros(len(Y)), A2 * (1 - A2)]
    forms = {
        "layer-order": [last, hidden],
        "examples-in-columns": [hidden.T, last.T],
        "bias-column-returned": [with_bias, last],
        "wrong-column-dropped:late": [with_bias[:, :-1], last],
    }
    return pick([hidden, last], forms)


@exercise(
    single=(0.25, "Right for one example, with λ = 0"),
    batch=(1.5, "Right for a batch"),
    penalty=(1, "Right when λ > 0"),
    deep=(0.75, ANY_DEPTH),
    large=(0.25, LARGE),
)
def gradients(draw: NetworkDraw) -> Inputs:
    def call(tests: str, problem: Problem, lam: float, kind: type[Input] = Input) -> Input:
        thetas, X, Y = problem
        activations = forward(thetas, X)
        return kind(tests, thetas, activations, solution.deltas(thetas, activations, Y), lam)

    # Every property but the first has batches of its own, so one example alone earns no other.
    for sizes, _ in draw.shallow()[:3]:
        yield call("single", draw.problem(sizes, 1), 0.0)
    for sizes, m in draw.shallow():
        yield call("batch", draw.problem(sizes, max(m, 2)), 0.0)
    for problem, lam in draw.penalised():
        yield call("penalty", problem, lam)
    for sizes, m in draw.deep():
        yield call("deep", draw.problem(sizes, m), 0.0)
    for sizes, m in draw.deep()[::2]:
        yield call("penalty+deep", draw.problem(sizes, m), draw.lam())
    tall, wide_inside, wide_outside = (draw.problem(sizes, m) for sizes, m in draw.large())
    for problem in (tall, wide_outside):
        yield call("large", problem, 0.0)
    for problem in (tall, wide_inside):
        yield call("penalty+large", problem, draw.lam())
    for problem in corner_problems():
        yield call("batch", problem, 0.0, Corner)
        yield call("penalty", problem, 1.0, Corner)
    thetas, X, Y = problem
    yield call("penalty", ([thetas[0] * [1, 2000, 2000, 2000], thetas[1]], X, Y), MOST_LAM, Corner)


def gradient_probe(sizes: list[int], m: int = 3, lam: float = 1.5) -> list[Any]:
    thetas, activations, Y = draw.passed_forward(sizes, m)
    return [thetas, activations, solution.deltas(thetas, activations, Y), lam]


@gradients.mistakes(
    gradient_probe([1, 2, 1]),
    gradient_probe([2, 2, 2], 5, 0.7),
    symptoms=[
        *fixed_depth(lambda sizes: gradient_probe(sizes, 7)),  # m is not the depth
        # NumPy's message when the penalty meets a gradient that has no bias column.
        ("bias-misplaced", [(gradient_probe([5, 8, 2]), Raises(r"\(8,4\) \(8,5\)|\(2,7\) \(2,8"))]),
    ],
)
def gradients_mistakes(
    pick: Pick,
    thetas: list[np.ndarray],
    activations: list[np.ndarray],
    deltas: list[np.ndarray],
    lam: float,
) -> list[np.ndarray]:
    found, m = [], len(activations[0])
    for theta, A, delta in zip(thetas, activations, deltas, strict=False):
        ones = np.ones(m)
        inputs = {"bias-misplaced": np.c_[A, ones], "bias-misplaced:absent": np.c_[0 * ones, A]}
        rows = pick(np.s_[:], {"not-accumulated": np.s_[-1:]})
        Delta = delta[rows].T @ pick(np.c_[ones, A], inputs)[rows]
        parts = {
            "bias-regularised": np.s_[:, :],
            "wrong-column-dropped": np.s_[:, :-1],
            "row-for-column": np.s_[1:, :],
        }
        scales = {
            "penalty-scale": lam,
            "penalty-scale:half": lam / (2 * m),
            "penalty-scale:double": 2 * lam / m,
            "penalty-scale:twice": lam / m**2,
            "two-m-precedence": lam / 2 * m,
            "penalty-missing": 0,
            "penalty-sign": -lam / m,
        }
        counts = {"missing-1-over-m": 1, "mean-over-outputs": m * deltas[-1].shape[1]}
        D, part = Delta / pick(m, counts), pick(np.s_[:, 1:], parts)
        D[part] += pick(lam / m, scales) * theta[part]
        # Forgetting m altogether is one mistake, though it changes both terms.
        found.append(D * pick(1, {"missing-1-over-m:anywhere": m}))
    forms = {"layer-order": found[::-1], "bias-misplaced:no-column": [D[:, 1:] for D in found]}
    return pick(found, forms)


RUBRIC_SECTION = "output-delta"
RUBRIC = """
A hidden delta is the weighted sum of the deltas above it, times the unit's own slope a(1 − a). That
slope is nearly 0 for a saturated unit, so the weights into it barely move, however wrong the output
is. The output delta is a − y: the derivative of the cross-entropy has a(1 − a) as its denominator,
which cancels the slope. A saturated, wrong output therefore has a delta near ±1.

- **Half the points:** a hidden delta carries the factor a(1 − a), which vanishes at saturation.
- **Half the points:** at the output that factor cancels against the loss's derivative, leaving
  a − y. Quoting a − y without the cancellation earns half of this part.
"""
