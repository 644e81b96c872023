"""Feedback shows the faulty place too, and looking for it changes no point."""

import shutil

import pytest
from answers import edited, right
from classroom import FULL, SIGMOID, autograde, marks, result, sigmoid_after

from autograder.sample import solved, submit

PENALTY = edited(right("penalty")[0], "1:] => 2:]")
CLASS = {
    "placed": {"penalty": PENALTY},
    "wrong-helper": {
        "sigmoid": SIGMOID.replace("-z", "z"),
        "forward": edited(right("forward")[0], "theta.T => theta"),
    },
    "counts-calls": {
        "sigmoid": "calls = []\n" + sigmoid_after("calls.append(1)", "assert len(calls) < 10**4"),
        "forward": edited(right("forward")[0], "sigmoid(z) => sigmoid(z * z * z)"),
        "cost": right("cost")[0],
    },
    "unparsed": {"sigmoid": SIGMOID.replace(":", "")},
    "overwritten": {"penalty": f"{PENALTY}\npenalty = penalty([np.ones((2, 3))], 1, 1)"},
    "a-number": {"penalty": "penalty = 0.5"},
}


@pytest.fixture(scope="module")
def graded(pristine_course, tmp_path_factory):
    course = shutil.copytree(pristine_course, tmp_path_factory.mktemp("placed") / "course")
    for student, answers in CLASS.items():
        submit(course, student, "cost", solved(course, "cost", **answers))
    autograde(course, check=False)
    return course


def report(course, student, name):
    return next(each for each in result(course, student)["reports"] if each["name"] == name)


def test_the_line_is_in_the_result(graded):
    line = report(graded, "placed", "penalty")["evidence"][0]
    assert line == "Look at line 4: total += np.sum(theta[:, 2:] ** 2)"
    assert marks(graded, "placed") == FULL | {"penalty": 0}


def test_a_name_that_holds_no_function_is_explained(graded):
    assert "penalty now holds a number" in report(graded, "a-number", "penalty")["remarks"][0]


def test_a_function_that_was_overwritten_is_searched_as_it_was_defined(graded):
    assert report(graded, "overwritten", "penalty") == report(graded, "placed", "penalty")


def test_a_fault_is_placed_beside_a_wrong_helper(graded):
    forward = report(graded, "wrong-helper", "forward")
    assert forward["evidence"][0] == "Look at line 6: z = a @ theta"
    assert "so `@` cannot pair them" in " ".join(forward["remarks"])


def test_trials_leave_no_trace_in_the_process_that_is_graded(graded):
    assert report(graded, "counts-calls", "forward")["evidence"][0].startswith("Look at line 7")
    assert marks(graded, "counts-calls") == FULL | {"forward": 0}


def test_a_syntax_error_is_held_and_called_one(graded):
    sigmoid = report(graded, "unparsed", "sigmoid")
    assert sigmoid["held"] and sigmoid["written"]
    assert sigmoid["remarks"][0].startswith("Its cell has a syntax error")
