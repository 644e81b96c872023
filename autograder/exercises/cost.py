"""The checks of `cost`: each function's cases, then its known mistakes, and last the rubric."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from autograder.authoring import (
    RIGHT,
    WRONG,
    Corner,
    Input,
    Inputs,
    Pick,
    Symptom,
    exercise,
    scalar_only,
)
from autograder.checker.expectations import Raises
from autograder.exercises.network import (
    LEAST_LAM,
    MOST_LAM,
    MOST_UNITS,
    NETWORK_AXES,
    NETWORK_WORDING,
    NetworkDraw,
    confident,
    corner_problems,
    fixed_depth,
)
from solutions import cost as solution

DRAW, WORDING, AXES = NetworkDraw, NETWORK_WORDING, NETWORK_AXES


SHALLOW = "Right with one hidden layer"
ANY_DEPTH = "Right at any depth"
LARGE = "Right for thousands of examples, or hundreds of units"


def ordinary_logits(draw: NetworkDraw) -> Inputs:
    """Inputs for a function of one logit, in vectors and in matrices."""
    yield Input("vector", np.array([0.0, draw.number(0.5, 3), draw.number(-3, -0.5)]))
    yield Input("vector", draw.numbers(1))
    yield Input("vector", draw.numbers(40, reach=8))
    yield Input("vector", draw.numbers(40, reach=30))
    for shape in [(2, 3), (3, 3), (1, 4), (4, 1), (draw.size(5, 9), draw.size(3, 4))]:
        yield Input("matrix", draw.numbers(*shape, reach=6))
    long, wide = draw.long_shapes()
    yield Input("vector", draw.numbers(*long, reach=6))
    yield Input("matrix", draw.numbers(*wide, reach=6))
    yield Corner("vector", np.zeros(3))
    yield Corner("vector", np.arange(-30, 30.1, 0.5))


sigmoid = exercise(
    elementwise=True, vector=(0.5, "Right for a vector"), matrix=(0.25, "Right for a matrix")
)(ordinary_logits)


draw = NetworkDraw("cost probes")
LOGITS = [np.array([0.5, 1.0, -2.0])]


@sigmoid.mistakes(LOGITS, symptoms=[scalar_only(LOGITS)])
def sigmoid_mistakes(pick: Pick, z: np.ndarray) -> np.ndarray:
    e = np.exp(pick(-z, {"sigmoid-sign": z}))
    return pick(1 / (1 + e), {"sigmoid-missing-parens": 1 + e, "sigmoid-denominator": 1 / (1 - e)})


@exercise(
    full=(0.5, "Right when every class occurs"),
    sparse=(0.25, "Right when some classes do not occur"),
)
def one_hot(draw: NetworkDraw) -> Inputs:
    def call(tests: str, labels: ArrayLike, K: int) -> Input:
        # In a browser, some of NumPy's functions refuse int64 as an index.
        return Input(tests, np.array(labels, dtype=np.int32), K)

    yield call("full", [2, 0, 1, 2], 3)
    many = draw.many() // 2  # fewer than elsewhere: a common slip here makes an m by m array
    for m, K in [(4, 4), (5, 2), (draw.size(25, 30), draw.size(21, 24)), (many, 3)]:
        yield call("full", draw.rng.permutation(np.arange(m) % K), K)
    yield call("sparse", [0, 1], 3)
    K = draw.size(6, 12)
    yield call("sparse", draw.rng.integers(0, K - 1, 1), K)
    yield call("sparse", draw.rng.integers(2, K - 1, 9), K)
    yield call("sparse", [K - 1, 1, K - 1], K)
    K = draw.wide()
    yield call("sparse", [K - 1, *draw.rng.integers(0, K, 3)], K)
    yield Corner("sparse", np.zeros(3, np.int32), 2)


@one_hot.mistakes(
    [np.array([0, 1]), 3],
    [np.array([1, 3, 1]), 5],
    [np.array([2, 0, 1, 2]), 3],
    symptoms=[
        (
            "onehot-from-seen-labels",
            [
                ([np.array([2, 0, 1, 2]), 3], RIGHT),
                ([np.array([1, 4, 0, 3, 2]), 5], RIGHT),
                ([np.array([0, 1, 0]), 3], WRONG),
            ],
        )
    ],
)
def one_hot_mistakes(pick: Pick, labels: np.ndarray, K: int) -> np.ndarray:
    columns = {
        "label-off-by-one": (labels - 1) % K,
        "label-off-by-one:no-wrap": labels - 1,
        "label-off-by-one:up": labels + 1,
    }
    Y = pick(labels, columns)[:, None] == np.arange(K)
    every_row = np.tile(Y.any(axis=0), (len(labels), 1))
    return pick(Y, {"onehot-whole-columns": every_row, "examples-in-columns": Y.T})


@exercise(shallow=(1.5, SHALLOW), deep=(1, ANY_DEPTH), large=(0.25, LARGE))
def forward(draw: NetworkDraw) -> Inputs:
    kinds = {"shallow": draw.shallow(), "deep": draw.deep(), "large": draw.large()}
    for tests, shapes in kinds.items():
        for sizes, m in shapes:
            yield Input(tests, draw.thetas(sizes), draw.numbers(m, sizes[0]))
    yield Input("shallow", draw.thetas([2, 4, 3]), draw.numbers(8, 2, reach=10))
    for scale in (1000, 0.001):
        yield Input("shallow", *draw.rescaled(scale)[:2])
    for thetas, X, _ in corner_problems():
        yield Corner("shallow", thetas, X)


def network_symptoms(args_for: Callable[[list[int]], list[Any]]) -> list[Symptom]:
    """Symptoms of any function that runs a network. args_for(sizes) gives its arguments."""
    # NumPy's messages for a product whose inner sizes differ by the bias unit.
    inner = [(5, 6), (6, 5), (8, 9), (9, 8)]
    unfit = "|".join(rf"size {a} is different from {b}\)|{a} \(dim 1\) != {b} " for a, b in inner)
    args = args_for([5, 8, 2])
    return [*fixed_depth(args_for), ("bias-misplaced", [(args, Raises(unfit))]), scalar_only(args)]


def slipped_layer(pick: Pick, theta: np.ndarray, A: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the next layer's logits and activations."""
    ones = np.ones((len(A), 1))
    inputs = {"bias-misplaced": np.c_[A, ones], "bias-misplaced:absent": np.c_[0 * ones, A]}
    Z = pick(np.c_[ones, A], inputs) @ theta.T
    squashed = {"sigmoid-sign": solution.sigmoid(-Z), "sigmoid-missing-parens": 1 + np.exp(-Z)}
    return Z, pick(solution.sigmoid(Z), squashed)


@forward.mistakes(
    [draw.thetas([2, 3, 2]), draw.numbers(4, 2)],
    [draw.thetas([2, 3, 3]), draw.numbers(3, 2)],
    symptoms=network_symptoms(lambda sizes: [draw.thetas(sizes), draw.numbers(3, sizes[0])]),
)
def forward_mistakes(pick: Pick, thetas: list[np.ndarray], X: np.ndarray) -> Any:
    A, found, with_bias, logits = X, [X], [], [X]
    for l, theta in enumerate(thetas):
        with_bias.append(np.c_[np.ones(len(X)), A])
        Z, A = slipped_layer(pick, theta, A)
        squashes = {
            "sigmoid-missing": Z,
            "sigmoid-missing:last": Z if l == len(thetas) - 1 else A,
            "sigmoid-applied-twice": solution.sigmoid(A),
        }
        found.append(pick(A, squashes))
        logits.append(Z)
        A = pick(found[-1], {"sigmoid-missing:passed-on": Z})
    forms = {
        "bias-column-returned": [*with_bias, found[-1]],
        "bias-column-returned:hidden": [X, *with_bias[1:], found[-1]],
        "sigmoid-missing:stored": logits,
        "sigmoid-applied-twice:stored": [X, *map(solution.sigmoid, found[1:])],
        "examples-in-columns": [layer.T for layer in found],
    }
    kept = pick(found, forms)
    parts = {"layers-missing:last": kept[:-1], "layers-missing:all": kept[-1]}
    return pick(kept, {"layers-missing": kept[1:], **parts})


@exercise(
    plain=(0.25, "Right when the bias weights are zero"),
    bias=(1, "Right with any bias weights"),
    deep=(0.25, ANY_DEPTH),
    large=(0.25, LARGE),
)
def penalty(draw: NetworkDraw) -> Inputs:
    for sizes, m in draw.shallow():
        yield Input("plain", draw.thetas(sizes, bias=False), draw.lam(), m)
        yield Input("bias", draw.thetas(sizes), draw.lam(), m)
    for lam, scale in [(0.0, 1), (LEAST_LAM, 1), (MOST_LAM, 1000)]:
        yield Input(
            "plain", [scale * theta for theta in draw.thetas([2, 3, 2], bias=False)], lam, 3
        )
    for sizes, m in draw.deep():
        yield Input("deep", draw.thetas(sizes, bias=False), draw.lam(), m)
    for sizes, m in draw.deep()[::4]:
        yield Input("bias+deep", draw.thetas(sizes), draw.lam(), m)
    for sizes, m in draw.large():
        yield Input("large", draw.thetas(sizes, bias=False), draw.lam(), m)
    yield Corner("plain", [np.array([[0.0, 0, 2]]), np.zeros((1, 2))], 1.0, 1)
    yield Corner("plain+large", [np.array([[0.0, 5000]]), np.zeros((1, 2))], LEAST_LAM, 2300)


def slipped_penalty(pick: Pick, thetas: list[np.ndarray], lam: float, m: int) -> float:
    parts = {
        "bias-regularised": np.s_[:, :],
        "wrong-column-dropped": np.s_[:, :-1],
        "row-for-column": np.s_[1:, :],
        "row-for-column:both": np.s_[1:, 1:],
    }
    weights = [theta[pick(np.s_[:, 1:], parts)] for theta in thetas]
    sums = []
    for W in weights:
        unsquared = {"squares-misplaced": W.sum() ** 2, "squares-misplaced:none": W.sum()}
        others = {
            "squares-misplaced:norm": np.linalg.norm(W),
            "matmul-for-elementwise:penalty": np.sum(W @ W.T),
            "matmul-for-elementwise:penalty-columns": np.sum(W.T @ W),
        }
        sums.append(pick(np.sum(W**2), unsquared | others))
    scales = {
        "two-m-precedence": lam / 2 * m,
        "penalty-scale": lam / m,
        "penalty-scale:no-m": lam / 2,
        "penalty-scale:neither": lam,
        "penalty-scale:no-lambda": 1 / (2 * m),
    }
    totals = {"layer-overwritten": sums[-1], "last-layer-unpenalised": sum(sums[:-1])}
    return pick(lam / (2 * m), scales) * pick(sum(sums), totals)


penalty.mistakes(
    [draw.thetas([2, 3, 2]), 1.5, 3],
    [draw.thetas([3, 4, 2]), 0.7, 5],
    [NetworkDraw("deep probe").thetas([1, 2, 1, 2]), 0.9, 4],
    symptoms=fixed_depth(lambda sizes: [draw.thetas(sizes), 1.5, 3]),
)(slipped_penalty)


def ordinary_costs(draw: NetworkDraw, large: str = "large") -> Inputs:
    """Inputs for J. `large` is the property that the large ones test."""
    # Loose enough to allow the common habit of adding up to 1e-7 inside the logarithm.
    for sizes, m in draw.shallow():
        yield Input("plain", *draw.problem(sizes, m), 0.0, rtol=1e-5)
    for problem, lam in draw.penalised():
        yield Input("penalty", *problem, lam, rtol=1e-5)
    # Outputs about 1e-4 from 0 and from 1, which show a coarse clip.
    thetas, X, Y = draw.problem([3, 2, 2], 7)
    thetas[-1] = np.c_[[9.0, -9.0], thetas[-1][:, 1:] / 5]
    Y[:2] = [[0, 1], [1, 0]]
    yield Input("plain", thetas, X, Y, 0.0, rtol=1e-3)
    for sizes, m in draw.deep():
        yield Input("deep", *draw.problem(sizes, m), 0.0, rtol=1e-5)
    for sizes, m in draw.deep()[::4]:
        yield Input("penalty+deep", *draw.problem(sizes, m), draw.lam(), rtol=1e-5)
    for sizes, m in draw.large():
        yield Input(large, *draw.problem(sizes, m), 0.0, rtol=1e-5)
    # Half as many examples this time, to keep the check quick for an answer that loops over them.
    for sizes, m in draw.large()[:2]:
        problem = draw.problem(sizes, m // 2)
        yield Input(f"penalty+{large}", *problem, draw.number(5, 20), rtol=1e-5)
    for problem in corner_problems():
        yield Corner("plain", *problem, 0.0, rtol=1e-5)
    yield Corner("penalty", *problem, 1.0, rtol=1e-5)
    for z in (11, -11):
        yield Corner("plain", *confident(z, z < 0), 0.0, rtol=1e-3)
    # The product of so many probabilities is too small for a float.
    yield Corner(large, *confident(-3, 1, MOST_UNITS), 0.0, rtol=1e-5)


cost = exercise(
    plain=(1.25, "Right when λ = 0"),
    penalty=(0.75, "Right when λ > 0"),
    deep=(0.5, ANY_DEPTH),
    large=(0.25, LARGE),
)(ordinary_costs)


def slipped_cost(
    pick: Pick, thetas: list[np.ndarray], X: np.ndarray, Y: np.ndarray, lam: float
) -> float:
    m, K = Y.shape
    H, Y = X, pick(Y, {"one-hot-assumed": np.eye(K)[Y.argmax(axis=1)]})
    for theta in thetas[:-1]:
        Z, H = slipped_layer(pick, theta, H)
        # A loss taken from the logits has no sigmoid of its own to go wrong.
        hidden = {"sigmoid-sign:hidden": 1 - H, "sigmoid-missing-parens:hidden": 1 + np.exp(-Z)}
        H = pick(H, hidden)
    H = slipped_layer(pick, thetas[-1], H)[1]
    H = pick(H, {"sigmoid-applied-twice": solution.sigmoid(H)})
    ones, zeros = (
        pick(np.log(p), {"log-base": np.log10(p), "log-base:2": np.log2(p)}) for p in (H, 1 - H)
    )
    terms = {
        "missing-negative-term": Y * ones,
        "matmul-for-elementwise": Y.T @ ones + (1 - Y).T @ zeros,
        "matmul-for-elementwise:rows": Y @ ones.T + (1 - Y) @ zeros.T,
        "cost-sign:second-term": Y * ones - (1 - Y) * zeros,
        "cost-sign:first-term": -Y * ones + (1 - Y) * zeros,
        "targets-swapped": Y * zeros + (1 - Y) * ones,
    }
    times = pick(np.multiply, {"matmul-for-elementwise:square": np.matmul})
    both = pick(times(Y, ones) + times(1 - Y, zeros), terms)
    total = pick(-1, {"cost-sign": 1}) * both.sum()
    count = pick(m, {"missing-1-over-m": 1, "mean-over-outputs": m * K, "wrong-count": K})
    extra = slipped_penalty(pick, thetas, lam, m)
    penalties = {
        "penalty-missing": 0,
        "penalty-scale:twice": extra / m,
        "cost-sign:penalty": -extra,
    }
    # Forgetting m altogether is one mistake, though it changes both terms.
    return (total / count + pick(extra, penalties)) * pick(1, {"missing-1-over-m:anywhere": m})


COST_PROBES: list[list[Any]] = [
    [*draw.problem([2, 3, 2], 3), 1.5],
    [*draw.problem([5, 2, 4], 4), 0.7],
]
COST_SYMPTOMS = network_symptoms(lambda sizes: [*draw.problem(sizes, 3), 1.5])


cost.mistakes(*COST_PROBES, symptoms=COST_SYMPTOMS)(slipped_cost)


RUBRIC_SECTION = "the-penalty"
RUBRIC = """
Scaling the weights up makes this network more confident, and it is already right about all four
examples, so the cross-entropy falls towards 0 without ever reaching it. The penalty grows with the
square of the scale. With λ > 0 it must in the end outweigh any further fall, so J has a lowest
point, and a larger λ moves that point to a smaller scale.

- **Half the points:** with λ = 0, larger weights push outputs that are already right towards 0 and
  1, so the loss always falls.
- **Half the points:** the penalty grows without bound while the loss has little left to lose, so
  there is a minimum, at a smaller scale for a larger λ.
"""
