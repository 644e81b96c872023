import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from autograder.checker.expectations import Classifies, Minimises, Reseeded, Seeded, Uniform
from autograder.checker.given import Ripples
from autograder.exercises.cases import Input, Inputs, exercise
from autograder.exercises.cases.cost import ANY_DEPTH, LARGE, SHALLOW
from autograder.exercises.digits import digits
from autograder.exercises.draw import MOST_LAM, Draw, Problem
from solutions import training
from solutions.stable import stable_cost

# Seeds this far apart look alike to an answer that keeps only their last digits or bits.
SEED_GAP = 2**16 * 5**6


def networks(draw: Draw) -> Iterator[tuple[str, list[np.ndarray], list[int]]]:
    for tests, shapes in [("shallow", draw.shallow()), ("deep", draw.deep())]:
        for sizes, _ in shapes:
            yield tests, draw.thetas(sizes), sizes
    for sizes, _ in draw.large()[1:]:  # the first is large only in its number of examples
        yield "shallow", [1000 * theta for theta in draw.thetas(sizes)], sizes


@exercise(shallow=(0.5, SHALLOW), deep=(0.25, ANY_DEPTH))
def unroll(draw: Draw) -> Inputs:
    for tests, thetas, _ in networks(draw):
        yield Input(tests, thetas, rtol=1e-12)


@exercise(shallow=(0.5, SHALLOW), deep=(0.25, ANY_DEPTH))
def roll(draw: Draw) -> Inputs:
    for tests, thetas, sizes in networks(draw):
        yield Input(tests, training.unroll(thetas), sizes, rtol=1e-12)


@exercise(
    small=(1, "Right for a small step"),
    large=(0.5, "Is the centred difference for any step"),
    integer=(0.25, "Right when w holds integers"),
)
def numerical_gradient(draw: Draw) -> Inputs:
    for n in (2, 1, draw.size(11, 14)):
        f = Ripples(draw.numbers(2, n, reach=2))
        yield Input("small", f, draw.numbers(n), 1e-4, atol=1e-7)
        yield Input("large", f, draw.numbers(n), draw.number(0.1, 0.5), atol=1e-9)
        yield Input("integer", f, draw.rng.integers(-3, 4, n), 1e-4, atol=1e-7)
    yield Input("large", f, np.append(0, draw.numbers(n - 1, reach=50)), 1.0, atol=1e-9)
    n = draw.wide()
    yield Input("small", Ripples(draw.numbers(1, n)), draw.numbers(n, reach=0.15), 1e-6, atol=1e-7)


@exercise(
    ordinary=(0.5, "Right for ordinary vectors"),
    zero=(0.125, "Right when one vector is zero, or both are"),
    broken=(0.125, "Gives inf just when either vector holds a NaN or an infinity"),
)
def gradient_error(draw: Draw) -> Inputs:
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


def uniform(sizes: list[int]) -> Uniform:
    return Uniform([math.sqrt(6 / (a + b)) for a, b in pairwise(sizes)])


@exercise(
    uniform=(0.75, "Draws every weight evenly from the stated range"),
    seeded=(0.25, "The seed, and nothing else, decides the weights"),
    deep=(0.25, ANY_DEPTH),
)
def initial_weights(draw: Draw) -> Inputs:
    for seed in (0, draw.size(10**8, 10**9)):
        yield Input("seeded", [2, 3, 2], seed, expect=Seeded())
    yield Input("seeded", [2, 3, 2], seed, expect=Reseeded(seed + SEED_GAP))
    # The first matrix is just large enough to show whether a bias unit was counted in its r.
    for sizes in ([draw.size(96, 99), 98, 5], [2, 1200, draw.size(2, 4)]):
        yield Input("uniform", sizes, draw.size(1, 10**6), expect=uniform(sizes))
    for sizes in ([100, 60], [40, 70, 30, 50], draw.many_layers(32, 36)):
        yield Input("deep", sizes, draw.size(1, 10**6), expect=uniform(sizes))


@exercise(plain=(0.5, "Right when λ = 0"), penalty=(0.5, "Right when λ > 0"), large=(0.25, LARGE))
def objective(draw: Draw) -> Inputs:
    def call(tests: str, problem: Problem, lam: float) -> Input:
        thetas, X, Y = problem
        sizes = [X.shape[1], *map(len, thetas)]
        return Input(tests, training.unroll(thetas), sizes, X, Y, lam, rtol=1e-6)

    for sizes, m in draw.shallow()[::2]:
        yield call("plain", draw.problem(sizes, m), 0.0)
    for problem, lam in draw.penalised():
        yield call("penalty", problem, lam)
    for sizes, m in draw.large():
        yield call("large", draw.problem(sizes, m), 0.0)
    # Training can start this close to zero, where a split on the logit's sign must still be exact.
    thetas, X, Y = draw.problem([2, 3, 4], 3)
    yield Input("plain", 3e-5 * training.unroll(thetas), [2, 3, 4], X, Y, 0.0, rtol=1e-6)


def minimised(tests: str, slack: float, *args: Any) -> Input:
    """Expect a J within this fraction of the reference's."""
    reached = stable_cost(training.train(*args), *args[1:4])
    # Rounded, so that making the same notebook twice gives the same bytes.
    return Input(tests, *args, expect=Minimises(float(f"{(1 + slack) * reached:.4g}")))


def sharp_problems(draw: Draw) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
    """Yield X, Y and λ for one hidden unit, with which every start ends at the same J."""
    # Two clear clusters, where λ alone decides how far the weights grow.
    Y = draw.bits(8, 1)
    for lam in (draw.number(0.1, 0.15), 1e-3):
        yield 4 * Y - 2 + draw.numbers(8, 1) / 5, Y, lam
    # Without a penalty, the weights stay finite only if the clusters overlap.
    yield np.c_[[-2.0, 2] * 4] * draw.number(0.8, 1.2), np.c_[[1.0, 0, 0, 1, 0, 1, 0, 1]], 0.0
    # Each example is the only one of its class, so none can be left out.
    yield draw.numbers(7, 2), np.eye(7), draw.number(5, 20)
    # Many examples, of which only the last few have the second target.
    m = draw.many() // 2  # half as many as elsewhere, because each step of training reads them all
    Y = np.c_[np.arange(m) % 2, np.arange(m) >= m - 5].astype(float)
    yield 4 * Y[:, :1] - 2, Y, MOST_LAM


@exercise(
    seeded=(0.25, "Trains from the weights that the seed decides"),
    minimum=(0.75, "Brings J close to its minimum, for any sizes and λ"),
    digits=(0.75, "Reads at least 96% of the held-out digits"),
)
def train(draw: Draw) -> Inputs:
    # One input with both targets is fitted in a few steps, and in a different way from each start.
    args = ([2, 3, 1], np.tile(draw.numbers(2), (20, 1)), np.c_[[1.0, 0, 0, 0] * 5], 0.0, 0)
    yield minimised("seeded", 0.1, *args)
    yield Input("seeded", *args, expect=Reseeded(SEED_GAP))
    for X, Y, lam in sharp_problems(draw):
        sizes = [X.shape[1], 1, Y.shape[1]]
        yield minimised("minimum", 0.02, sizes, X, Y, lam, draw.size(0, 10**9))
    # With three clear clusters and units to spare, every start ends within 2% of the same J.
    sizes, labels = [draw.size(3, 5), draw.size(20, 24), 3], np.arange(60) % 3
    X = 2 * np.eye(sizes[0])[draw.rng.permutation(3)[labels]] + draw.numbers(60, sizes[0]) / 2
    lam, seed = draw.number(2.5, 3), draw.size(0, 10**9)
    yield minimised("minimum", 0.1, sizes, X, np.eye(3)[labels], lam, seed)
    X, labels, X_test, test_labels = digits()
    if draw.visible:
        reads = Classifies(X_test, test_labels, 0.96)
        yield Input("digits", [64, 25, 10], X, np.eye(10)[labels], 0.5, 0, expect=reads)
    else:
        # Any training learns a few digits under new names, and weights pasted in do not.
        few = draw.rng.permutation(len(X))[:20]
        X, labels = X[few], draw.rng.permutation(10)[labels[few]]
        reads = Classifies(X, labels, 0.6)
        yield Input("digits", [64, 25, 10], X, np.eye(10)[labels], 0.1, 0, expect=reads)
