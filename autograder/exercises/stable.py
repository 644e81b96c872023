"""The checks of `stable`: each function's cases, then its known mistakes, and last the rubric."""

from itertools import product
from typing import Any

import numpy as np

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
from autograder.authoring.mistakes import Sign
from autograder.checker.expectations import Between, Blown, Close
from autograder.exercises.cost import (
    ANY_DEPTH,
    COST_PROBES,
    COST_SYMPTOMS,
    ordinary_costs,
    slipped_cost,
)
from autograder.exercises.network import NETWORK_AXES, NETWORK_WORDING, NetworkDraw, confident
from solutions import stable as solution
from solutions.cost import sigmoid

DRAW, WORDING, AXES = NetworkDraw, NETWORK_WORDING, NETWORK_AXES


MODERATE = "Right for moderate logits, with targets of 0 or 1"
SOFT = "Right for targets between 0 and 1"
FLOAT32 = "Gives an accurate float32 result for float32 arguments"
SHAPES = [(3,), (1,), (2, 3), (4, 4), (30,)]
MIXED_TARGETS = np.array([0, 0.3, 1])

# Relative accuracy, down to the smallest number that each type holds in full precision.
RTOL = {"float64": 1e-12, "float32": 1e-4}
TAILS = {
    "float64": [40, 20, 30, 37, 100, 700, 710, 800, 1e4, 1e17, 1e300],
    "float32": [20, 9, 17, 40, 85, 89, 110, 1e4, 1e9, 1e37],
}


def precise(tests: str, z: np.ndarray, y: np.ndarray, dtype: str = "float64") -> Input:
    floor = float(np.finfo(dtype).smallest_normal)
    kept = dtype if dtype == "float32" else ""
    return Input(tests, z.astype(dtype), y.astype(dtype), rtol=RTOL[dtype], atol=floor, dtype=kept)


def tail_logits(draw: NetworkDraw, dtype: str) -> list[np.ndarray]:
    """Return logits around each point where a formula breaks, then many in between."""
    landmarks = np.array(TAILS[dtype], dtype=float)
    between = np.geomspace(3, landmarks[6], 60) * draw.rng.uniform(0.95, 1.05, 60)
    return [np.stack([sizes, -sizes]) for sizes in (landmarks, between.round(2))]


def logits_and_targets(draw: NetworkDraw, dtype: str, also: str = "") -> Inputs:
    for shape in SHAPES if dtype == "float64" else SHAPES[1::2]:
        z, y = draw.numbers(*shape, reach=3), draw.bits(*shape)
        z.flat[2:4], y.flat[2:4] = 0, (0, 1)  # where the halves of a split by sign meet
        yield precise(also.lstrip("+") or "moderate", z, y, dtype)
    for z in tail_logits(draw, dtype):
        yield precise("wrong" + also, z, z < 0, dtype)
        yield precise("right" + also, z, z > 0, dtype)
    yield precise("wrong+right" + also, z.ravel(), draw.bits(z.size), dtype)


def soft_targets(draw: NetworkDraw) -> Inputs:
    # Absolute accuracy too, because σ(z) − y can come out close to 0.
    for shape in SHAPES[::2]:
        z = draw.numbers(*shape, reach=3)
        yield Input("soft", z, draw.fractions(*shape), rtol=1e-12, atol=1e-13)
    for z in tail_logits(draw, "float64"):
        yield Input("wrong+soft", z, draw.fractions(*z.shape), rtol=1e-12, atol=1e-13)
    # Soft and hard targets in one array, where the hard ones still have their tails to keep.
    z, y = draw.numbers(24, reach=60), draw.rng.permutation([0, 1, *draw.fractions(1)] * 8)
    yield Input("wrong+right+soft", z, y, rtol=1e-12, atol=np.where(y % 1, 1e-13, 0))
    z, y = (array.astype("float32") for array in (draw.numbers(9, reach=3), draw.fractions(9)))
    yield Input("soft+float32", z, y, rtol=1e-4, atol=1e-6, dtype="float32")


def both_tails(draw: NetworkDraw) -> Inputs:
    yield from logits_and_targets(draw, "float64")
    yield from logits_and_targets(draw, "float32", "+float32")
    yield from soft_targets(draw)
    for shape in draw.long_shapes():
        yield precise("moderate", draw.numbers(*shape, reach=3), draw.bits(*shape))
    # Each is alone, since a formula may be chosen by looking at the whole array.
    for z, y in product((12, -12, 19, -19, 35, -35), (0, 1)):
        yield Corner("right" if (z > 0) == y else "wrong", *at(z, y), rtol=RTOL["float64"], atol=0)


@exercise(
    elementwise=True,
    inside=(0.25, "Right where nothing is clipped"),
    clipped=(0.5, "Right where a is clipped, at either end"),
)
def bce_clipped(draw: NetworkDraw) -> Inputs:
    for shape in SHAPES:
        yield Input("inside", draw.fractions(*shape), draw.bits(*shape), 1e-9, rtol=1e-6)
    yield Input("inside", draw.fractions(8), draw.fractions(8), 1e-9, rtol=1e-6)
    for shape in draw.long_shapes():
        a = abs(draw.numbers(*shape, reach=0.9))
        yield Input("inside", a, draw.bits(*shape), 1e-9, rtol=1e-6)
    for eps in (0.01, draw.number(0.41, 0.49), 1e-5, 1e-9):
        a = np.array([0, eps / 2, eps, 2 * eps, draw.number(0.4, 0.6)])
        a = np.tile([*a, *(1 - a)], (2, 1))
        yield Input("clipped", a, np.indices(a.shape)[0].astype(float), eps, rtol=1e-6)
        yield Input("clipped", a[0], draw.fractions(a.shape[1]), eps, rtol=1e-6)
    yield Corner("inside", np.array([0.2, 0.3, 0.2]), MIXED_TARGETS, 1e-9, rtol=1e-6)
    for activation, y in product((0, 0.001, 0.999, 1), (0, 1)):
        yield Corner("clipped", *at(activation, y, 0.01), rtol=1e-6)
    yield Corner("clipped", *at(0.2, 1, 0.5), rtol=1e-6)


SMALL_LOGITS = [np.array([1.5, -0.5, 2.0, -1.0]), np.array([1.0, 1.0, 0.0, 0.0])]
SINGLE = [array.astype("float32") for array in SMALL_LOGITS]
ZERO, NAN, INF = (Close(np.array([value]), atol=0) for value in (0.0, np.nan, np.inf))


def at(z: float, y: float, *rest: Any) -> list[Any]:
    return [np.array([float(z)]), np.array([float(y)]), *rest]


def tiny(z: float, y: float, function: Any = solution.bce_with_logits) -> Sign:
    """The result at (z, y) is right to six digits, however small it is."""
    return at(z, y), Close(function(*at(z, y)), rtol=1e-6, atol=0)


def promoted(function: Any) -> Symptom:
    widened = Close(function(*SINGLE), rtol=1e-4, dtype="float64")
    return "float32-promoted", [(SINGLE, widened)]


def hard_targets(args: list[Any]) -> Symptom:
    """The second of the arguments holds targets of 0 and 1."""
    softened = [args[0], 0.2 + 0.5 * args[1], *args[2:]]
    return "hard-targets-assumed", [(args, RIGHT), (softened, WRONG)]


def mixed(pick: Pick, y: np.ndarray, ones: np.ndarray, zeros: np.ndarray) -> np.ndarray:
    """Return the loss from log a and log(1 − a)."""
    terms = {
        "missing-negative-term": -y * ones,
        "targets-swapped": -y * zeros - (1 - y) * ones,
        "cost-sign": y * ones + (1 - y) * zeros,
        "cost-sign:first-term": y * ones - (1 - y) * zeros,
        "cost-sign:second-term": -y * ones + (1 - y) * zeros,
    }
    losses = pick(-y * ones - (1 - y) * zeros, terms)
    return pick(losses, {"not-elementwise": losses.mean(), "not-elementwise:sum": losses.sum()})


ENDS = [np.array([0.0, 0.3, 1.0, 0.0, 0.8, 1.0]), np.array([1.0, 1.0, 1.0, 0.0, 0.0, 0.0]), 0.01]
INSIDE = [np.array([0.3, 0.8]), np.array([1.0, 0.0]), 0.01]


@bce_clipped.mistakes(
    INSIDE,
    ENDS,
    symptoms=[
        scalar_only(ENDS),
        (
            "clip-ignores-eps",
            [(INSIDE, RIGHT), *((at(0, 1, eps), Between(6, 800)) for eps in (0.01, 0.4))],
        ),
        ("only-ends-replaced", [(ENDS, RIGHT), (at(1e-4, 1, 0.01), Close(-np.log([1e-4])))]),
        hard_targets(ENDS),
    ],
)
def bce_clipped_mistakes(pick: Pick, a: np.ndarray, y: np.ndarray, eps: float) -> np.ndarray:
    clips = {
        "clip-one-sided": np.maximum(a, eps),
        "clip-one-sided:top": np.minimum(a, 1 - eps),
        "log-of-saturated-sigmoid": a,
    }
    kept = pick(np.clip(a, eps, 1 - eps), clips)
    ones, zeros = pick((kept, 1 - kept), {"eps-added": (a + eps, 1 - a + eps)})
    return mixed(pick, y, np.log(ones), np.log(zeros))


@exercise(
    elementwise=True,
    middle=(0.5, "Right between the thresholds"),
    beyond=(0.75, "Right at and beyond the thresholds"),
    huge=(0.5, "Finite and right for huge logits"),
)
def bce_piecewise(draw: NetworkDraw) -> Inputs:
    for shape in SHAPES[:-1] + draw.long_shapes():
        yield Input("middle", draw.numbers(*shape, reach=5), draw.bits(*shape), 10.0)
    yield Input("middle", np.append(0, draw.numbers(7, reach=5)), draw.fractions(8), 10.0)
    yield Input("middle", draw.numbers(40, reach=14), draw.bits(40), 15.0)
    for threshold in (3.0, draw.number(4, 9), 15.0):
        sizes = np.array([1, threshold - 0.25, threshold, threshold + 0.25, 2 * threshold])
        z = np.tile([*sizes, *-sizes], (2, 1))
        yield Input("beyond", z, np.indices(z.shape)[0].astype(float), threshold)
        yield Input("beyond", z[0], draw.fractions(z.shape[1]), threshold)
    z = tail_logits(draw, "float64")[0] * draw.number(1.5, 2)
    for y in (z < 0, z > 0, draw.fractions(*z.shape)):
        yield Input("huge", z, y.astype(float), 15.0)
    yield Corner("middle", np.ones(3), MIXED_TARGETS, 10.0)
    for size, sign in product((3, 3 + 1e-10, 4), (1, -1)):
        yield Corner("beyond", *at(sign * size, sign > 0, 3.0))


def blown_tails(sound: Sign) -> list[Symptom]:
    """Symptoms of a loss that is right for moderate logits and breaks far out."""
    far = [at(z, y) for z in (800, -800) for y in (0, 1)]
    wrong_sides = [at(5000, 0), at(-5000, 1)]
    return [
        ("log-of-saturated-sigmoid", [sound, (at(40, 0), Blown())]),
        *(("clip-caps-loss", [sound, (args, Between(1, 1000))]) for args in wrong_sides),
        # Right branches joined by masks are NaN far out too, but they keep a tiny loss.
        ("mask-times-inf", [sound, (at(-34, 0), Between(1e-15, 3e-15)), *((a, NAN) for a in far)]),
        *(("stable-branch-flipped", [sound, *((a, kind) for a in far)]) for kind in (NAN, INF)),
        *(("softplus-overflow", [sound, (args, Blown())]) for args in far),
    ]


SPLIT = [np.tile([-5.2, -3.0, -1.3, 0.6, 3.0, 4.1], 2), np.repeat([0.0, 1.0], 6), 3.0]


@bce_piecewise.mistakes(
    SPLIT,
    symptoms=[
        scalar_only(SPLIT),
        # Multiplying by a mask does not remove an inf: it makes it NaN.
        ("mask-times-inf", [(SPLIT, RIGHT), (at(-800, 1, 3.0), NAN)]),
        ("mask-times-inf", [(SPLIT, RIGHT), (at(800, 0, 3.0), NAN)]),
        hard_targets(SPLIT),
    ],
)
def bce_piecewise_mistakes(
    pick: Pick, z: np.ndarray, y: np.ndarray, threshold: float
) -> np.ndarray:
    def log_sigmoid(t: np.ndarray) -> np.ndarray:
        splits = {
            "threshold-ignored": False,
            "threshold-boundary": abs(t) >= threshold,
            "threshold-boundary:high": (t >= threshold) | (t < -threshold),
            "threshold-boundary:low": (t > threshold) | (t <= -threshold),
        }
        outer = {
            "stable-branch-flipped": np.maximum(t, 0),
            "clip-caps-loss": np.where(t < 0, -threshold, 0),
            "clip-caps-loss:logit": np.log(sigmoid(np.sign(t) * threshold)),
        }
        beyond = pick(abs(t) > threshold, splits)
        return np.where(beyond, pick(np.minimum(t, 0), outer), np.log(sigmoid(t)))

    return mixed(pick, y, log_sigmoid(z), log_sigmoid(-z))


bce_with_logits = exercise(
    elementwise=True,
    moderate=(0.25, MODERATE),
    wrong=(1, "Gets the large loss of a confident wrong answer"),
    right=(0.75, "Gets the tiny loss of a confident right answer"),
    soft=(0.25, SOFT),
    float32=(0.5, FLOAT32),
)(both_tails)


# Loose, because adding 1e-7 inside the logarithm caps the loss as clipping does.
SOUND: Sign = (SMALL_LOGITS, Close(solution.bce_with_logits(*SMALL_LOGITS), rtol=1e-2))
ROUNDED = Close(np.log(1 + np.exp([-34.0])), rtol=1e-6, atol=0)


@bce_with_logits.mistakes(
    SMALL_LOGITS,
    symptoms=[
        scalar_only(SMALL_LOGITS),
        *blown_tails(SOUND),
        ("log1p-omitted", [SOUND, (at(40, 1), ZERO), (at(-40, 0), ZERO), (at(-34, 0), ROUNDED)]),
        ("tail-cancellation", [SOUND, (at(40, 1), ZERO), tiny(-40, 0)]),
        ("tail-cancellation", [SOUND, (at(-40, 0), ZERO), tiny(40, 1)]),
        promoted(solution.bce_with_logits),
        hard_targets(SMALL_LOGITS),
    ],
)
def bce_with_logits_mistakes(pick: Pick, z: np.ndarray, y: np.ndarray) -> np.ndarray:
    size = pick(-abs(z), {"stable-branch-flipped": abs(z)})
    ones, zeros = (np.minimum(t, 0) - np.log1p(np.exp(size)) for t in (z, -z))
    return mixed(pick, y, ones, zeros)


output_delta = exercise(
    elementwise=True,
    moderate=(0.25, MODERATE),
    wrong=(0.25, "Right for a confident wrong answer"),
    right=(0.75, "Gets the tiny delta of a confident right answer"),
    soft=(0.25, SOFT),
    float32=(0.25, FLOAT32),
)(both_tails)


@output_delta.mistakes(
    SMALL_LOGITS,
    symptoms=[
        scalar_only(SMALL_LOGITS),
        ("factors-not-cancelled", [(SMALL_LOGITS, RIGHT), (at(40, 0), NAN)]),
        # A flipped split overflows below 0 as well, where eᶻ/(1 + eᶻ) alone is still right.
        *(
            ("stable-branch-flipped", [(SMALL_LOGITS, RIGHT), (at(800, 0), NAN), *below])
            for below in ([(at(-720, 0), ZERO)], [(at(-720, 0), NAN), (at(40, 1), ZERO)])
        ),
        *(("sigmoid-overflow", [(SMALL_LOGITS, RIGHT), (at(z, 0), NAN)]) for z in (800, -800)),
        ("tail-cancellation", [(SMALL_LOGITS, RIGHT), (at(40, 1), ZERO)]),
        ("tail-cancellation", [(SMALL_LOGITS, RIGHT), (at(-40, 0), ZERO)]),
        promoted(solution.output_delta),
        hard_targets(SMALL_LOGITS),
    ],
)
def output_delta_mistakes(pick: Pick, z: np.ndarray, y: np.ndarray) -> np.ndarray:
    activations = {
        "sigmoid-sign": sigmoid(-z),
        "sigmoid-missing": z,
        "sigmoid-missing-parens": 1 + np.exp(-z),
    }
    a = pick(sigmoid(z), activations)
    two_sided = (1 - y) * (1 + np.exp(-z)) - y * (1 + np.exp(z))
    delta = pick(a - y, {"delta-sign": y - a, "sigmoid-missing-parens:two-sided": two_sided})
    return pick(delta, {"output-delta-wrong-loss": delta * a * (1 - a)})


@exercise(
    plain=(0.25, "Right for an ordinary network, with λ = 0"),
    penalty=(0.25, "Right when λ > 0"),
    deep=(0.25, ANY_DEPTH),
    saturated=(1, "Finite and right for a saturated network"),
)
def stable_cost(draw: NetworkDraw) -> Inputs:
    def saturated(tests: str, sizes: list[int], m: int, scale: float, lam: float) -> Input:
        thetas, X, Y = draw.problem(sizes, m)
        # The same example with opposite targets makes sure of a confident wrong answer.
        X, Y = np.vstack([X, X[:1]]), np.vstack([Y, 1 - Y[:1]])
        # Jitter keeps a tidy hidden logit from being 0, where rounding would decide its sign.
        thetas = [scale * theta + draw.fractions(*theta.shape) for theta in thetas]
        return Input(tests, thetas, X, Y, lam, rtol=1e-6)

    yield from ordinary_costs(draw, large="plain")
    for (sizes, m), scale in zip(draw.shallow(), [100, 1e3, 1e4, 1e6, 40, 1e3], strict=True):
        yield saturated("saturated", sizes, m, scale, 0.0)
    yield saturated("penalty+saturated", [3, 4, 2], 5, 300, draw.number(0.01, 0.05))
    for sizes, m in draw.deep()[::2]:
        yield saturated("deep+saturated", sizes, m, 2e3, 0.0)
    for z, y in [(13, 1), (-13, 0), (35, 0), (-35, 1)]:
        yield Corner("saturated", *with_output(z, y), rtol=1e-6, atol=1e-6)
    # A large weight magnifies any floor under a hidden activation.
    magnifying = [np.array([[-100.0, 0]]), np.array([[2, 2e6]])]
    yield Corner("saturated", magnifying, *with_output(0, 0)[1:], rtol=1e-6)


def with_output(z: float, y: float) -> list[Any]:
    """Return stable_cost's arguments for one example whose output logit is z."""
    return [*confident(z, y), 0.0]


def in_network(symptom: Symptom) -> Symptom:
    name, (sound, *signs) = symptom
    return name, [sound, *((with_output(z[0], y[0]), number(sign)) for (z, y), sign in signs)]


def number(sign: Any) -> Any:
    return Close(sign.value.reshape(())) if isinstance(sign, Close) else sign


ORDINARY: Sign = (COST_PROBES[0], Close(np.array(solution.stable_cost(*COST_PROBES[0])), rtol=1e-2))
SATURATED_INSIDE = [[np.array([[900.0, 0], [-900, 0]]), np.ones((1, 3))], *with_output(0, 1)[1:]]


stable_cost.mistakes(
    *COST_PROBES,
    symptoms=[
        *map(in_network, blown_tails(ORDINARY)),
        ("sigmoid-overflow", [ORDINARY, (SATURATED_INSIDE, Blown())]),
        *COST_SYMPTOMS,
    ],
)(slipped_cost)


RUBRIC_SECTION = "fix-clip"
RUBRIC = """
Beyond the clip, the loss is a constant, so its true slope is 0, while σ(z) − y stays near ±1. An
optimiser with a line search compares values of J with what the gradient predicts. Here it sees no
fall where one is promised, so it takes poor steps or stops, and it cannot tell a slightly wrong
network from a badly wrong one. Plain gradient descent never looks at J, so only its report is
wrong.

- **Half the points:** the clipped loss is flat there, and so disagrees with the gradient.
- **Half the points:** a line search uses the value of J, and plain gradient descent does not.
"""
