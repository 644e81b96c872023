from autograder.exercises.cases import Input, Inputs, exercise
from autograder.exercises.cases.cost import ANY_DEPTH, LARGE, SHALLOW, ordinary_logits
from autograder.exercises.draw import Draw, Problem
from solutions import backprop
from solutions.cost import forward

sigmoid_gradient = exercise(
    elementwise=True, vector=(0.75, "Right for a vector"), matrix=(1, "Right for a matrix")
)(ordinary_logits)


@exercise(
    output=(0.5, "Right with no hidden layer"),
    shallow=(2, SHALLOW),
    deep=(1, "Right with several hidden layers"),
    large=(0.25, LARGE),
)
def deltas(draw: Draw) -> Inputs:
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


@exercise(
    single=(0.25, "Right for one example, with λ = 0"),
    batch=(1.5, "Right for a batch"),
    penalty=(1, "Right when λ > 0"),
    deep=(0.75, ANY_DEPTH),
    large=(0.25, LARGE),
)
def gradients(draw: Draw) -> Inputs:
    def call(tests: str, problem: Problem, lam: float) -> Input:
        thetas, X, Y = problem
        activations = forward(thetas, X)
        return Input(tests, thetas, activations, backprop.deltas(thetas, activations, Y), lam)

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
