"""What a student's own check says that the grader may lack."""

import linecache
import sys
from types import ModuleType

import numpy as np
import pytest

from autograder.checker.portability import nests_quotes, portability_advice, stamp


def defined(source):
    namespace = {"__name__": "__main__", "np": np, "pd": ModuleType("pandas")}
    linecache.cache["<cell>"] = (len(source), None, source.splitlines(True), "<cell>")
    exec(compile(source, "<cell>", "exec"), namespace)
    return namespace


@pytest.mark.parametrize(
    ("source", "need"),
    [
        ("def f(): return pd.Series()", "uses pandas"),
        ("def f():\n    import tqdm.auto", "uses tqdm"),
        ("def g(): return [pd for _ in 'a']\ndef f(): return g()", "uses pandas"),
        ("def f(library=pd): pass", "uses pandas"),
        ("def f(): return np.float_(1)", "np.float_"),
        ("def f():\n    import math, scipy.special\n    return np.exp(1)", ""),
        ("def earlier(): return pd\ndef f(): return earlier()", ""),
        ("def f(x): return x.product", ""),
    ],
)
def test_advice(source, need):
    advice = portability_advice("f", defined(source), ["earlier", "f"])
    assert len(advice) == bool(need) and need in "".join(advice)


@pytest.mark.skipif(sys.version_info < (3, 12), reason="only a later Python can run such code")
def test_an_f_string_that_python_3_11_cannot_read():
    assert nests_quotes('f"{d["k"]}"')
    assert not nests_quotes("f\"{d['k']}\" + f'''{d['k']}''' + \"a\"")


def test_a_stamp_ignores_comments_and_layout():
    stamps = [stamp(defined(f"def f():\n    return {x}\n")["f"]) for x in ("1+1", "1 + 1 # a", "2")]
    assert stamps[0] == stamps[1] != stamps[2]
    assert stamp(np.exp) == ""
