"""A stand-in that remembers its results gives what the right answer would have."""

from unittest.mock import Mock

import numpy as np

from autograder.grading.stand_ins import Remembered


def test_a_result_that_came_twice_is_not_asked_for_again():
    function = Mock(side_effect=lambda z, scale=2: [z * scale, 0.5])
    remembered = Remembered(function)
    for _ in range(5):
        doubled, half = remembered(np.arange(3.0))
        assert (doubled.tolist(), half) == ([0, 2, 4], 0.5)
        doubled[:] = -1  # which must not reach the next caller
    assert function.call_count == 2
    assert remembered(np.arange(3.0), scale=3)[0].tolist() == [0, 3, 6]
    assert remembered(np.arange(3))[0].dtype.kind == "i"


def test_a_random_solution_stays_random():
    remembered = Remembered(np.random.default_rng(0).random)
    assert len({remembered() for _ in range(5)}) == 5


def test_memory_is_bounded():
    remembered = Remembered(np.ones, room=10_000)
    assert all(len(remembered(size)) == size for size in range(200) for _ in range(3))
    assert sum(map(len, remembered.results.values())) <= 10_000
