"""Right answers earn full marks in any style, and answers that do no work earn nothing."""

import random
from functools import partial

import numpy as np
import pytest
from answers import corpus, right
from answers.judging import ASSIGNMENT, SEEDS, checked, graded, hidden, notebook, visible
from answers.learners import learners
from content import ASSIGNMENTS

from autograder.authoring.answers import stub
from autograder.authoring.assignment import load
from autograder.checker.calls import call_in
from autograder.checker.codec import encode
from autograder.exercises.training_given import Classifies, Minimises, cost_and_gradients

RIGHT = [answer for answer in corpus() if not answer.labels]


def reference(function):
    return load(ASSIGNMENT[function]).references[function]


@pytest.mark.parametrize("answer", RIGHT, ids=str)
def test_a_right_answer_earns_full_marks_in_every_course(answer):
    for report in graded(answer.function, notebook(**{answer.function: answer.source}), SEEDS):
        assert report.points == report.maximum, report
        assert not report.mistakes and not report.evidence


@pytest.mark.slow
@pytest.mark.parametrize("function", ASSIGNMENT)
def test_right_answers_written_from_the_pages_alone_earn_full_marks(function):
    sources = [answer.source for answer in learners("right") if answer.function == function]
    assert sources
    for source in sources:
        [report] = graded(function, notebook(**{function: source}), stand_ins=False)
        assert not report.lost, source


@pytest.mark.parametrize("function", ASSIGNMENT)
def test_the_reference_earns_full_marks_with_no_advice(function):
    [report] = graded(function, {function: reference(function)})
    assert (report.lost, report.remarks) == ([], [])


def used_by(name, sources):
    """Return an answer's source, and that of each earlier answer that it may reach."""
    earlier = list(sources)[: list(sources).index(name)]
    return sources[name], *(used_by(other, sources) for other in earlier if other in sources[name])


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_right_answers_can_be_mixed(assignment):
    rng, tried = random.Random(0), set()
    for _ in range(3 if assignment == "training" else 15):
        sources = {name: rng.choice(right(name)) for name in visible(assignment)}
        namespace = notebook(**sources)
        for name in sources:
            if (mixture := used_by(name, sources)) not in tried:
                tried.add(mixture)
                report = checked(name, namespace)
                assert not report.lost, report


def test_no_case_of_stable_cost_asks_for_more_than_its_page():
    for case in [*visible("stable")["stable_cost"].cases, *hidden("stable", 0)["stable_cost"]]:
        _, [allowed] = case.expectation.bounds
        assert allowed >= 1e-6 * case.args[2].shape[1]


def test_a_warning_earns_advice_and_costs_nothing():
    source = next(a.source for a in RIGHT if a.title == "both branches, with a warning")
    report = checked("bce_with_logits", notebook(bce_with_logits=source))
    assert report.points == report.maximum
    assert "Advice, at no cost in points" in str(report) and "overflow" in str(report)


def test_training_may_loop_over_the_examples_and_run_for_a_thousand_iterations():
    def one_by_one(thetas, X, Y, lam):
        each = [cost_and_gradients(thetas, X[[i]], Y[[i]], lam / len(X)) for i in range(len(X))]
        costs, slopes = zip(*each, strict=True)
        return np.mean(costs), [np.mean(layer, axis=0) for layer in zip(*slopes, strict=True)]

    namespace = notebook(train=right("train")[0].replace("100", "1000"))
    namespace["cost_and_gradients"] = one_by_one
    for case in hidden("training", 0)["train"]:
        if not isinstance(case.expectation, Classifies):  # the digits are slow in this style
            call = partial(call_in, namespace, "train", stand_ins={})
            assert case.expectation.flaw(call(case.args), case.args, call) == ""


def test_training_ends_far_below_its_ceiling_from_any_start():
    for seed in SEEDS:
        start = right("initial_weights")[seed % len(right("initial_weights"))]
        train = notebook(initial_weights=start, train=right("train")[1])["train"]
        for case in hidden("training", seed)["train"]:
            if isinstance(case.expectation, Minimises):
                reached = cost_and_gradients(train(*case.args), *case.args[1:4])[0]
                # One hidden unit is allowed 2% above the reference, and any other network 10%.
                assert (
                    reached <= (0.982 if case.args[0][1] == 1 else 0.94) * case.expectation.ceiling
                )


@pytest.mark.parametrize("function", ASSIGNMENT)
def test_a_stub_earns_nothing_and_is_called_unwritten(function):
    [report] = graded(function, notebook(**{function: stub(reference(function))}))
    assert (report.points, report.written, report.mistakes) == (0, False, {})


def filled(form, number):
    if isinstance(form, list | tuple):
        return [filled(item, number) for item in form]
    return np.full(np.shape(form), number, dtype=float)


@pytest.mark.parametrize("function", ASSIGNMENT)
def test_constants_and_the_identity_earn_nothing(function):
    def form(args):
        if function == "train":
            return reference("initial_weights")(args[0], 0)
        return reference(function)(*args)

    idle = [lambda *args: None, lambda *args: args[0], lambda *args: args[-1]]
    for number in (0, 0.5, 1, np.inf, -np.inf, np.nan):
        idle += [lambda *args, c=number: c, lambda *args, c=number: filled(form(args), c)]
    for answer in idle:
        [report] = graded(function, {function: answer}, stand_ins=False)
        assert report.points == 0, report
        assert set(report.mistakes) <= {"symmetric-weights", "seed-ignored"}, report


@pytest.mark.parametrize("function", ASSIGNMENT)
def test_a_shortcut_that_is_right_for_most_inputs_loses_points(function):
    shortcuts = [answer for answer in learners("shortcuts") if answer.function == function]
    assert shortcuts
    for answer in shortcuts:
        assert checked(function, notebook(**{function: answer.source})).lost, answer.source


@pytest.mark.parametrize("function", ASSIGNMENT)
def test_a_table_of_the_visible_cases_loses_to_the_hidden_ones(function):
    cases, table = visible(ASSIGNMENT[function])[function].cases, {}

    def remember(*args):
        table[encode(args)] = reference(function)(*args)
        return table[encode(args)]

    assert not checked(function, {function: remember}).lost
    assert len(table) >= len({encode(case.args) for case in cases})
    for report in graded(function, {function: lambda *args: table[encode(args)]}, SEEDS, False):
        assert report.points == 0, report
