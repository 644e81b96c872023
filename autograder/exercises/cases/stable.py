import numpy as np

from autograder.exercises.cases import Input, Inputs, exercise
from autograder.exercises.cases.cost import ANY_DEPTH, ordinary_costs
from autograder.exercises.draw import Draw

MODERATE = "Right for moderate logits, with targets of 0 or 1"
SOFT = "Right for targets between 0 and 1"
FLOAT32 = "Gives an accurate float32 result for float32 arguments"
SHAPES = [(3,), (1,), (2, 3), (4, 4), (30,)]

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


def tail_logits(draw: Draw, dtype: str) -> list[np.ndarray]:
    """Return logits around each point where a formula breaks, then many in between."""
    landmarks = np.array(TAILS[dtype], dtype=float)
    between = np.geomspace(3, landmarks[6], 60) * draw.rng.uniform(0.95, 1.05, 60)
    return [np.stack([sizes, -sizes]) for sizes in (landmarks, between.round(2))]


def logits_and_targets(draw: Draw, dtype: str, also: str = "") -> Inputs:
    for shape in SHAPES if dtype == "float64" else SHAPES[1::2]:
        z, y = draw.numbers(*shape, reach=3), draw.bits(*shape)
        z.flat[2:4], y.flat[2:4] = 0, (0, 1)  # where the halves of a split by sign meet
        yield precise(also.lstrip("+") or "moderate", z, y, dtype)
    for z in tail_logits(draw, dtype):
        yield precise("wrong" + also, z, z < 0, dtype)
        yield precise("right" + also, z, z > 0, dtype)
    yield precise("wrong+right" + also, z.ravel(), draw.bits(z.size), dtype)


def soft_targets(draw: Draw) -> Inputs:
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


def both_tails(draw: Draw) -> Inputs:
    yield from logits_and_targets(draw, "float64")
    yield from logits_and_targets(draw, "float32", "+float32")
    yield from soft_targets(draw)
    for shape in draw.long_shapes():
        yield precise("moderate", draw.numbers(*shape, reach=3), draw.bits(*shape))


@exercise(
    elementwise=True,
    inside=(0.25, "Right where nothing is clipped"),
    clipped=(0.5, "Right where a is clipped, at either end"),
)
def bce_clipped(draw: Draw) -> Inputs:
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


@exercise(
    elementwise=True,
    middle=(0.5, "Right between the thresholds"),
    beyond=(0.75, "Right at and beyond the thresholds"),
    huge=(0.5, "Finite and right for huge logits"),
)
def bce_piecewise(draw: Draw) -> Inputs:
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


bce_with_logits = exercise(
    elementwise=True,
    moderate=(0.25, MODERATE),
    wrong=(1, "Gets the large loss of a confident wrong answer"),
    right=(0.75, "Gets the tiny loss of a confident right answer"),
    soft=(0.25, SOFT),
    float32=(0.5, FLOAT32),
)(both_tails)

output_delta = exercise(
    elementwise=True,
    moderate=(0.25, MODERATE),
    wrong=(0.25, "Right for a confident wrong answer"),
    right=(0.75, "Gets the tiny delta of a confident right answer"),
    soft=(0.25, SOFT),
    float32=(0.25, FLOAT32),
)(both_tails)


@exercise(
    plain=(0.25, "Right for an ordinary network, with λ = 0"),
    penalty=(0.25, "Right when λ > 0"),
    deep=(0.25, ANY_DEPTH),
    saturated=(1, "Finite and right for a saturated network"),
)
def stable_cost(draw: Draw) -> Inputs:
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
