"""Laying a student's cells over the trusted notebook."""

from dataclasses import replace

import pytest
from classroom import SIGMOID, gradebook
from traitlets.config import Config

from autograder.grading.answer_key import read_answer_key
from autograder.grading.gradebook import AssignmentGradebook
from autograder.grading.rebuild import foreignness, rebuild
from autograder.grading.submission import Cell, cell_from
from autograder.sample import blank


@pytest.fixture(scope="module")
def answer_key(pristine_course):
    with gradebook(pristine_course) as book:
        points = AssignmentGradebook(book, "cost").points
    return read_answer_key(pristine_course / "source/cost", points, Config())


@pytest.fixture
def cells(pristine_course):
    return [cell_from(cell) for cell in blank(pristine_course, "cost")["cells"]]


def at(cells, name):
    return [cell.grade_id for cell in cells].index(name)


def test_an_untouched_notebook_has_no_answers_and_needs_no_repair(answer_key, cells):
    rebuilt = rebuild(cells, answer_key)
    assert (rebuilt.answers, rebuilt.repairs, rebuilt.prose) == ({}, [], [])
    assert rebuilt.written == {"written": ""}
    assert len(rebuilt.code) == 1 + len(answer_key.suites)


def test_an_answer_is_found_without_its_metadata(answer_key, cells):
    cells[at(cells, "sigmoid")].source = SIGMOID
    rebuilt = rebuild([Cell(cell.is_code, cell.source) for cell in cells], answer_key)
    assert rebuilt.answers == {"sigmoid": SIGMOID}
    assert "lost their metadata" in rebuilt.repairs[0]


def test_code_keeps_the_students_order_and_knows_where_each_check_is(answer_key, cells):
    cells.insert(at(cells, "test_sigmoid"), Cell(True, "above = 1"))
    cells.insert(at(cells, "test_sigmoid") + 1, Cell(True, "below = 1"))
    rebuilt = rebuild(cells, answer_key)
    check = rebuilt.checked_after["sigmoid"]
    assert rebuilt.code[check - 1 : check + 1] == ["above = 1", "below = 1"]


@pytest.mark.parametrize(
    ("damage", "repair"),
    [
        (lambda cells: cells[::-1], "The cells were out of order."),
        (lambda cells: [c for c in cells if c.grade_id != "setup"], "restored: setup."),
        (lambda cells: [*cells, cells[at(cells, "cost")]], "duplicated: cost."),
        (
            lambda cells: [replace(c, source="1") if c.grade_id == "setup" else c for c in cells],
            "the student's own: setup.",
        ),
    ],
)
def test_each_kind_of_damage_is_named(answer_key, cells, damage, repair):
    [said] = rebuild(damage(cells), answer_key).repairs
    assert said.endswith(repair)


def test_a_written_answer_may_be_beside_its_cell_but_scratch_code_is_not_marked(answer_key, cells):
    cells[at(cells, "written") + 1 : at(cells, "written") + 1] = [
        Cell(False, "My  words."),
        Cell(True, "print(1)"),
    ]
    rebuilt = rebuild(cells, answer_key)
    assert rebuilt.written == {"written": "My  words.\n\nprint(1)"}
    assert rebuilt.marked_on == {"written": ["My", "words."]}


def test_another_assignments_notebook_is_told_apart(answer_key, cells, pristine_course):
    other = [cell_from(cell) for cell in blank(pristine_course, "softmax")["cells"]]
    assert "the notebook for softmax" in foreignness(other, answer_key)
    assert "none of the functions" in foreignness([Cell(True, "x = 1")], answer_key)
    assert foreignness(cells, answer_key) == foreignness([Cell(True, SIGMOID)], answer_key) == ""
