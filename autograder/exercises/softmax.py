"""The checks of `softmax`: each function's cases, then its known mistakes, and last the rubric."""

from collections.abc import Callable, Iterator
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
from autograder.checker.expectations import Between, Blown, Close, Raises
from autograder.exercises.network import NETWORK_AXES, NETWORK_WORDING, NetworkDraw
from autograder.exercises.stable import NAN
from solutions import softmax as solution

DRAW, WORDING, AXES = NetworkDraw, NETWORK_WORDING, NETWORK_AXES


MODERATE = "Right for moderate logits"
HUGE = "Right for huge logits, of either sign"
MASKED = "Right when some logits are −inf"
LARGE = "Right for thousands of examples, or hundreds of classes"


def matrices(draw: NetworkDraw) -> Iterator[tuple[str, np.ndarray]]:
    for shape in [(2, 3), (1, 4), (4, 1), (draw.size(8, 12), draw.size(4, 7))]:
        yield "moderate", draw.numbers(*shape, reach=5)
    # Square, with a logit of 0, and with a tie for the largest logit of each row.
    Z = draw.numbers(4, 4, reach=5)
    Z[0, 1], Z[:, 3] = 0, np.maximum(Z.max(axis=1), 0)
    Z[:, 2] = Z[:, 3]
    yield "moderate", Z
    # Just past where exp overflows, just past where it underflows, and rows far apart.
    for offsets in ([715, 730], [-735, -750], [0, 1000], [5e3, 0, -1e4, 720, -760]):
        yield "huge", draw.numbers(len(offsets), 3, reach=5) + np.array(offsets)[:, None]
    yield "huge", draw.numbers(3, 3) + np.array([[0, -800, 0], [900, 0, -900], [0, -9e3, 9e3]])
    yield "huge", draw.numbers(6, 6, reach=3000)
    for tests, offset, shape in [
        ("masked", 0, (2, 3)),
        ("masked", 0, (6, 5)),
        ("huge+masked", 2000, (4, 4)),
        ("huge+masked", -2000, (3, 5)),
    ]:
        Z = draw.numbers(*shape, reach=5) + offset
        for row in Z:
            row[draw.rng.permutation(len(row))[: draw.size(1, len(row) - 1)]] = -np.inf
        yield tests, Z
    for shape in [(draw.many(), 2), (2, draw.wide())]:
        yield "large", draw.numbers(*shape, reach=12)


def corners() -> Iterator[tuple[str, np.ndarray]]:
    """Yield logits that a test of the whole array can take for safe ones, or for probabilities."""
    for row in ([0, 0], [3], [0.25, 0.75], [0, -12]):
        yield "moderate", np.array([row], dtype=float)
    for row in ([450, -450], [0, -744], [-744, -745], [708.9, 708.8, 708.7, 708.6]):
        yield "huge", np.array([row], dtype=float)
    yield "huge", np.array([[1.0, 2], [-1000, -1001]])
    yield "large", np.array([[0] + [-25.1] * 299])  # terms that count only together


@exercise(
    moderate=(0.5, MODERATE),
    huge=(2, HUGE),
    masked=(0.5, MASKED),
    empty=(0.5, "Gives −inf for a row of nothing but −inf"),
    large=(0.25, LARGE),
)
def logsumexp(draw: NetworkDraw) -> Inputs:
    for tests, Z in matrices(draw):
        yield Input(tests, Z, rtol=1e-10)
    for tests, offset, shape in [
        ("empty", 0, (2, 2)),
        ("empty", 0, (5, 3)),
        ("huge+empty", 1e3, (3, 4)),
    ]:
        Z = draw.numbers(*shape) + offset
        Z[draw.size(0, len(Z) - 1)] = -np.inf
        yield Input(tests, Z, rtol=1e-10)
    for tests, Z in [*corners(), ("huge+empty", np.full((2, 2), -np.inf))]:
        yield Corner(tests, Z, rtol=1e-10)


SQUARE = np.array([[0.5, -1.0, 2.0], [1.5, 0.3, -0.7], [-2.0, 1.0, 0.4]])
OBLONG = SQUARE[:2]
HIGH, LOW = np.array([[1000.0, 1000.0]]), np.array([[-1000.0, -1000.0]])
APART = np.array([[0.0, 0.0], [1000.0, 1000.0]])
GAP, SPREAD, ONE_MASKED = (np.array([[0.0, z]]) for z in (-720, -800, -np.inf))
Arguments = Callable[[np.ndarray], list[np.ndarray]]


def slipped_logsumexp(pick: Pick, Z: np.ndarray) -> np.ndarray:
    peaks = Z.max(axis=1)
    shifts = {"wrong-axis:no-keepdims": peaks, "wrong-axis:max": Z.max(axis=0)}
    powers = np.exp(Z - pick(peaks[:, None], shifts))
    sums = {"wrong-axis:sum": powers.sum(axis=0), "wrong-axis:sum-all": powers.sum()}
    logs = np.log(pick(powers.sum(axis=1), sums))
    added = {"shift-not-restored": 0, "wrong-axis:max": Z.max(axis=0)}
    whole = {
        "wrong-axis": solution.logsumexp(Z.T),
        "wrong-axis:all": solution.logsumexp(Z.reshape(1, -1))[0],
    }
    return pick(logs + pick(peaks, added), whole)


def shift_symptoms(args: Arguments) -> list[Symptom]:
    """args(Z) gives the function's arguments for the logits Z."""
    sound = (args(OBLONG), RIGHT)
    # NumPy's message when a vector of row maxima meets the matrix it came from.
    unbroadcast = Raises(r"broadcast together with shapes \(2,3\) \(2,\)")
    return [
        ("wrong-axis", [(args(OBLONG), unbroadcast)]),
        ("no-max-shift", [sound, (args(HIGH), Blown())]),
        ("wrong-shift", [sound, (args(LOW), Blown())]),
        ("wrong-shift", [sound, (args(APART), Blown())]),
        # exp(720) overflows, but exp(−720) is not yet 0, so the log of a softmax is still finite.
        *(("wrong-shift", [sound, (args(gap), Blown())]) for gap in (GAP, -GAP)),
        ("wrong-shift", [sound, (args(SPREAD), RIGHT), (args(3 * SPREAD), Blown())]),
        scalar_only(args(OBLONG)),
    ]


def special_rows(function: Any, args: Arguments) -> list[Symptom]:
    """Symptoms of being right for ordinary rows, but not with a logit of −inf, or with a tie."""
    sound, as_zero = (args(OBLONG), RIGHT), np.array(function(*args(np.zeros((1, 2)))))
    return [
        ("masked-as-zero", [sound, (args(ONE_MASKED[:, ::-1]), Close(as_zero))]),
        ("tied-maximum", [sound, (args(SQUARE), RIGHT), (args(np.array([[1.5, 1.5, 0]])), WRONG)]),
    ]


def underflow_symptoms(function: Any, args: Arguments, capped: Between) -> list[Symptom]:
    """Symptoms of forming the probabilities first, with and without a floor under them."""
    # Loose, because adding a little inside the logarithm caps it as clipping does.
    sound = [(args(Z), Close(np.array(function(*args(Z))), rtol=1e-2)) for Z in (OBLONG, HIGH)]
    return [
        ("log-of-softmax", [*sound, (args(SPREAD), Blown())]),
        ("clip-caps-loss", [*sound, (args(SPREAD), capped)]),
    ]


@logsumexp.mistakes(
    [OBLONG],
    [SQUARE],
    symptoms=[
        *shift_symptoms(lambda Z: [Z]),
        ("inf-minus-inf", [([OBLONG], RIGHT), ([np.full((1, 2), -np.inf)], NAN)]),
        *special_rows(solution.logsumexp, lambda Z: [Z]),
    ],
)
def logsumexp_mistakes(pick: Pick, Z: np.ndarray) -> np.ndarray:
    result = slipped_logsumexp(pick, Z)
    return pick(result, {"wrong-axis:kept": np.reshape(result, (-1, 1))})


@exercise(moderate=(0.5, MODERATE), huge=(1.5, HUGE), masked=(0.5, MASKED), large=(0.25, LARGE))
def log_softmax(draw: NetworkDraw) -> Inputs:
    for tests, Z in matrices(draw):
        yield Input(tests, Z, atol=1e-9)
    for tests, Z in corners():
        yield Corner(tests, Z, atol=1e-9)


def slipped_log_softmax(pick: Pick, Z: np.ndarray) -> np.ndarray:
    # A wrong shift made first is never undone, unlike one made inside logsumexp.
    Z = Z - pick(0, {"wrong-axis:first": Z.max(axis=1), "wrong-axis:first-max": Z.max(axis=0)})
    totals = slipped_logsumexp(pick, Z)
    across = {"wrong-axis:across": totals, "wrong-axis:columns": solution.logsumexp(Z.T)}
    logs = Z - pick(np.reshape(totals, (-1, 1)), across)
    shifted = Z - Z.max(axis=1, keepdims=True)
    forms = {
        "log-missing": np.exp(logs),
        "cost-sign": -logs,
        "wrong-axis:one-total": shifted - np.log(np.exp(shifted).sum()),
    }
    return pick(logs, forms)


log_softmax.mistakes(
    [OBLONG],
    [SQUARE],
    symptoms=[
        *shift_symptoms(lambda Z: [Z]),
        *underflow_symptoms(solution.log_softmax, lambda Z: [Z], Between(-790, 1e-3)),
        *special_rows(solution.log_softmax, lambda Z: [Z]),
    ],
)(slipped_log_softmax)


@exercise(
    moderate=(0.5, "Right for moderate logits, with one-hot targets"),
    soft=(0.25, "Right when a target is spread over several classes"),
    huge=(1.25, HUGE),
    masked=(0.5, "Right when a logit is −inf and its target is 0"),
    large=(0.25, LARGE),
)
def softmax_cross_entropy(draw: NetworkDraw) -> Inputs:
    for tests, Z in matrices(draw):
        possible = np.isfinite(Z)
        # The least likely class has the loss that is hardest to get.
        least = np.where(possible, Z, np.inf).argmin(axis=1)
        any_one = (draw.rng.random(Z.shape) * possible).argmax(axis=1)
        for labels in {"huge": [least], "large": [any_one]}.get(tests, [least, any_one]):
            yield Input(tests, Z, np.eye(Z.shape[1])[labels], atol=1e-9)
        if tests == "large":  # fractions would not compress
            continue
        shares = draw.fractions(*Z.shape) ** 3 * possible  # cubed, so that some are tiny
        soft = "soft" if tests == "moderate" else f"soft+{tests}"
        yield Input(soft, Z, shares / shares.sum(axis=1, keepdims=True), atol=1e-9)
    for tests, Z in corners():
        yield Corner(tests, *with_target(Z), atol=1e-9)
    for tests, z, y in [("soft", -5, 0.005), ("soft+huge", -1e4, 5e-9)]:
        yield Corner(tests, np.array([[0.0, z]]), np.array([[1 - y, y]]), atol=1e-9)


def with_target(Z: np.ndarray, column: int = -1) -> list[np.ndarray]:
    return [Z, np.eye(Z.shape[1])[[column] * len(Z)]]


@softmax_cross_entropy.mistakes(
    [OBLONG, np.eye(3)[[1, 2]]],
    [SQUARE, np.eye(3)[[0, 2, 2]]],
    [OBLONG, np.array([[0.2, 0.7, 0.1], [0.6, 0.0, 0.4]])],
    symptoms=[
        *shift_symptoms(with_target),
        *underflow_symptoms(solution.softmax_cross_entropy, with_target, Between(1, 790)),
        ("zero-times-inf", [(with_target(OBLONG), RIGHT), (with_target(ONE_MASKED, 0), Blown())]),
        *special_rows(solution.softmax_cross_entropy, with_target),
    ],
)
def softmax_cross_entropy_mistakes(pick: Pick, Z: np.ndarray, Y: np.ndarray) -> float:
    logs = slipped_log_softmax(pick, Z)
    hardened = {
        "one-hot-assumed": np.eye(Y.shape[1])[Y.argmax(axis=1)],
        "one-hot-assumed:any": np.ceil(Y),
        "one-hot-assumed:whole": np.floor(Y),
    }
    Y = pick(Y, hardened)
    products = {"matmul-for-elementwise": Y.T @ logs, "matmul-for-elementwise:rows": Y @ logs.T}
    counts = {"missing-1-over-m": 1, "mean-over-outputs": Z.size, "wrong-count": Z.shape[1]}
    return -pick(Y * logs, products).sum() / pick(len(Z), counts)


RUBRIC_SECTION = "max-shift"
RUBRIC = """
At a low temperature the largest logit, 2/T, makes up nearly all of the sum, so the log of the sum
is 2/T and the loss is 2/T − 1.5/T = 0.5/T. The plain formula computes exp(2/T), which overflows
once 2/T passes about 710, below T ≈ 0.003. The probability then comes out as 0, or as inf/inf once
the top overflows too, although the true loss there is only about 180.

- **Half the points:** the loss is the gap between the two largest logits over T, which is 0.5/T.
- **Half the points:** the sum's largest exponential overflows, at about T = 2/710.
"""
