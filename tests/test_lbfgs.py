"""Chapter 6's L-BFGS, and the page's stand-in for minimize, against SciPy."""

import ast
import inspect
import re

import numpy as np
import pytest
from content import cases
from scipy import optimize

from autograder.authoring.page import parts_of
from autograder.book.stand_in import minimize
from autograder.checker.calls import Outcome
from autograder.sources import CHAPTERS
from solutions import training
from worked import lbfgs

METHOD = {"method": "L-BFGS-B", "jac": True}


def rosenbrock(w):
    return optimize.rosen(w), optimize.rosen_der(w)


def test_the_direction_is_scipys():
    rng = np.random.default_rng(0)
    root, moves, g = rng.normal(size=(8, 8)), rng.normal(size=(5, 8)), rng.normal(size=8)
    changes = moves @ (root @ root.T + np.eye(8))
    ours = lbfgs.divide(g, list(zip(moves, changes, strict=True)), 1)
    np.testing.assert_allclose(ours, optimize.LbfgsInvHessProduct(moves, changes).matvec(g))


@pytest.mark.parametrize("size", [2, 10, 40])
def test_it_finds_scipys_minimum_with_about_as_much_work(size):
    start = np.linspace(0, 2, size)
    ours, theirs = (m(rosenbrock, start, **METHOD) for m in (minimize, optimize.minimize))
    assert ours.success and ours.nfev < 1.5 * theirs.nfev
    np.testing.assert_allclose(ours.x, theirs.x, atol=2e-3)


def test_it_is_called_as_scipys_is():
    for function in (minimize, optimize.minimize):
        seen = []
        found = function(
            lambda w, centre: np.sum((w - centre) ** 4),
            [0, 5],
            2.0,
            "l-bfgs-b",
            lambda w, centre: 4 * (w - centre) ** 3,
            bounds=None,
            callback=seen.append,
            options={"maxiter": 3},
        )
        assert (found.nit, len(seen), found.status, found["success"]) == (3, 3, 1, False)
        assert function(rosenbrock, [1, 1], **METHOD).nit == 0
        assert not function(lambda w: (w @ w, -w), [1.0], **METHOD).success


@pytest.mark.parametrize(
    "change", [{"method": "CG"}, {"jac": None}, {"bounds": [(0, 1)]}, {"options": {"steps": 1}}]
)
def test_it_refuses_what_it_cannot_do(change):
    with pytest.raises(ValueError, match="In the page, minimize is"):
        minimize(rosenbrock, [0, 0], **METHOD | change)


@pytest.mark.parametrize("seed", [None, 1, 2])
def test_it_earns_full_marks_on_train(monkeypatch, seed):
    made = cases("training", "train", seed)  # with SciPy's results as the standard
    monkeypatch.setattr(training, "minimize", minimize)

    def call(args):
        return Outcome(training.train(*args))

    assert {case.expectation.flaw(call(case.args), case.args, call) for case in made} == {""}


def test_the_chapter_shows_the_code_that_stands_in():
    def body(source):
        plain = re.sub(r"(?m)^( +\w+): .* = ", r"\1 = ", source)  # the chapter has no annotations
        return [ast.dump(node) for node in ast.parse(plain).body[0].body]

    parts = parts_of((CHAPTERS / "06-training.md").read_text().replace("{code-cell} ", ""))
    for function in (lbfgs.divide, lbfgs.line_search, lbfgs.lbfgs):
        start = f"def {function.__name__}("
        (shown,) = (part.text[part.text.index(start) :] for part in parts if start in part.text)
        assert body(shown) == body(inspect.getsource(function))
