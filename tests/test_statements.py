"""Which of a notebook's statements an answer depends on."""

import pytest

from autograder.sandbox.statements import ANY_NAME, Dependencies, is_tidy, parse, work_digest


def statements(*cells):
    return [s for number, cell in enumerate(cells) for s in parse(number, cell, set())]


def run_for_f(*cells, scratch=False):
    return [s.opening for s in Dependencies(statements(*cells), ["f"]).to_run(["f"], scratch)]


@pytest.mark.parametrize(
    ("needed", "others"),
    [
        (["import a", "def f():\n    return a"], ["import b", "print(f())"]),
        (["C = B", "B = 1", "def f():\n    return C"], ["D = C"]),
        (["T = []", "T.append(1)", "T[0] = 2", "def f():\n    return T"], ["U = []"]),
        (["def g():\n    global C", "g()", "def f():\n    return C"], []),
        (["from a import *", "def f():\n    pass"], []),
        (["def f(x):\n    return x"], ["x = 1"]),
    ],
)
def test_only_what_an_answer_needs_is_run(needed, others):
    assert run_for_f(*needed, *others) == [cell.partition("\n")[0] for cell in needed]


def test_scratch_code_is_run_on_request_but_not_an_unused_import():
    assert run_for_f("import a, b", "print(a)", scratch=True) == ["import a", "print(a)"]


def test_an_earlier_answer_can_be_left_out_of_what_a_later_one_needs():
    found = Dependencies(statements("def f(): pass", "def g(): return f()"), ["f", "g"])
    assert [len(found.behind(["g"], leaving)) for leaving in ([], ["f"])] == [2, 1]


def test_a_syntax_error_spoils_one_statement_and_says_what_that_defined():
    found = statements("a = 1\ndef f(:\n    pass\nb = 2\nnow it works")
    assert [bool(s.fault) for s in found] == [False, True, False, True]
    assert (found[1].defines, found[3].defines) == ({"f"}, {ANY_NAME})
    assert "SyntaxError on line 2" in found[1].fault


@pytest.mark.parametrize(
    "cell", ["x = %time 1", "%time x = 1", "%%time\nx = 1", "%%capture\nx = 1"]
)
def test_timed_code_is_kept(cell):
    assert [s.text for s in statements(cell)] == ["x = 1"]


def test_a_script_is_taken_in_where_it_is_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my helpers-2.py").write_text("x = 1")
    files_run = set()
    found = parse(
        0, '%run -i "my helpers.py"  # mine\n%run other.py\n%matplotlib inline', files_run
    )
    assert (found[0].text, files_run) == ("x = 1", {"my helpers-2.py"})
    assert [bool(s.fault) for s in found] == [False, True, False]


def test_tidy_code_has_one_reading():
    assert is_tidy(statements("import a", "def f(): pass", "def g(): pass"))
    assert not any(
        is_tidy(statements("def f(): pass", c))
        for c in ("def f(): 1", "x = 1", "from a import f", "from a import *")
    )


def test_the_digest_of_an_answer_follows_its_code_and_the_files_it_imports():
    def digest(code, mine=b""):
        return work_digest(statements(code), {"mine.py": mine})

    # Stored marks are filed under this value.
    assert digest("def f():\n    return 1") == "fbf57ac15eb22624"
    assert digest("def f():  # one\n  return (1)", b"x") == digest("def f(): return 1")
    assert digest("def f(): return 2") != digest("def f(): return 1")
    assert digest("from a import f") != digest("from b import f")
    assert digest("from other import f", b"x") == digest("from other import f")
    assert digest("from mine import f", b"x") != digest("from mine import f")
