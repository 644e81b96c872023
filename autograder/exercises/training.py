"""The checks of `training`: each function's cases, then its known mistakes, and last the rubric."""

import math
from collections.abc import Iterator
from itertools import pairwise, product
from typing import Any

import numpy as np

from autograder.authoring import RIGHT, WRONG, Corner, Input, Inputs, Pick, exercise, scalar_only
from autograder.checker.expectations import Between, Close, Fails, Level, Shaped
from autograder.checker.values import describe
from autograder.exercises.cost import ANY_DEPTH, LARGE, SHALLOW
from autograder.exercises.digits import load_digits
from autograder.exercises.network import (
    MOST_LAM,
    NETWORK_AXES,
    NETWORK_WORDING,
    NetworkDraw,
    Problem,
    corner_problems,
    fixed_depth,
)
from autograder.exercises.training_given import (
    Bell,
    Classifies,
    Minimises,
    Reseeded,
    Ripples,
    Seeded,
    Tally,
    Uniform,
)
from solutions import training as solution
from solutions.stable import stable_cost

DRAW, WORDING, AXES = NetworkDraw, NETWORK_WORDING, NETWORK_AXES
DATASETS = [load_digits]


# Seeds this far apart look alike to an answer that keeps only their last digits or bits.
SEED_GAP = 2**16 * 5**6
DEFAULT_SEEDS = (1, 42, 123)  # which `seed or 42` and its like put in place of 0
WITH_ZEROS = [np.array([[0.0, 1.5], [-2, 0]]), np.zeros((1, 3))]


def networks(draw: NetworkDraw) -> Iterator[tuple[str, list[np.ndarray], list[int]]]:
    for tests, shapes in [("shallow", draw.shallow()), ("deep", draw.deep())]:
        for sizes, _ in shapes:
            yield tests, draw.thetas(sizes), sizes
    for sizes, _ in draw.large()[1:]:  # the first is large only in its number of examples
        yield "shallow", [1000 * theta for theta in draw.thetas(sizes)], sizes


@exercise(shallow=(0.5, SHALLOW), deep=(0.25, ANY_DEPTH))
def unroll(draw: NetworkDraw) -> Inputs:
    for tests, thetas, _ in networks(draw):
        yield Input(tests, thetas, rtol=1e-12)
    yield Corner("shallow", WITH_ZEROS)
    # A transposed matrix lies in memory column by column.
    yield Corner("shallow", [np.arange(1.0, 7).reshape(3, 2).T, np.ones((1, 3))])


draw = NetworkDraw("training probes")


def other_orders(theta: np.ndarray) -> dict[str, np.ndarray]:
    """Return a matrix's entries in each of the wrong orders."""
    biases, weights = theta[:, 0], theta[:, 1:].ravel()
    return {
        "unroll-order": theta.T.ravel(),
        "biases-kept-apart": np.r_[biases, weights],
        "biases-kept-apart:last": np.r_[weights, biases],
    }


@unroll.mistakes([draw.thetas([2, 2, 2])], symptoms=fixed_depth(lambda sizes: [draw.thetas(sizes)]))
def unroll_mistakes(pick: Pick, thetas: list[np.ndarray]) -> np.ndarray:
    return solution.unroll([pick(theta, other_orders(theta)) for theta in thetas])


@exercise(shallow=(0.5, SHALLOW), deep=(0.25, ANY_DEPTH))
def roll(draw: NetworkDraw) -> Inputs:
    for tests, thetas, sizes in networks(draw):
        yield Input(tests, solution.unroll(thetas), sizes, rtol=1e-12)
    for w in (solution.unroll(WITH_ZEROS), np.zeros(7)):
        yield Corner("shallow", w, [1, 2, 1])


def roll_probe(sizes: list[int]) -> list[Any]:
    return [solution.unroll(draw.thetas(sizes)), sizes]


@roll.mistakes(roll_probe([2, 2, 2]), roll_probe([3, 4, 2]), symptoms=fixed_depth(roll_probe))
def roll_mistakes(pick: Pick, w: np.ndarray, sizes: list[int]) -> list[np.ndarray]:
    thetas, start = [], 0
    for fan_in, fan_out in pairwise(sizes):
        shape = (fan_out, fan_in + pick(1, {"bias-misplaced": 0}))
        piece = w[start : start + shape[0] * shape[1]]
        start += pick(piece.size, {"offset-not-advanced": 0})
        places = other_orders(np.arange(piece.size).reshape(shape))
        orders = {slip: piece[order.argsort()] for slip, order in places.items()}
        thetas.append(pick(piece, orders).reshape(shape))
    return thetas


@exercise(
    small=(1, "Right for a small step"),
    large=(0.5, "Is the centred difference for any step"),
    integer=(0.25, "Right when w holds integers"),
)
def numerical_gradient(draw: NetworkDraw) -> Inputs:
    for n in (2, 1, draw.size(11, 14)):
        f = Ripples(draw.numbers(2, n, reach=2))
        yield Input("small", f, draw.numbers(n), 1e-4, atol=1e-7)
        yield Input("large", f, draw.numbers(n), draw.number(0.1, 0.5), atol=1e-9)
        yield Input("integer", f, draw.rng.integers(-3, 4, n), 1e-4, atol=1e-7)
    yield Input("large", f, np.append(0, draw.numbers(n - 1, reach=50)), 1.0, atol=1e-9)
    n = draw.wide()
    yield Input("small", Ripples(draw.numbers(1, n)), draw.numbers(n, reach=0.15), 1e-6, atol=1e-7)
    for scale in (1, 4e-9):
        yield Corner("small", Ripples(scale * np.array([[1.0, -2]])), np.zeros(2), 1e-5, atol=0)


f = Ripples(np.array([[1.0, 2.0, -1.5], [0.5, -1.0, 1.0]]))
POINT = [f, np.array([0.3, -0.8, 1.1]), 0.25]


@numerical_gradient.mistakes(
    POINT,
    symptoms=[
        ("integer-truncation", [(POINT, RIGHT), ([f, np.array([1, -2, 3]), 0.25], WRONG)]),
        # A tally shows that the zeros are differences of f, and not just an array left unfilled.
        *(
            ("aliased-copy", [(POINT, Close(np.zeros(3))), ([Tally(), *POINT[1:]], slopes)])
            for slopes in (Between(-2, -2), Between(2, 2))
        ),
    ],
)
def numerical_gradient_mistakes(pick: Pick, f: Ripples, w: np.ndarray, eps: float) -> np.ndarray:
    eps = pick(eps, {"eps-ignored": 1e-5, "eps-ignored:larger": 1e-4})
    # How far above and below w the two values are taken, in steps of eps.
    reaches = {
        "one-sided-difference": (1, 0),
        "one-sided-difference:backward": (0, 1),
        "difference-scale:half-steps": (0.5, 0.5),
    }
    up, down = pick((1, 1), reaches)
    # How far each coordinate is left shifted in the upper point and in the lower one.
    leftovers = {
        "perturbation-not-restored": (-1, -1),
        "perturbation-not-restored:up": (1, 1),
        "perturbation-not-restored:apart": (1, -1),
    }
    left_up, left_down = pick((0, 0), leftovers)
    widths = {
        "difference-scale": eps,
        "difference-scale:precedence": 2 / eps,
        "one-sided-difference:halved": 2 * eps,
    }
    width = pick((up + down) * eps, widths)
    down = pick(down, {"one-sided-difference:halved": 0})
    slopes = []
    for step, done in zip(np.eye(len(w)), np.tri(len(w), k=-1), strict=True):
        above = f(w + eps * (up * step + left_up * done))
        slopes.append((above - f(w - eps * (down * step - left_down * done))) / width)
    return np.array(slopes)


@exercise(
    ordinary=(0.5, "Right for ordinary vectors"),
    zero=(0.125, "Right when one vector is zero, or both are"),
    broken=(0.125, "Gives inf just when either vector holds a NaN or an infinity"),
)
def gradient_error(draw: NetworkDraw) -> Inputs:
    for n, scale in [(2, 1), (1, 1), (draw.size(15, 30), 1e3)]:
        exact = draw.numbers(n) * scale
        for other in (draw.numbers(n) * scale, exact * (1 + 1e-7 * draw.numbers(n)), -exact):
            yield Input("ordinary", exact, other, rtol=1e-6, atol=1e-14)
    yield Input("ordinary", *draw.numbers(2, draw.many(), reach=1e6), rtol=1e-6)
    # Vectors that a careless test takes for zero: some entries 0, a sum of 0, negative, or short.
    a, b = abs(draw.numbers(2))
    yield Input("ordinary", np.array([a, 0, -a]), np.array([0, -b, b]), rtol=1e-6)
    yield Input("ordinary", np.array([-a, 0]), np.array([0, -b]), rtol=1e-6)
    yield Input("ordinary", *draw.numbers(2, 16) / 20, rtol=1e-6)
    # Loose enough to allow the common habit of adding up to 1e-8 to the divisor.
    yield Input("ordinary", *draw.numbers(2, 16) / 1e6, rtol=1e-2)
    zero, some = np.zeros(3), draw.numbers(3)
    for pair in [(zero, zero), (zero, some), (some, zero)]:
        yield Input("zero", *pair, rtol=1e-6)
    for bad in (np.nan, np.inf, -np.inf):
        broken = draw.rng.permutation([bad, *draw.numbers(2)])
        for pair in [(broken, some), (some, broken), (broken, broken)]:
            yield Input("broken", *pair)
    yield Input("broken", some, some)  # or always answering inf would do
    long = np.ones(draw.many())
    yield Input("broken", long, np.append(long[1:], np.nan))
    yield Input("zero+broken", zero, np.full(3, np.nan))
    yield Corner("ordinary", np.array([0.0, 1]), np.array([0.0, 3]), rtol=1e-6)
    yield Corner("ordinary", np.array([1e-6]), np.array([1.0009e-6]), rtol=1e-2)
    yield Corner("ordinary", np.full(400, 5e-8), np.full(400, -5e-8), rtol=1e-2)


PAIR = [np.array([3.0, -1.0, 2.0]), np.array([2.5, 1.0, 4.0])]
BROKEN, ZEROS = np.array([3.0, np.nan, 2.0]), [np.zeros(3), np.zeros(3)]


def per_entry(analytic: np.ndarray, numeric: np.ndarray) -> dict[str, float]:
    gaps, both = abs(analytic - numeric), abs(np.array([analytic, numeric]))
    ratios = {"sum": gaps / both.sum(axis=0), "larger": gaps / both.max(axis=0)}
    ways = product(ratios, ("max", "mean", "sum"))
    return {f"error-per-entry:{size} {way}": getattr(ratios[size], way)() for size, way in ways}


@gradient_error.mistakes(
    PAIR,
    [PAIR[0], np.array([2.5, -1.5, 2.2])],  # no sign differs, so no entry's own error is 1
    symptoms=[
        scalar_only(PAIR),
        ("nan-passes+zero-over-zero", [(PAIR, RIGHT), ([BROKEN, PAIR[1]], WRONG), (ZEROS, WRONG)]),
        *(
            ("nan-passes", [(PAIR, RIGHT), (pair, WRONG)])
            for pair in ([BROKEN, PAIR[1]], [PAIR[0], BROKEN], [PAIR[0], np.r_[1, np.inf, 2]])
        ),
        ("zero-over-zero", [(PAIR, RIGHT), (ZEROS, WRONG)]),
    ],
)
def gradient_error_mistakes(pick: Pick, analytic: np.ndarray, numeric: np.ndarray) -> float:
    norm = np.linalg.norm
    sizes = {
        "error-not-relative": 1,
        "error-denominator": norm(analytic + numeric),
        "error-denominator:larger": max(norm(analytic), norm(numeric)),
        "error-denominator:numeric": norm(numeric),
    }
    error = norm(analytic - numeric) / pick(norm(analytic) + norm(numeric), sizes)
    return float(pick(error, per_entry(analytic, numeric)))


def uniform(sizes: list[int]) -> Uniform:
    return Uniform([math.sqrt(6 / (a + b)) for a, b in pairwise(sizes)])


@exercise(
    uniform=(0.75, "Draws every weight evenly from the stated range"),
    seeded=(0.25, "The seed, and nothing else, decides the weights"),
    deep=(0.25, ANY_DEPTH),
)
def initial_weights(draw: NetworkDraw) -> Inputs:
    for seed in (0, draw.size(10**8, 10**9)):
        yield Input("seeded", [2, 3, 2], seed, expect=Seeded())
    yield Input("seeded", [2, 3, 2], seed, expect=Reseeded(seed + SEED_GAP))
    # The first matrix is just large enough to show whether a bias unit was counted in its r.
    for sizes in ([draw.size(96, 99), 98, 5], [2, 1200, draw.size(2, 4)]):
        yield Input("uniform", sizes, draw.size(1, 10**6), expect=uniform(sizes))
    for sizes in ([100, 60], [40, 70, 30, 50], draw.many_layers(32, 36)):
        yield Input("deep", sizes, draw.size(1, 10**6), expect=uniform(sizes))
    for other in DEFAULT_SEEDS:
        yield Corner("seeded", [2, 3, 2], 0, expect=Reseeded(other))


def shapes(first: int, second: int) -> str:
    """Describe a result for WIDE_NETWORK whose matrices have these numbers of columns."""
    return describe([np.empty((50, first)), np.empty((20, second))])


WIDE_NETWORK, DEEP_NETWORK = [[100, 50, 20], 1], [[2, 3, 4, 2], 1]


initial_weights.mistakes(
    symptoms=[
        ("symmetric-weights", [(WIDE_NETWORK, Level())]),
        ("bias-misplaced", [(WIDE_NETWORK, Shaped(shapes(100, 50)))]),
        (
            "one-sided-weights",
            [(WIDE_NETWORK, Between(0, 1)), (WIDE_NETWORK, Shaped(shapes(101, 51)))],
        ),
        ("seed-ignored", [(WIDE_NETWORK, uniform([100, 50, 20])), (WIDE_NETWORK, Fails(Seeded()))]),
        ("weights-not-uniform", [(WIDE_NETWORK, Bell())]),
        ("draws-repeated", [(WIDE_NETWORK, Fails(uniform([100, 50, 20]), "not independent"))]),
        ("fixed-depth", [(WIDE_NETWORK, uniform([100, 50, 20])), (DEEP_NETWORK, Fails(Seeded()))]),
    ]
)


@exercise(plain=(0.5, "Right when λ = 0"), penalty=(0.5, "Right when λ > 0"), large=(0.25, LARGE))
def objective(draw: NetworkDraw) -> Inputs:
    def call(tests: str, problem: Problem, lam: float) -> Input:
        thetas, X, Y = problem
        sizes = [X.shape[1], *map(len, thetas)]
        return Input(tests, solution.unroll(thetas), sizes, X, Y, lam, rtol=1e-6)

    for sizes, m in draw.shallow()[::2]:
        yield call("plain", draw.problem(sizes, m), 0.0)
    for problem, lam in draw.penalised():
        yield call("penalty", problem, lam)
    for sizes, m in draw.large():
        yield call("large", draw.problem(sizes, m), 0.0)
    # Training can start this close to zero, where a split on the logit's sign must still be exact.
    thetas, X, Y = draw.problem([2, 3, 4], 3)
    yield Input("plain", 3e-5 * solution.unroll(thetas), [2, 3, 4], X, Y, 0.0, rtol=1e-6)
    for thetas, X, Y in corner_problems():
        yield Corner("plain", solution.unroll(thetas), [3, 2, 1], 20 * X, Y, 0.0, rtol=1e-6)
    yield Corner("penalty", 2000 * solution.unroll(thetas), [3, 2, 1], X, Y, MOST_LAM, rtol=1e-6)


def objective_probe(sizes: list[int]) -> list[Any]:
    thetas, X, Y = draw.problem(sizes, 3)
    return [solution.unroll(thetas), sizes, X, Y, 1.5]


@objective.mistakes(objective_probe([1, 2, 2]))
def objective_mistakes(
    pick: Pick, w: np.ndarray, sizes: list[int], X: np.ndarray, Y: np.ndarray, lam: float
) -> Any:
    thetas = solution.roll(w, sizes)
    by_columns = [theta.reshape(theta.shape[::-1]).T for theta in thetas]
    thetas = pick(thetas, {"unroll-order:roll": by_columns})
    lams = {"penalty-missing": (0, 0), "penalty-missing:J": (0, lam), "penalty-missing:D": (lam, 0)}
    for_cost, for_gradient = pick((lam, lam), lams)
    J = solution.cost_and_gradients(thetas, X, Y, for_cost)[0]
    D = solution.cost_and_gradients(thetas, X, Y, for_gradient)[1]
    flat = solution.unroll(pick(D, {"unroll-order": [matrix.T for matrix in D]}))
    forms = {"objective-form": (flat, J), "objective-form:rolled": (J, D), "objective-form:J": J}
    return pick((J, flat), forms)


def minimised(tests: str, slack: float, *args: Any) -> Input:
    """Expect a J within this fraction of the reference's."""
    reached = stable_cost(solution.train(*args), *args[1:4])
    # Rounded, so that making the same notebook twice gives the same bytes.
    return Input(tests, *args, expect=Minimises(float(f"{(1 + slack) * reached:.4g}")))


def sharp_problems(draw: NetworkDraw) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
    """Yield X, Y and λ for one hidden unit, with which every start ends at the same J."""
    # Two clear clusters, where λ alone decides how far the weights grow.
    Y = draw.bits(8, 1)
    for lam in (draw.number(0.1, 0.15), 1e-3):
        yield 4 * Y - 2 + draw.numbers(8, 1) / 5, Y, lam
    # Without a penalty, the weights stay finite only if the clusters overlap.
    yield np.c_[[-2.0, 2] * 4] * draw.number(0.8, 1.2), np.c_[[1.0, 0, 0, 1, 0, 1, 0, 1]], 0.0
    # X and Y are square, so their shapes do not say which way round they lie.
    yield np.array([[2.0, 2], [-2, -2]]), np.array([[1.0, 1], [0, 0]]), draw.number(0.02, 0.05)
    # Each example is the only one of its class, so none can be left out.
    yield draw.numbers(7, 2), np.eye(7), draw.number(5, 20)
    # Many examples, of which only the last few have the second target.
    m = draw.many()
    Y = np.c_[np.arange(m) % 2, np.arange(m) >= m - 5].astype(float)
    yield 4 * Y[:, :1] - 2, Y, MOST_LAM


@exercise(
    seeded=(0.25, "Trains from the weights that the seed decides"),
    minimum=(0.75, "Brings J close to its minimum, for any sizes and λ"),
    digits=(0.75, "Reads at least 96% of the held-out digits"),
)
def train(draw: NetworkDraw) -> Inputs:
    # One input with both targets is fitted in a few steps, and in a different way from each start.
    args = ([2, 3, 1], np.tile(draw.numbers(2), (20, 1)), np.c_[[1.0, 0, 0, 0] * 5], 0.0, 0)
    yield minimised("seeded", 0.1, *args)
    yield Input("seeded", *args, expect=Reseeded(SEED_GAP))
    for other in DEFAULT_SEEDS[:2]:
        yield Corner("seeded", *args, expect=Reseeded(other))
    for X, Y, lam in sharp_problems(draw):
        sizes = [X.shape[1], 1, Y.shape[1]]
        yield minimised("minimum", 0.02, sizes, X, Y, lam, draw.size(0, 10**9))
    # With three clear clusters and units to spare, every start ends within 2% of the same J.
    sizes, labels = [draw.size(3, 5), draw.size(20, 24), 3], np.arange(60) % 3
    X = 2 * np.eye(sizes[0])[draw.rng.permutation(3)[labels]] + draw.numbers(60, sizes[0]) / 2
    lam, seed = draw.number(2.5, 3), draw.size(0, 10**9)
    yield minimised("minimum", 0.1, sizes, X, np.eye(3)[labels], lam, seed)
    X, labels, X_test, test_labels = load_digits()
    if draw.visible:
        reads = Classifies(X_test, test_labels, 0.96)
        yield Input("digits", [64, 25, 10], X, np.eye(10)[labels], 0.5, 0, expect=reads)
    else:
        # Any training learns a few digits under new names, and weights pasted in do not.
        few = draw.rng.permutation(len(X))[:20]
        X, labels = X[few], draw.rng.permutation(10)[labels[few]]
        reads = Classifies(X, labels, 0.6)
        yield Input("digits", [64, 25, 10], X, np.eye(10)[labels], 0.1, 0, expect=reads)


TINY_FIT = [[1, 2, 1], np.ones((4, 1)), np.c_[[1.0, 0, 0, 0]], 0.0, 0]
FITTED = Shaped(describe([np.empty((2, 2)), np.empty((1, 3))]))


train.mistakes(
    symptoms=[
        ("weights-not-rolled", [(TINY_FIT, Shaped(describe(np.empty(7))))]),
        ("seed-ignored", [(TINY_FIT, FITTED), (TINY_FIT, Fails(Seeded()))]),
    ]
)


RUBRIC_SECTION = "catching-slips"
RUBRIC = """
B is right. A holds a NaN, so its error is inf. C is wrong in just the first entry of each row of
the first matrix, which are its bias weights. The gap there is (λ/m)Θ: C penalises those bias
weights. With λ = 0 that term vanishes and C passes, so a check has to be run with λ > 0 and
non-zero biases.

- **Half the points:** names C's bug as penalising the first layer's bias weights, from where the
  gaps lie.
- **Half the points:** says that C would pass at λ = 0, because the faulty term is a multiple of λ.
"""
