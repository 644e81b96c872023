import numpy as np
from numpy.typing import ArrayLike

from autograder.exercises.cases import Input, Inputs, exercise
from autograder.exercises.draw import LEAST_LAM, MOST_LAM, Draw

SHALLOW = "Right with one hidden layer"
ANY_DEPTH = "Right at any depth"
LARGE = "Right for thousands of examples, or hundreds of units"


def ordinary_logits(draw: Draw) -> Inputs:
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


sigmoid = exercise(
    elementwise=True, vector=(0.5, "Right for a vector"), matrix=(0.25, "Right for a matrix")
)(ordinary_logits)


@exercise(
    full=(0.5, "Right when every class occurs"),
    sparse=(0.25, "Right when some classes do not occur"),
)
def one_hot(draw: Draw) -> Inputs:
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


@exercise(shallow=(1.5, SHALLOW), deep=(1, ANY_DEPTH), large=(0.25, LARGE))
def forward(draw: Draw) -> Inputs:
    kinds = {"shallow": draw.shallow(), "deep": draw.deep(), "large": draw.large()}
    for tests, shapes in kinds.items():
        for sizes, m in shapes:
            yield Input(tests, draw.thetas(sizes), draw.numbers(m, sizes[0]))
    yield Input("shallow", draw.thetas([2, 4, 3]), draw.numbers(8, 2, reach=10))
    for scale in (1000, 0.001):
        yield Input("shallow", *draw.rescaled(scale)[:2])


@exercise(
    plain=(0.25, "Right when the bias weights are zero"),
    bias=(1, "Right with any bias weights"),
    deep=(0.25, ANY_DEPTH),
    large=(0.25, LARGE),
)
def penalty(draw: Draw) -> Inputs:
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


def ordinary_costs(draw: Draw, large: str = "large") -> Inputs:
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


cost = exercise(
    plain=(1.25, "Right when λ = 0"),
    penalty=(0.75, "Right when λ > 0"),
    deep=(0.5, ANY_DEPTH),
    large=(0.25, LARGE),
)(ordinary_costs)
