"""Evidence of copying: long matches are listed, and honest coincidences are not."""

import inspect
import random

import pytest
from answers import right
from classroom import gradebook
from content import ASSIGNMENTS
from traitlets.config import Config

from autograder.authoring.assignment import load
from autograder.grading.answer_key import read_answer_key
from autograder.grading.gradebook import AssignmentGradebook
from autograder.grading.result import Result
from autograder.reports.alike import alike
from autograder.sources import CHAPTERS

ESSAY = (
    "Bigger weights make every output surer, and as all four are right the loss just falls away."
)


def listed(course, name, results):
    with gradebook(course) as book:
        points = AssignmentGradebook(book, name).points
    key = read_answer_key(course / "source" / name, points, Config())
    found = alike(results, key, {"written": load(name).rubric})
    return {notice.who: notice.detail for notice in found}


def wrote(text):
    return Result(answers={"written": text}, to_mark={"written": True})


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_independent_right_answers_are_not_listed_and_our_own_are(pristine_course, name):
    rng, assignment = random.Random(0), load(name)
    # Many of these share some functions word for word, but no two share all.
    classes = {tuple(rng.choice(right(f)) for f in assignment.functions) for _ in range(60)}
    results = {
        str(n): Result(code=dict(zip(assignment.functions, code, strict=True)))
        for n, code in enumerate(classes)
    }
    ours = {function: inspect.getsource(f) for function, f in assignment.references.items()}
    found = listed(pristine_course, name, results | {"copied": Result(code=ours)})
    assert list(found) == ["copied"] and "Lines of our solution" in found["copied"]


def test_the_same_notebook_is_listed_unless_it_is_short(pristine_course):
    long = {name: max(right(name), key=len) for name in load("cost").functions}
    short = {"sigmoid": right("sigmoid")[0], "one_hot": right("one_hot")[0]}
    results = {
        who: Result(code=code) for who, code in zip("abcd", [long, long, short, short], strict=True)
    }
    assert listed(pristine_course, "cost", results) == {
        "a": "All their code is the same as that of b.",
        "b": "All their code is the same as that of a.",
    }


def test_written_answers(pristine_course):
    quoted = " ".join((CHAPTERS / "02-cost.md").read_text(encoding="utf-8").split()[100:140])
    question = next(part.text for part in load("cost").parts if part.kind == "written")
    texts = {
        "same": ESSAY,
        "recased": f"I think: {ESSAY.upper()}",
        "model": load("cost").rubric[:200],
        **dict.fromkeys(["short1", "short2"], "The lowest point moves to the left as λ grows."),
        **dict.fromkeys(["quotes1", "quotes2"], quoted),
        **dict.fromkeys(["repeats1", "repeats2"], question),
    }
    found = listed(pristine_course, "cost", {who: wrote(text) for who, text in texts.items()})
    assert set(found) == {"same", "recased", "model"}
    assert "shares words with recased" in found["same"] and "our model answer" in found["model"]
