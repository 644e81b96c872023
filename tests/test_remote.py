"""Calls that cross to another process: several at once, and back again to a stand-in."""

import contextlib
import io
import sys
from unittest.mock import Mock

import numpy as np
import pytest

from autograder.checker.codec import pack
from autograder.checker.expectations import Between, Close
from autograder.checker.suite import Case, Suite
from autograder.course.settings import Limits
from autograder.sandbox.confined import Confined
from autograder.sandbox.materials import Materials
from autograder.sandbox.recall import Recall
from autograder.sandbox.remote import Program, RemoteCode
from autograder.sandbox.wire import Receiver, TooLongError, message

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux")


@pytest.fixture(scope="module")
def launcher():
    expectations = {"exact": Close(np.ones(2)), "coin": Between(0, 1)}
    packed = {
        name: pack(Suite(name, [], False, {}, [Case(["right"], [], expectation)], [], [], {}))
        for name, expectation in expectations.items()
    }
    with contextlib.closing(Confined([], Limits(), Materials(packed=packed))) as launcher:
        yield launcher


def outcomes(launcher, source, calls, seconds=10, recall=None, **stand_ins):
    code = RemoteCode(launcher, Limits(seconds=seconds), Program([source], ["f"]), recall=recall)
    with contextlib.closing(code):
        return code.each("f", calls, stand_ins)


@pytest.mark.parametrize("stop", ["while True: pass", "import os; os._exit(1)"])
def test_the_calls_before_a_stop_keep_their_results(launcher, stop):
    source = f"def f(n):\n    if n == 2:\n        {stop}\n    return n"
    found = outcomes(launcher, source, [[0], [1], [2], [3]], seconds=0.1)
    assert [outcome.value for outcome in found[:2]] == [0, 1]
    assert [outcome.error[:14] for outcome in found] == ["", "", *["It was stopped"] * 2]


def test_a_random_stand_in_is_asked_every_time(launcher):
    coin = Mock(side_effect=[1, 1, 1, 0])
    (found,) = outcomes(
        launcher, "def f():\n    return [coin() for _ in range(4)]", [[]], coin=coin
    )
    assert found.value == [1, 1, 1, 0]


def test_an_exact_stand_in_is_asked_once_and_gives_new_arrays(launcher):
    exact = Mock(side_effect=np.ones)
    source = "def f():\n    exact(2)[:] = 5\n    return [exact(2), exact(3)]"
    (found,) = outcomes(launcher, source, [[]], exact=exact)
    assert [array.tolist() for array in found.value] == [[1, 1], [1, 1, 1]]
    assert exact.call_count == 2


def values_of_a_class(launcher, source, arguments, **stand_ins):
    """Run `source` once for each student, who has one of these arguments."""
    recall = Recall(["exact"])
    found = [outcomes(launcher, source, [[arg]], recall=recall, **stand_ins) for arg in arguments]
    return [outcome.error or outcome.value for (outcome,) in found]


def test_an_exact_stand_in_is_asked_once_for_a_whole_class(launcher):
    exact, (ones, twos) = Mock(side_effect=np.sum), (np.full(50_000, n) for n in (1, 2))
    arguments = [3, 3, 4, ones, twos, ones]  # a large array is cited, and not sent back
    found = values_of_a_class(launcher, "def f(x):\n    return exact(x)", arguments, exact=exact)
    assert found == [3, 3, 4, 50_000, 100_000, 50_000]
    assert exact.call_count == 4


def test_a_random_stand_in_is_asked_again_for_each_student(launcher):
    coin = Mock(side_effect=[1, 0])
    assert values_of_a_class(launcher, "def f(x):\n    return coin(x)", [3, 3], coin=coin) == [1, 0]


def test_a_stand_in_that_failed_for_one_student_is_asked_again_for_the_next(launcher):
    exact = Mock(side_effect=[MemoryError("full"), 7])
    first, second = values_of_a_class(launcher, "def f(x): return exact(x)", [3, 3], exact=exact)
    assert "full" in first and second == 7


def test_messages_keep_their_arrays_apart():
    # The byte 10 is a line's end.
    arrays = [np.full(3, 10, np.uint8), np.empty((0, 2)), np.arange(6, dtype=np.float32)[::2]]
    receiver = Receiver(io.BytesIO(message([arrays, {"k": np.eye(2).T}]) + message("next")))
    (got, named), after = receiver.next(), receiver.next()
    for sent, received in zip([*arrays, np.eye(2)], [*got, named["k"]], strict=True):
        np.testing.assert_array_equal(received, sent, strict=True)
    assert (after, receiver.next()) == ("next", None)


@pytest.mark.parametrize("size", [-1, 10**12])
def test_a_false_size_is_not_read(size):
    line = b'{"$": "array", "dtype": "<f8", "shape": [1], "bytes": %d}\n' % size
    with pytest.raises(TooLongError):
        Receiver(io.BytesIO(line + bytes(8)), 1000).next()


def test_a_stand_in_is_not_failed_by_what_an_earlier_caller_left(launcher):
    source = "KEPT = []\ndef f(mb):\n    KEPT.append(bytearray(mb << 20))\n    return mb"
    with contextlib.closing(RemoteCode(launcher, Limits(), Program([source], ["f"]))) as code:
        assert [code.function("f")(700) for _ in range(2)] == [700, 700]
