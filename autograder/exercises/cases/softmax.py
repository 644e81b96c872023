from collections.abc import Iterator

import numpy as np

from autograder.exercises.cases import Input, Inputs, exercise
from autograder.exercises.draw import Draw

MODERATE = "Right for moderate logits"
HUGE = "Right for huge logits, of either sign"
MASKED = "Right when some logits are −inf"
LARGE = "Right for thousands of examples, or hundreds of classes"


def matrices(draw: Draw) -> Iterator[tuple[str, np.ndarray]]:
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


@exercise(
    moderate=(0.5, MODERATE),
    huge=(2, HUGE),
    masked=(0.5, MASKED),
    empty=(0.5, "Gives −inf for a row of nothing but −inf"),
    large=(0.25, LARGE),
)
def logsumexp(draw: Draw) -> Inputs:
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


@exercise(moderate=(0.5, MODERATE), huge=(1.5, HUGE), masked=(0.5, MASKED), large=(0.25, LARGE))
def log_softmax(draw: Draw) -> Inputs:
    for tests, Z in matrices(draw):
        yield Input(tests, Z, atol=1e-9)


@exercise(
    moderate=(0.5, "Right for moderate logits, with one-hot targets"),
    soft=(0.25, "Right when a target is spread over several classes"),
    huge=(1.25, HUGE),
    masked=(0.5, "Right when a logit is −inf and its target is 0"),
    large=(0.25, LARGE),
)
def softmax_cross_entropy(draw: Draw) -> Inputs:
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
