"""What reports say, whom a mistake is charged to, and what students are never shown."""

import ast
import re
import sys
from functools import partial

import numpy as np
import pytest
from answers import corpus, edited, right
from answers.judging import ASSIGNMENT, checked, diagnosed, graded, hidden, notebook, visible
from content import ASSIGNMENTS, support_text

from autograder.authoring.assignment import load
from autograder.authoring.support import checker_source
from autograder.checker.calls import call_in
from autograder.checker.codec import decode, encode, pack, unpack
from autograder.checker.expectations import Close
from autograder.checker.judge import Judge
from autograder.checker.suite import MUTATES, UNCHANGED, Case, Hint, Suite
from autograder.checker.values import entries, plain
from autograder.exercises.cost import LARGE
from autograder.exercises.training_given import Tally


def wrong(function, mistake):
    return next(a.source for a in corpus() if (a.function, a.labels) == (function, (mistake,)))


def spoiled(function, spoil):
    """Return a notebook in which the right result goes through spoil(result, *args)."""
    answer = load(ASSIGNMENT[function]).references[function]
    return {function: lambda *args: spoil(answer(*args), *args)}


def words(report):
    return " ".join(str(report).split())


def nudged(array, where):
    array[where] += np.sin(array[where]) + 2
    return array


PATTERNS = [
    ("sigmoid", lambda a, z: 3 * a, "Each value is 3 times the expected one"),
    ("penalty", lambda p, *_: 7 * p, "Each value is 7 times the expected one"),
    ("unroll", lambda w, thetas: w * w.size, "off by one factor"),
    ("logsumexp", lambda s, Z: s + 1, "off by the same amount, +1"),
    ("gradients", lambda D, *_: [-d for d in D], "its sign is wrong"),
    ("log_softmax", lambda L, Z: L.T, "right, but transposed"),
    ("roll", lambda T, *_: T[::-1], "right, but in reverse order"),
    ("gradients", lambda D, *_: [nudged(d, np.s_[:, 0]) for d in D], "Only column 0, the bias"),
    ("gradients", lambda D, *_: [nudged(d, np.s_[:, 1:]) for d in D], "bias column, is right"),
    ("deltas", lambda D, *_: [*(d**2 for d in D[:-1]), D[-1]], "Only hidden layers are wrong"),
    ("forward", lambda A, *_: [*A[:-1], A[-1] ** 2], "Only the last array"),
    ("forward", lambda A, *_: [A[0] + 1, *A[1:]], "Only the first array"),
    ("sigmoid", lambda a, z: np.where(z > 12, 1, a), "only in the tails"),
    ("sigmoid", lambda a, z: np.where(z < 0, 1 - a, a), "only where z is negative"),
    ("sigmoid", lambda a, z: a.round(5), "close, but not close enough"),
    ("sigmoid", lambda a, z: a.ravel(), "shape (4,), where an array of shape (1, 4)"),
    ("deltas", lambda D, *_: D + D, "a list of 2 arrays shaped (1, 1), (1, 1), where a list of 1"),
    ("sigmoid", lambda a, z: None, "Is a return statement missing?"),
    ("penalty", lambda p, *_: str(p), "a value of type str, where a number"),
    ("forward", lambda A, *_: iter(A), "a value of type list_iterator"),
    ("output_delta", lambda d, z, y: d.astype(complex), "an array of complex128"),
    ("sigmoid", lambda a, z: np.where(z == 0, np.nan, a), "It returns NaN"),
    ("cost", lambda J, *_: np.inf, "It returns an infinity"),
]


@pytest.mark.parametrize(("function", "spoil", "pattern"), PATTERNS)
def test_a_mistake_with_no_name_has_its_pattern_described(function, spoil, pattern):
    report = checked(function, spoiled(function, spoil))
    assert pattern in words(report)
    assert report.lost and not report.mistakes


@pytest.mark.parametrize(
    ("function", "spoil", "claim"),
    [
        ("forward", lambda A, *_: [nudged(a.copy(), np.s_[:, 0]) for a in A], "bias column"),
        ("one_hot", lambda Y, *_: Y[:, ::-1], "times the expected"),
        ("log_softmax", lambda L, Z: np.where(np.isinf(L), 0, L), "the same amount"),
        ("sigmoid", lambda a, z: 1 / (1 + np.exp(-z.astype("float32"))), "only where"),
    ],
)
def test_no_pattern_is_claimed_that_is_not_there(function, spoil, claim):
    report = checked(function, spoiled(function, spoil))
    assert report.lost and claim not in words(report)


def test_the_students_own_line_is_shown_and_not_numpys():
    source = "def unroll(thetas):\n    print('here')\n    return np.stack(thetas, axis=9)\n"
    report = words(checked("unroll", notebook(unroll=source)))
    assert "at line 3 of its cell: return np.stack(thetas, axis=9)" in report
    assert "Printed: here" in report


def test_the_smallest_failing_input_is_shown():
    def for_batches(J, thetas, X, Y, lam):
        return J + (len(X) > 1)

    assert "m = 1" in checked("penalty", spoiled("penalty", lambda p, *_: p + 1)).evidence[3]
    failing = [c.args for c in visible("cost")["cost"].cases if len(c.args[1]) > 1]
    X = min(failing, key=lambda args: entries(args).size)[1]
    assert f"X = np.array([[{X[0, 0]}, {X[0, 1]}]," in str(
        checked("cost", spoiled("cost", for_batches))
    )


def test_the_first_wrong_entry_is_located():
    spoil = spoiled("roll", lambda T, *_: [T[0], nudged(T[-1], (0, 1)), *T[2:]][: len(T)])
    assert "First wrong entry: [1][0, 1] is" in words(checked("roll", spoil))


def test_a_harmless_wrong_answer_is_not_said_to_change_its_arguments():
    report = words(checked("sigmoid", {"sigmoid": np.cos}))
    assert "counts once any line above is right" in report and "no Leaves" not in report


CHAINS = [
    ("sigmoid", "sigmoid-sign", ["forward", "cost"]),
    ("sigmoid", "scalar-only-branch", ["forward", "cost"]),
    ("forward", "fixed-depth", ["cost"]),
    ("penalty", "bias-regularised", ["cost"]),
    ("penalty", "mutates-input", ["cost"]),
    ("roll", "unroll-order", ["objective", "train"]),
    ("initial_weights", "symmetric-weights", ["train"]),
    ("bce_with_logits", "softplus-overflow", ["stable_cost"]),
    ("logsumexp", "no-max-shift", ["log_softmax", "softmax_cross_entropy"]),
]


@pytest.mark.parametrize(("helper", "mistake", "callers"), CHAINS)
def test_a_mistake_is_charged_once(helper, mistake, callers):
    namespace = notebook(**{helper: wrong(helper, mistake)})
    assert graded(helper, namespace)[0].lost
    for caller in callers:
        [report] = graded(caller, namespace)
        assert report.points == report.maximum
        assert "graded with a right one" in words(report)
        own = checked(caller, namespace)
        assert f"Fix {helper} first" in words(own) and not own.mistakes


@pytest.mark.parametrize("known", [["sigmoid", "forward"], ["forward"]])
def test_a_helper_that_fails_only_hidden_cases_is_charged_once(known):
    suites, namespace = visible("cost"), notebook(forward=right("forward")[0])
    seen, sigmoid = (
        [case.args[0].tobytes() for case in suites["sigmoid"].cases],
        namespace["sigmoid"],
    )
    namespace["sigmoid"] = lambda z: sigmoid(z) if z.tobytes() in seen else z
    cases = {name: hidden("cost", 0)[name] for name in known}
    judge = Judge(suites, partial(call_in, namespace), cases, load("cost").references)
    report = judge.grade(judge.check("forward"))
    assert (report.lost, report.mistakes, report.evidence) == ([], {}, [])
    assert "graded with a right one" in words(report)


def test_a_callers_own_mistake_is_still_charged_and_named():
    namespace = notebook(
        sigmoid=wrong("sigmoid", "sigmoid-sign"), cost=wrong("cost", "penalty-missing")
    )
    [report] = graded("cost", namespace)
    assert (report.lost, list(report.mistakes)) == (["Right when λ > 0"], ["penalty-missing"])


def test_a_wrong_answer_that_is_not_called_is_not_blamed():
    namespace = notebook(
        one_hot=wrong("one_hot", "label-off-by-one"), cost=wrong("cost", "cost-sign")
    )
    report = checked("cost", namespace)
    assert list(report.mistakes) == ["cost-sign"] and "Fix" not in words(report)


def test_a_caller_that_makes_up_for_its_helper_keeps_its_marks():
    namespace = notebook(
        penalty=right("penalty")[0].replace("(2 * m)", "2"),
        cost=right("cost")[0].replace("lam, m)", "lam, m) / m"),
    )
    assert not graded("cost", namespace)[0].lost


def test_a_property_is_not_lost_for_another_propertys_mistake():
    report = checked("gradients", notebook(gradients=wrong("gradients", "bias-regularised")))
    assert report.lost == ["Right when λ > 0"]


def edit_of(function, old, new):
    return notebook(**{function: edited(right(function)[0], f"{old} => {new}")})


PRODUCT = "np.log(np.prod(h**Y * (1 - h) ** (1 - Y)))"
SLIPS = [
    ("cost", "np.sum(Y * np.log(h) + (1 - Y) * np.log(1 - h))", PRODUCT, LARGE),
    ("cost", "lam, m)", "lam * (lam > 1e-5), m)", "Right when λ > 0"),
    ("penalty", "[:, 1:]", "", "Right with any bias weights"),
    ("one_hot", "labels]", "labels.astype('uint8')]", "Right when some classes do not occur"),
    ("gradients", "len(thetas)", "2", "Right at any depth"),
    ("gradients", "lam / m", "lam / min(m, 1000)", LARGE),
    ("train", "(sizes, seed)", "(sizes, 0)", "Trains from the weights that the seed decides"),
    ("train", "Y, lam),", "Y, lam / 2),", "Brings J close to its minimum, for any sizes and λ"),
]


@pytest.mark.parametrize(("function", "old", "new", "lost"), SLIPS)
def test_a_small_slip_costs_one_property(function, old, new, lost):
    assert graded(function, edit_of(function, old, new), stand_ins=False)[0].lost == [lost]


def test_gradients_that_fail_every_batch_earn_only_the_one_example():
    [report] = graded("gradients", edit_of("gradients", ".T @ a", ".T * a"))
    assert set(report.worth) - set(report.lost) == {"Right for one example, with λ = 0", UNCHANGED}
    assert (report.points, report.maximum) == (0.5, 4)


SPECIAL_CASES = {
    "forward": lambda thetas, X: len(X) == 1 or len(thetas) == 1,
    "penalty": lambda thetas, lam, m: m == 1 or lam == 0 or len(thetas) == 1,
    "cost": lambda thetas, X, Y, lam: len(X) == 1 or len(thetas) == 1,
    "deltas": lambda thetas, activations, Y: len(Y) == 1 or len(thetas) == 1,
    "gradients": lambda thetas, activations, deltas, lam: len(deltas[0]) == 1 or len(thetas) == 1,
    "stable_cost": lambda thetas, X, Y, lam: len(X) == 1 or len(thetas) == 1,
    "objective": lambda w, sizes, X, Y, lam: len(X) == 1,
    "softmax_cross_entropy": lambda Z, Y: 1 in Z.shape,
}


@pytest.mark.parametrize(("function", "is_special"), SPECIAL_CASES.items())
def test_special_cases_alone_earn_under_a_fifth(function, is_special):
    report = checked(function, spoiled(function, lambda r, *args: r if is_special(*args) else None))
    assert report.points < report.maximum / 5


def test_a_result_that_is_shared_between_calls_is_explained():
    shared = {}
    report = checked("sigmoid", spoiled("sigmoid", lambda a, z: shared.setdefault(encode(z), a)))
    assert report.lost == ["Right for a vector"]
    assert len(report.remarks) == 1 and "Two calls returned the same array" in report.remarks[0]


@pytest.mark.parametrize(
    ("function", "old", "new", "size"),
    [
        ("gradients", "lam / m", "lam / min(m, 1000)", r"\(shape \(2\d\d\d, 1\)\)"),
        ("forward", "in thetas", "in thetas[:20]", r"\([23]\d items\)"),
        ("numerical_gradient", "range(len(w))", "range(len(w))[:99]", r"\(shape \([23]\d\d,\)\)"),
    ],
)
def test_a_large_failing_input_is_shown_in_brief_with_its_size(function, old, new, size):
    shown = "\n".join(checked(function, edit_of(function, old, new)).evidence)
    assert re.search(size, shown)
    assert shown.count("\n") < 60 and max(map(len, shown.split("\n"))) <= 100


@pytest.mark.parametrize("function", [name for name in ASSIGNMENT if name != "train"])
def test_nothing_of_a_hidden_case_reaches_a_report(function):
    answer = load(ASSIGNMENT[function]).references[function]
    unseen = {encode(case.args) for case in hidden(ASSIGNMENT[function], 0)[function]}
    unseen -= {encode(case.args) for case in visible(ASSIGNMENT[function])[function].cases}

    def telltale(*args):
        if (given := encode(args)) in unseen:
            print("SECRET", given)
            raise ValueError(f"SECRET {given}")
        return answer(*args)

    [report] = graded(function, {function: telltale})
    assert report.lost and "fails on other inputs" in words(report)
    assert b"SECRET" not in encode(report) and not report.evidence


def test_the_checker_imports_only_numpy_and_the_standard_library():
    imported = set()
    for node in ast.parse(checker_source()).body:
        if isinstance(node, ast.Import):
            imported |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            imported.add(node.module)
    assert {name.split(".")[0] for name in imported} - sys.stdlib_module_names == {"numpy"}


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_the_support_file_reports_as_the_package_does(assignment, capsys):
    support = {"__name__": __name__}
    exec(support_text(assignment), support)
    answers = {a.function: a for a in corpus() if a.assignment == assignment and a.mistakes}
    for name, answer in answers.items():
        report = diagnosed(name, notebook(**{name: answer.source}))
        namespace = notebook(**{name: answer.source})
        namespace["cost_and_gradients"] = support.get("cost_and_gradients")
        points = support["check"](name, namespace)
        assert (points.value, *capsys.readouterr()) == (report.points, f"{report}\n", "")


def test_progress_lists_each_function(capsys):
    support = {"__name__": __name__}
    exec(support_text("cost"), support)
    unwritten = "def one_hot(labels, num_classes):\n    raise NotImplementedError()"
    support["check"].progress(
        notebook(one_hot=unwritten, penalty=wrong("penalty", "bias-regularised"))
    )
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert lines[:2] == ["sigmoid 1 of 1 done", "one_hot 0 of 1 not written"]
    assert lines[3] == "penalty 1 of 2 [bias-regularised]"


def test_the_codec_keeps_types_shapes_and_special_values():
    arrays = [np.array([[np.nan, -np.inf]], "float32"), np.array([3], "int32"), np.array(True)]
    for before, after in zip(arrays, unpack(pack(arrays)), strict=True):
        np.testing.assert_array_equal(after, before, strict=True)


def test_the_codec_keeps_the_order_of_an_array_in_memory():
    array = np.arange(6.0).reshape(2, 3)
    for sent in (array, array.T, array[:, ::2]):
        received = decode(encode(sent))
        assert (received.tolist(), np.isfortran(received)) == (sent.tolist(), np.isfortran(sent))


def test_a_corner_is_shown_only_if_nothing_else_fails():
    def shown(spoil):
        report = words(checked("unroll", spoiled("unroll", spoil)))
        return visible("training")["unroll"].cases[int(re.search(r'"unroll", (\d+)', report)[1])]

    assert shown(lambda w, thetas: w[w != 0]).is_corner
    assert not shown(lambda w, thetas: w + 1).is_corner
    assert not any(case.is_corner for cases in hidden("cost", 0).values() for case in cases)


def test_the_codec_refuses_arrays_of_objects():
    with pytest.raises(ValueError, match="not a type of number"):
        decode(b'{"$":"array","dtype":"|O","shape":[1],"bytes":"AAAAAAAAAAA="}')


def test_a_call_leaves_the_function_that_it_was_given_as_it_was():
    tally = Tally()
    outcome = call_in({"use": lambda f: f(np.zeros(1))}, "use", [tally], {})
    assert (outcome.error, tally) == ("", Tally())


def on_one_case(function, args, result):
    points = {"Right": 1, UNCHANGED: 1}
    case, hints = Case(["Right"], args, Close(plain(result))), {MUTATES: Hint("", "")}
    suite = Suite("f", ["x"], False, points, [case], [], [], hints)
    return Judge({"f": suite}, partial(call_in, {"f": function})).check("f")


def test_lists_may_be_nested_and_ragged():
    nested = [[np.ones((2, 2))], [np.ones((2, 2)), np.ones(3)]]
    doubled = on_one_case(lambda x: [[2 * a for a in part] for part in x], [nested], nested)
    assert "Each value is 2 times" in words(doubled)
    assert on_one_case(lambda x: x[1].pop(), [[[1], [2, 3]]], 3).lost == [UNCHANGED]


def test_a_long_list_is_told_which_item_has_the_wrong_form():
    report = on_one_case(lambda x: [x] * 9 + [x[0]], [np.ones(2)], [np.ones(2)] * 10)
    assert "result[9] is a number, where an array of shape (2,) was expected" in words(report)


def test_a_stand_in_that_breaks_an_answer_before_it_is_called_costs_nothing():
    namespace = notebook(
        sigmoid="def sigmoid(z):\n    return sigmoid.of(z[:1000])\n"
        "sigmoid.of = lambda z: 1 / (1 + np.exp(-z))",
        forward="def forward(thetas, X):\n    A = [X]\n    for T in thetas[:2]:\n"
        "        A.append(sigmoid.of(A[-1] @ T[:, 1:].T + T[:, 0]))\n    return A",
    )
    (with_stand_ins,), (alone,) = (graded("forward", namespace, stand_ins=s) for s in (True, False))
    assert 0 < alone.points < alone.maximum
    assert with_stand_ins.points == alone.points
