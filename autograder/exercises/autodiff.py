"""The checks of `autodiff`: each function's cases, then its known mistakes, and last the rubric."""

from collections.abc import Iterator
from itertools import permutations
from typing import Any

import numpy as np

from autograder.authoring import (
    RIGHT,
    WRONG,
    Corner,
    Draw,
    Input,
    Inputs,
    Pick,
    exercise,
    scalar_only,
)
from autograder.checker.expectations import Close, Raises, Shaped
from autograder.exercises.autodiff_given import Tape
from autograder.exercises.digits import load_digits
from solutions import autodiff as solution
from solutions.cost import sigmoid

Shape = tuple[int, ...]
Graph = list[Any]  # the arguments of backward


class GraphDraw(Draw):
    def array(self, shape: Shape) -> np.ndarray:
        return self.numbers(*shape) if shape else self.numbers(1).reshape(())

    def lengths(self) -> list[int]:
        """Return four small lengths, no two alike, so that a wrong axis shows."""
        return [2, 3, 4, 5] if self.visible else self.rng.permutation([2, 3, 4, 5]).tolist()

    def long(self) -> int:
        return self.size(260, 300)

    def away_from_0(self, *shape: int) -> np.ndarray:
        return self.signs(*shape) * self.rng.uniform(0.3, 1.5, shape).round(1)


DRAW, DATASETS = GraphDraw, [load_digits]
draw = GraphDraw("autodiff probes")

ROW, COLUMN = np.array([0.5, -1.0, 2.0]), np.array([[1.0], [-0.5]])
WIDE = np.array([[1.0, 2.0, 3.0], [4.0, 0.5, -1.0]])
SQUARE = np.array([[1.0, 2.0], [4.0, -0.5]])
STACK = np.array([WIDE, 2 - WIDE[:, ::-1]])


def counted(shape: Shape, start: float = 1) -> np.ndarray:
    return (start + np.arange(np.prod(shape))).reshape(shape)


def broadcasts() -> Iterator[tuple[Shape, ...]]:
    """Yield every way in which two axes can be broadcast: two shapes, and then the result's."""
    shapes: list[Shape] = [(), (1,), (2,), (2, 1), (1, 2), (2, 2)]
    for first, second in permutations(shapes, 2):
        yield first, second, np.broadcast_shapes(first, second)


@exercise(
    front=(0.5, "Right when axes were put in front, or nothing was broadcast"),
    stretched=(0.5, "Right when axes of length 1 were stretched"),
    both=(0.25, "Right when both happened"),
)
def unbroadcast(draw: GraphDraw) -> Inputs:
    a, b, c, d = draw.lengths()
    shapes: dict[str, list[tuple[Shape, Shape]]] = {
        "front": [
            *[((a, b), (b,)), ((b, b), (b,)), ((a, b), (a, b)), ((a, b), ()), ((), ())],
            *[((1, b), (b,)), ((a, b, c), (b, c)), ((a, b, c, d), (d,)), ((a, a, a, a), ())],
            ((draw.long(), a), (a,)),
        ],
        "stretched": [
            *[((a, b), (a, 1)), ((a, b), (1, b)), ((b,), (1,)), ((a, 1), (1, 1))],
            *[((a, a, a), (1, a, 1)), ((a, b, c, d), (a, 1, 1, 1)), ((a, draw.long()), (a, 1))],
        ],
        "both": [((a, b, c), (b, 1)), ((a, a, a), (1, a)), ((a, 1, c, d), (1, 1, d))],
    }
    for tests, pairs in shapes.items():
        for copies, own in pairs:
            yield Input(tests, draw.array(copies), draw.array(own))
    for share in (np.zeros((2, 2)), np.array([[1.0, -1], [2, -2]])):
        yield Corner("front", share, np.zeros(2))
    yield Corner("stretched", counted((2, 2, 1)), counted((2, 1, 1)))


@unbroadcast.mistakes(
    [WIDE, ROW],
    [WIDE, COLUMN],
    symptoms=[
        ("broadcast-from-left", [([SQUARE, ROW[:2]], Close(SQUARE.sum(axis=1)))]),
        ("one-axis-only", [([WIDE, ROW], RIGHT), ([STACK, ROW], Close(STACK.sum(axis=0)))]),
    ],
)
def unbroadcast_mistakes(pick: Pick, share: np.ndarray, p: np.ndarray) -> np.ndarray:
    def first(array: np.ndarray, axis: int) -> np.ndarray:
        return array.take(0, axis)

    gather: Any = pick(np.sum, {"copies-averaged": np.mean, "copies-dropped": first})
    if share.ndim > p.ndim:
        return pick(gather(share, 0), {"front-axis-kept": gather(share, 0)[None]})
    slips = {"stretched-axis-ignored": share, "stretched-axis-dropped": gather(share, 1)}
    return pick(gather(share, 1)[:, None], slips)


@exercise(
    matrices=(0.75, "Right for two matrices"),
    stacks=(0.25, "Right for two stacks of the same size"),
    broadcast=(0.25, "Right when a matrix or a stack was broadcast"),
)
def matmul_backward(draw: GraphDraw) -> Inputs:
    a, b, c, d = draw.lengths()
    shapes: dict[str, list[tuple[Shape, Shape]]] = {
        "matrices": [
            *[((a, b), (b, c)), ((a, a), (a, a)), ((1, b), (b, 1)), ((a, 1), (1, c))],
            ((draw.long(), a), (a, 1)),
        ],
        "stacks": [((d, a, b), (d, b, c)), ((a, a, a), (a, a, a)), ((a, b, 1, a), (a, b, a, b))],
        "broadcast": [
            *[((d, a, b), (b, c)), ((a, b), (d, b, c)), ((1, a, b), (c, b, a))],
            *[((a, 1, b, a), (b, a, a)), ((b, a, a), (a, 1, a, b))],
        ],
    }
    for tests, pairs in shapes.items():
        for P, Q in (map(draw.array, pair) for pair in pairs):
            yield Input(tests, draw.array((P @ Q).shape), P, Q)
    for first, second, both in broadcasts():
        yield Corner("broadcast", *(counted((*stack, 2, 2)) for stack in (both, first, second)))


SQUARES = [SQUARE, np.array([[2.0, -1.0], [0.5, 3.0]]), np.array([[1.0, 3.0], [-2.0, 2.0]])]
STACKS = [draw.numbers(3, 2, 2) for _ in "VPQ"]
UNSUMMED = Shaped("a list of 2 arrays shaped (3, 2, 2), (3, 2, 2)")


@matmul_backward.mistakes(
    SQUARES,
    symptoms=[
        ("stacks-mishandled", [(SQUARES, RIGHT), (STACKS, WRONG)]),
        ("broadcast-not-undone", [(STACKS, RIGHT), ([*STACKS[:2], SQUARE], UNSUMMED)]),
    ],
)
def matmul_mistakes(pick: Pick, bar: np.ndarray, P: np.ndarray, Q: np.ndarray) -> list[np.ndarray]:
    p, q = pick((P, Q), {"own-input-used": (Q, P)})
    slips = {"transpose-missing": bar @ q, "factors-reversed": q.T @ bar}
    for_P = pick(bar @ q.T, slips | {"transpose-missing:P": bar @ q})
    slips = {"transpose-missing": p @ bar, "factors-reversed": bar @ p.T}
    for_Q = pick(
        p.T @ bar, slips | {"transpose-missing:Q": p @ bar, "factors-reversed:Q": bar @ p.T}
    )
    return pick([for_P, for_Q], {"shares-swapped": [for_Q, for_P]})


@exercise(
    alike=(0.25, "Right for arrays of one shape"),
    ties=(0.25, "Right at a tie, and close to one"),
    broadcast=(0.25, "Right when an input was broadcast"),
)
def maximum_backward(draw: GraphDraw) -> Inputs:
    def call(tests: str, p: np.ndarray, q: np.ndarray) -> Input:
        return Input(tests, draw.array(np.broadcast_shapes(p.shape, q.shape)), p, q)

    def untied(first: Shape, second: Shape) -> list[np.ndarray]:
        return [np.array(draw.array(first).round(1) + 0.05), np.array(draw.array(second).round(1))]

    a, b, c, _ = draw.lengths()
    p = draw.numbers(4)
    yield call("alike", p, p + np.array([0.5, -0.5, 1, -1]))
    for shape in [(a, b), (), (a, 1, b, c), (draw.long(),)]:
        yield call("alike", *untied(shape, shape))
    yield call("ties", p, p + np.array([0, 1, -1, 0]))
    yield call("ties", p, p + np.array([1e-12, -1e-12, 0, 0]))
    yield call("ties", np.array([0.0, 1.0, -1.0]), np.zeros(3))
    pairs: list[tuple[Shape, Shape]] = [((b, c), ()), ((), (b, c)), ((b, 1), (a, 1, c))]
    for shapes in [*pairs, ((c, b), (b,)), ((c, b), (c, 1))]:
        yield call("broadcast", *untied(*shapes))
    yield call("broadcast+ties", np.array([[0.0, 1.0], [-1.0, 0.0]]), np.array(0.0))
    for shape in [(), (2,)]:
        yield Corner("ties", counted(shape), counted(shape, 3), counted(shape, 3))
    yield Corner("broadcast+ties", counted((3,)), np.array(0.0), counted((3,), -1))
    for first, second, both in broadcasts():
        # One input wins everywhere.
        winner = 9 if first < second else -9
        yield Corner("broadcast", counted(both), counted(first, winner), counted(second))


TIED = [np.array([3.0, 5.0, 7.0]), np.array([-1.0, -2.0, 0.5]), np.array([-1.5, 4.0, 0.5])]
BESIDE_A_ROW = [WIDE, WIDE - 1, ROW]


@maximum_backward.mistakes(
    TIED,
    symptoms=[
        scalar_only(TIED),
        (
            "broadcast-not-undone",
            [(TIED, RIGHT), (BESIDE_A_ROW, Shaped("a list of 2 arrays shaped (2, 3), (2, 3)"))],
        ),
    ],
)
def maximum_mistakes(pick: Pick, bar: np.ndarray, p: np.ndarray, q: np.ndarray) -> list[np.ndarray]:
    ties = {"both": (1, 1), "neither": (0, 0), "first": (1, 0), "halves": (0.5, 0.5)}
    to_p, to_q = pick((0, 1), {f"tie-misrouted:{form}": parts for form, parts in ties.items()})
    passed = pick(bar, {"bar-ignored": 1.0})
    shares = [passed * ((p > q) + to_p * (p == q)), passed * ((p < q) + to_q * (p == q))]
    return pick(shares, {"shares-swapped": shares[::-1]})


@exercise(
    first=(0.25, "Right along axis 0"),
    later=(0.25, "Right along a later axis"),
    negative=(0.25, "Right for a negative axis"),
)
def mean_backward(draw: GraphDraw) -> Inputs:
    a, b, c, d = draw.lengths()
    calls: dict[str, list[tuple[Shape, int]]] = {
        "first": [((a, b), 0), ((b,), 0), ((a, b, c), 0), ((1, b), 0), ((draw.long(), 1), 0)],
        "later": [((a, b), 1), ((b, b), 1), ((a, b, c), 1), ((a, 1, c), 2), ((a, b, c, d), 3)],
        "negative": [((a, b), -1), ((b,), -1), ((a, b, c), -2), ((a, a, a, a), -4)],
    }
    for tests, pairs in calls.items():
        for p, axis in ((draw.array(shape), axis) for shape, axis in pairs):
            yield Input(tests, draw.array(p.mean(axis).shape), p, axis)
    yield Corner("first", np.array([1.0, 0]), np.zeros((3, 2)), 0)
    yield Corner("negative", counted((2, 1, 2)), counted((2, 3, 1, 2)), -3)


DOWN, ACROSS = [np.array([1.5, -6.0]), WIDE.T.copy(), 0], [ROW[:2], SQUARE, 1]


@mean_backward.mistakes(
    DOWN,
    symptoms=[
        ("share-not-spread", [(DOWN, Close(np.array([0.5, -2.0])))]),
        ("bar-ignored", [(DOWN, Close(np.full((3, 2), 1 / 3)))]),
        ("axis-not-restored", [(DOWN, RIGHT), (ACROSS, Close(np.array([ROW[:2]] * 2) / 2))]),
        ("negative-axis", [(DOWN, RIGHT), (ACROSS, RIGHT), ([*ACROSS[:2], -1], WRONG)]),
    ],
)
def mean_mistakes(pick: Pick, bar: np.ndarray, p: np.ndarray, axis: int) -> np.ndarray:
    counts = {"mean-count": 1, "mean-count:all": p.size, "mean-count:other": bar.size}
    share = bar[None] / pick(len(p), counts)
    return pick(share.repeat(len(p), axis), {"share-not-spread": share})


def graph(tape: Tape, last: int = -1) -> Graph:
    return [tape.values, tape.inputs, tape.operations, last % len(tape.values)]


def taped(*steps: Any) -> Tape:
    """Return a tape of these steps: a tuple for an operation, and anything else for a value."""
    tape = Tape()
    for step in steps:
        if isinstance(step, tuple):
            tape.do(*step)
        else:
            tape.given(step)
    return tape


def recorded(*steps: Any) -> Graph:
    return graph(taped(*steps))


def sums_and_products(draw: GraphDraw, steps: int, reuse: float) -> Tape:
    """Each step joins the latest number to a new one or, with this chance, to an earlier one."""
    tape = Tape()
    latest = tape.given(draw.away_from_0())
    for step in range(steps):
        if draw.rng.random() < reuse:
            other = draw.size(max(0, latest - 12), max(0, latest - 1))
        else:
            other = tape.given(draw.away_from_0())
        is_moderate = 0.1 < abs(tape.values[latest] * tape.values[other]) < 3
        operation = "*" if step % 3 != 1 and is_moderate else "+"
        latest = tape.do(operation, *draw.rng.permutation([latest, other]))
    return tape


def fork(draw: GraphDraw) -> Tape:
    """A sum's two inputs get the same share, and each then gets another. One is squared too."""
    tape = Tape()
    p, q = (tape.given(draw.away_from_0(2)) for _ in "pq")
    both = tape.do("*", tape.do("*", p, p), q)
    tape.do("m", tape.do("*", both, tape.do("+", p, q)))
    return tape


def squared(draw: GraphDraw, *ending: int) -> Graph:
    """A computed node, number 2, is squared, and reaches the end by a longer path as well."""
    steps = [("*", 0, 1), ("+", 2, 1), ("*", 3, 1), ("*", 2, 2), ("+", *ending)]
    return recorded(draw.number(0.5, 2), draw.number(0.5, 2), *steps)


def averaged(tape: Tape, node: int) -> Tape:
    while tape.values[node].ndim:
        node = tape.do("m", node)
    return tape


def one_step(draw: GraphDraw, operation: str, *operands: np.ndarray) -> Tape:
    """Weight the step's result, so that its entries have different sensitivities."""
    tape = Tape()
    result = tape.do(operation, *map(tape.given, operands))
    return averaged(tape, tape.do("*", result, tape.given(draw.array(tape.values[result].shape))))


def network(draw: GraphDraw) -> Tape:
    """Two layers that share their weights, with a link that skips the second, and a loss."""
    tape, (m, n) = Tape(), draw.lengths()[:2]
    X, W, b, Y = (tape.given(draw.array(shape)) for shape in [(m, n), (n, n), (n,), (m, n)])
    A = tape.do(">", tape.do("+", tape.do("@", X, W), b), tape.given(0.005))
    Z = tape.do("+", tape.do("+", b, tape.do("@", A, W)), A)
    return averaged(tape, tape.do("+", tape.do("s", Z), tape.do("*", Y, Z)))


def with_dead_ends(draw: GraphDraw, tape: Tape) -> Graph:
    """Add steps that use the last node and its inputs, and a node that nothing uses."""
    last = len(tape.values) - 1
    dead = tape.do("*", last, tape.given(draw.away_from_0()))
    for node in tape.inputs[last]:
        dead = tape.do("+", dead, node)
    tape.given(draw.numbers(2, 3))
    return graph(tape, last)


def finished(*steps: Any) -> Graph:
    """Return a graph from its steps, with as many means as it takes to reach one number."""
    return graph(averaged(taped(*steps), len(steps) - 1))


def corner_graphs() -> Iterator[tuple[str, Graph]]:
    for p, q in [(3, 0), (3, 3)]:
        yield "chain", finished(p, q, ("*", 0, 1), 0.5, ("+", 2, 3))
    yield "chain", finished(3, 3, ("+", 0, 1))
    for ends in [(2, 5), (5, 2)]:  # nothing passes along one branch, and the other still counts
        yield "chain", finished(3, 2, ("*", 0, 1), 0, 4, ("*", 3, 4), ("*", *ends))
    # Sensitivities that are tiny, partly 0, or add up to 0.
    for weights in ([5e-9, 5e-9], [1, 0], [1, -1]):
        yield "arrays", finished([1, 2], ("s", 0), weights, ("*", 1, 2))
        twice = [("*", 0, 1), ("*", 0, 1), ("+", 2, 3)]
        yield "arrays+shared", finished([1, 2], weights, *twice)
    yield "arrays", finished(-20.5, ("s", 0))
    yield "arrays", finished([1, 3, -1], [2, 2, -2], (">", 0, 1))
    yield "arrays", finished([-1, -2], 0, (">", 0, 1))
    for operation in "+*>":
        yield "arrays", finished(counted((2, 1)), counted((1, 2), 1.5), (operation, 0, 1))
    yield "arrays", finished(counted((1, 2)), counted((3, 2, 2)), ("@", 0, 1))
    for shape in [(1,), (2, 2, 1), (2, 2, 1, 2)]:
        yield "arrays", finished(counted(shape), ("m", 0), counted(shape[1:]), ("*", 1, 2))
    for operation in "@>":
        yield "arrays+shared", finished(SQUARE, (operation, 0, 0))
    yield "unused", graph(taped(3, 2, ("*", 0, 1)), last=0)
    # Nearly in a tape's order, and then wholly reversed.
    chain = recorded(3, 2, ("*", 0, 1), 5, ("*", 3, 2), 4, ("*", 4, 5))
    for order in ([0, 1, 3, 4, 2, 5, 6], [0, 1, 2, 3, 5, 6, 4], range(6, -1, -1)):
        yield "shuffled", renumbered(chain, order)


def renumbered(arguments: Graph, order: Any) -> Graph:
    values, inputs, operations, last = arguments
    place = np.argsort(order)
    moved = [values[i] for i in order], [place[inputs[i]] for i in order]
    return [*moved, "".join(operations[i] for i in order), int(place[last])]


@exercise(
    chain=(0.25, "Right for sums and products of numbers, each used once"),
    shared=(0.75, "Right when a value is used more than once"),
    arrays=(1, "Right for every operation, on arrays"),
    unused=(0.25, "Gives zeros to the nodes that do not lead to last"),
    shuffled=(0.5, "Right when the nodes are shuffled"),
)
def backward(draw: GraphDraw) -> Inputs:
    def chain(steps: int) -> Tape:
        return sums_and_products(draw, steps, reuse=0)

    def web(steps: int) -> Tape:
        return sums_and_products(draw, steps, reuse=0.8)

    def shuffled(arguments: Graph) -> Graph:
        return renumbered(arguments, draw.rng.permutation(len(arguments[0])))

    for steps in (2, 3, 48):
        yield Input("chain", *graph(chain(steps)))
    for steps in (3, 6, 16):
        yield Input("shared", *graph(web(steps)))
    for ending in [(4, 5), (5, 4)]:
        yield Input("shared", *squared(draw, *ending))
        yield Input("shared+shuffled", *shuffled(squared(draw, *ending)))
    a, b, c, _ = draw.lengths()
    steps_on_arrays: list[tuple[str, list[Shape]]] = [
        *[(operation, [(a, 1), (b,)]) for operation in "+*>"],
        ("@", [(a, b), (b, a)]),
        ("@", [(a, 1, b), (b, c)]),
        ("s", [(a, b)]),
    ]
    for operation, shapes in steps_on_arrays:
        yield Input("arrays", *graph(one_step(draw, operation, *map(draw.array, shapes))))
    yield Input("arrays", *graph(one_step(draw, "s", np.array([-100.0, -12.0, 0.0, 12.0, 100.0]))))
    yield Input("arrays", *graph(one_step(draw, ">", np.array([0.0, 1.0, -1.0]), np.array(0.0))))
    yield Input("unused", *with_dead_ends(draw, chain(2)))
    for steps in (3, 8):
        yield Input("shuffled", *shuffled(graph(chain(steps))))
    for tape in (fork(draw), network(draw)):
        yield Input("arrays+shared", *graph(tape))
    yield Input("arrays+shared+unused", *with_dead_ends(draw, fork(draw)))
    for arguments in (graph(web(8)), graph(web(16))):
        yield Input("shared+shuffled", *shuffled(arguments))
    yield Input("shared+unused+shuffled", *shuffled(with_dead_ends(draw, web(6))))
    yield Input("arrays+shared+shuffled", *shuffled(graph(network(draw))))
    for tests, arguments in corner_graphs():
        yield Corner(tests, *arguments)


# In each of these there is only one order in which the steps can be swept.
TWICE_USED = recorded(3, 2, ("*", 0, 1), ("+", 2, 0), ("*", 3, 1))
SOFTENED = recorded(0.5, 3, ("s", 0), ("*", 2, 1))
VECTORS = recorded([3, 1], [2, -1], ("*", 0, 0), ("+", 2, 0), ("*", 3, 1), ("m", 4))
STRETCHED = recorded([3, 1], 2, ("*", 0, 1), ("m", 2))
SUMMED = recorded(3, 2, ("*", 0, 1), ("+", 2, 0))
CUT_SHORT = [*recorded(3, 2, ("*", 0, 1), ("+", 2, 0), [1, 2], ("*", 2, 4))[:3], 3]
BASICS = [(TWICE_USED, RIGHT), (SUMMED, RIGHT)]
# Nodes 2 and 4 each reach the end by a short path and a long one, as a first and as a second input.
DIAMONDS = recorded(
    2, 3, ("*", 0, 1), ("+", 2, 0), ("*", 2, 3), ("+", 4, 0), ("*", 5, 1), ("+", 6, 4)
)
REVERSED = renumbered(TWICE_USED, [4, 3, 2, 1, 0])
ALIASED = solution.backward(*VECTORS)
ALIASED[2] = ALIASED[3] = ALIASED[0]


@backward.mistakes(
    TWICE_USED,
    SOFTENED,
    symptoms=[
        ("plain-number", [(SUMMED, Raises("'(float|int)' object has no attribute"))]),
        ("array-as-condition", [(SUMMED, Raises("truth value of an (empty )?array"))]),
        ("share-aliased", [(VECTORS, Close(ALIASED))]),
        ("broadcast-not-undone", [*BASICS, (VECTORS, RIGHT), (STRETCHED, WRONG)]),
        ("passed-on-too-soon", [*BASICS, (DIAMONDS, WRONG)]),
        ("unused-nodes", [*BASICS, (CUT_SHORT, WRONG)]),
        ("tape-order-assumed", [*BASICS, (REVERSED, WRONG)]),
    ],
)
def backward_mistakes(
    pick: Pick, values: list[np.ndarray], inputs: list[np.ndarray], operations: str, last: int
) -> list[Any]:
    bars: list[Any] = [pick(0.0, {"sensitivities-start-at-one": 1.0})] * len(values)
    bars[last] = pick(1.0, {"sweep-starts-from-cost": values[last]})
    for node in pick(range(last, -1, -1), {"sweep-forwards": range(last + 1)}):
        bar, operands = bars[node], [values[used] for used in inputs[node]]
        slopes: list[Any] = [1.0] * len(operands)
        if operations[node] == "*":
            slopes = pick(operands[::-1], {"own-input-used": operands})
        elif operations[node] == "s":
            a = sigmoid(operands[0])
            slips = {"softplus-slope": a * (1 - a), "softplus-slope:result": sigmoid(values[node])}
            bar, slopes = pick(bar, {"bar-ignored": 1.0}), [pick(a, slips)]
        for used, slope in zip(inputs[node], slopes, strict=True):
            bars[used] = pick(bars[used], {"share-overwritten": 0}) + bar * slope
    return bars


def adam_problem(draw: GraphDraw, shapes: list[Shape], t: int, scale: Any = 1) -> list[Any]:
    """Return states, gradients and t. The averages are as t − 1 steps might have left them."""
    states, gradients = [], []
    for shape in shapes:
        mean, root, g = (scale * draw.away_from_0(*shape) for _ in range(3))
        averages = mean * (1 - 0.9 ** (t - 1)), root**2 * (1 - 0.999 ** (t - 1))
        states.append(np.array([draw.numbers(*shape), *averages]) + 0.0)  # which clears −0
        gradients.append(g)
    return [states, gradients, t]


@exercise(
    first=(0.5, "Right on the first step"),
    later=(0.5, "Right on later steps"),
    decay=(0.5, "Decays the matrices, and not the vectors"),
    tiny=(0.25, "Right for gradients that are tiny, or 0"),
)
def adam_step(draw: GraphDraw) -> Inputs:
    def call(tests: str, shapes: list[Shape], t: int, rate: float, decay: float = 0.0) -> Input:
        # Where the 10⁻⁸ stands is charged to the last property alone.
        return Input(tests, *adam_problem(draw, shapes, t), rate, decay, atol=2e-6 * rate)

    a, b, c, _ = draw.lengths()
    yield call("first", [(a,)], 1, draw.number(0.1, 0.5))
    yield call("first", [(a, b), (b,), (b, 1), (1,)], 1, 1e-4)
    for t in (2, draw.size(3, 9), draw.size(1000, 2000), 100_000):
        yield call("later", [(b,), (a, b)], t, draw.number(0.1, 1))
    yield call("later", [(a,)] * 20, draw.size(20, 60), draw.number(0.01, 0.1))
    yield call("decay", [(a, b), (b,)], 1, draw.number(0.1, 0.5), draw.number(0.1, 1))
    yield call("decay", [(c,), (1, a), (a, 1), (1, 1), (1,)], 1, draw.number(0.1, 0.5), 0.001)
    yield call("later+decay", [(a, a), (a, b), (draw.long(),)], 5, 0.1, draw.number(0.1, 1))
    scales = np.array([0, 1e-8, 1e-6, 1e-4, 1, 100])
    yield Input("tiny", *adam_problem(draw, [(6,)], 1, scales), draw.number(0.1, 0.5), 0.0)
    yield Input("later+tiny", *adam_problem(draw, [(a, 6)], 4, scales), 0.5, 0.0)
    states, gradients, t = adam_problem(draw, [(a, b)], 3)
    yield Input("later+decay+tiny", states, [0 * gradients[0]], t, 0.1, 0.5, atol=2e-7)
    yield Corner("first", [np.zeros((3, 1))], [np.array([5000.0])], 1, 0.1, 0.0)
    long_step = np.array([[0], [1], [1e-4]])
    yield Corner("later+tiny", [long_step], [np.zeros(1)], 101, 1.0, 0.0, atol=2e-6)
    unmoved = np.array([SQUARE, *np.zeros((2, 2, 2))])
    yield Corner("decay", [unmoved], [SQUARE], 1, 0.1, 1.0, atol=2e-7)


STATES = [np.array([SQUARE, SQUARE.T / 10, abs(SQUARE) / 100]), np.array([[1.0], [-0.2], [0.01]])]
ORDINARY = [STATES, [SQUARES[1], np.array([4.0])], 3, 0.5, 0.2]
TINY = [[np.array([[1.0], [0.0], [0.0]])], [np.array([1e-6])], 1, 0.5, 0.0]


@adam_step.mistakes(ORDINARY, symptoms=[("epsilon-misplaced", [(ORDINARY, RIGHT), (TINY, WRONG)])])
def adam_mistakes(
    pick: Pick,
    states: list[np.ndarray],
    gradients: list[np.ndarray],
    t: int,
    rate: float,
    decay: float,
) -> list[np.ndarray]:
    found = []
    for (w, *old), g in zip(states, gradients, strict=True):
        slips = {"decay-on-biases": decay * w, "decay-missing": 0, "decay-in-averages": 0}
        shrinkage = pick(decay * w * (w.ndim == 2), slips)
        g = g + pick(0, {"decay-in-averages": decay * w * (w.ndim == 2)})
        memory = pick(1, {"averages-forgotten": 0})
        mean, square = 0.9 * memory * old[0] + 0.1 * g, 0.999 * memory * old[1] + 0.001 * g * g
        corrections = {
            "correction-missing": (1, 1),
            "correction-power": (1 - 0.9 ** (t + 1), 1 - 0.999 ** (t + 1)),
            "correction-power:none": (0.1, 0.001),
            "correction-power:bracket": (0.1**t, 0.001**t),
        }
        first, second = pick((1 - 0.9**t, 1 - 0.999**t), corrections)
        corrected = [mean / first, square / second]
        size = pick(np.sqrt(corrected[1]), {"root-missing": corrected[1]})
        stored = pick([mean, square], {"correction-stored": corrected, "averages-not-kept": old})
        d = corrected[0] / (size + 1e-8)
        step = rate * (d + pick(shrinkage, {"decay-after-step": shrinkage * (1 - rate * d / w)}))
        found.append(np.array([pick(w - step, {"step-uphill": w + step}), *stored]))
    return found


RUBRIC_SECTION = "adam"
RUBRIC = """
Of the arrays that are trained, only the biases are broadcast, with one copy for each of the 64
examples in a batch. So every bias's gradient comes out 64 times too small, and the matrices'
gradients are right. Adam divides the running mean of each entry's gradient by the root of its
running mean square. A constant factor scales both alike and cancels, apart from the tiny 10⁻⁸, so
the steps are almost the same. A comparison with finite differences would show the factor at once.

- **Half the points:** only the biases' gradients change, and they are divided by the batch size.
  Saying that they change, without the factor, earns half of this part.
- **Half the points:** a constant factor cancels between Adam's mean and the root of its square, and
  a gradient check would catch it. Either of these alone earns half of this part.
"""
