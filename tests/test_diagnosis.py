"""A wrong answer is shown where it goes wrong, by trials that can do no harm."""

import linecache
import re
import shutil
import tracemalloc
from collections import deque

import numpy as np
import pytest
from answers import edited, right
from answers.judging import ASSIGNMENT, checked, diagnosed, notebook, visible
from content import support_text

from autograder.authoring import suites
from autograder.authoring.assignment import load
from autograder.checker.blame import Blame
from autograder.checker.calls import call_in
from autograder.checker.diagnosis import FAULTS, Diagnosis, Fault, Question, diagnose_in
from autograder.checker.notebook import Check
from autograder.checker.places import Place
from autograder.checker.replica import Meter, Replica, generators_kept
from autograder.checker.report import Report
from autograder.checker.suite import UNCHANGED
from autograder.checker.watch import Watch
from autograder.course.settings import Settings
from autograder.sandbox.diagnoser import well_formed_diagnosis
from autograder.sources import PACKAGE


def slipped(function, edits, style=0):
    return notebook(**{function: edited(right(function)[style], edits)})


def run_cell(namespace, source, name="<another cell>"):
    linecache.cache[name] = (len(source), None, source.splitlines(True), name)
    exec(compile(source, name, "exec"), namespace)


def marked(report):
    """Return each line number that is pointed to, with the part that is marked."""
    pairs = zip(report.evidence, report.evidence[1:], strict=False)
    return [
        (int(found[1]), line[marker.index("^") : len(marker)])
        for line, marker in pairs
        if (found := re.match(r"Look at line (\d+): ", line))
    ]


def words(report):
    return " ".join(str(report).split())


@pytest.mark.parametrize(
    ("function", "edits", "places", "kind"),
    [
        ("deltas", "d @ => d *", [(6, "d * thetas[l][:, 1:]")], "operator"),
        ("gradients", ".T @ a => .T * a", [(6, "deltas[l].T * a")], "operator"),
        ("penalty", "1:] => 2:]", [(4, "2")], "constant"),
        ("penalty", "theta => θ && 1:] => 2:] && θs => thetas", [(4, "2")], "constant"),
        ("sigmoid", "return => g =", [(2, "g = 1 / (1 + np.exp(-z))")], "unused"),
        ("sigmoid", "np.exp => np.epx", [(2, "np.epx")], "raises"),
        (
            "forward",
            "sigmoid(z) => np.arctan(z) / np.pi + 0.5",
            [(7, "np.arctan(z) / np.pi + 0.5")],
            "first wrong",
        ),
        (
            "adam_step",
            r"if w.ndim == 2: => if w.ndim == 1:\n            decay = 0\n        if decay:",
            [(11, "decay = 0")],
            "left over",
        ),
        (
            "cost",
            "1 - h => 1 + h && lam, m) => lam, m + 1)",
            [(4, "1 + h"), (5, "m + 1")],
            "operator",
        ),
    ],
)
def test_the_faulty_expression_is_marked(function, edits, places, kind):
    report = diagnosed(function, slipped(function, edits))
    assert marked(report) == places and FAULTS[kind] in "\n".join(report.evidence)


def test_the_last_right_value_is_named():
    report = diagnosed("forward", slipped("forward", "sigmoid(z) => np.arctan(z) / np.pi + 0.5"))
    assert report.evidence[0] == "`z` on line 6 is right."


def places(function, source):
    return [line for line, _ in marked(diagnosed(function, notebook(**{function: source})))]


def test_an_edit_that_makes_up_for_the_fault_is_not_preferred_to_the_fault():
    source = """def sigmoid(z):
    flat = z.flatten()
    values = [1 / (1 + np.exp(-x)) for x in flat]
    return np.array(values)"""
    assert places("sigmoid", source) == [4]


def test_one_habit_is_shown_in_each_of_its_places():
    source = """def numerical_gradient(f, w, eps):
    slopes = np.zeros(len(w))
    for i in range(len(w)):
        up, down = w.astype(float), w.astype(float)
        up[i] = eps
        down[i] = -eps
        slopes[i] = (f(up) - f(down)) / (2 * eps)
    return slopes"""
    assert places("numerical_gradient", source) == [5, 6]


def test_a_value_that_is_not_passed_to_the_next_turn_is_placed():
    source = """def deltas(thetas, activations, Y):
    error = activations[-1] - Y
    found = [error]
    for l in range(len(thetas) - 1, 0, -1):
        A = activations[l]
        error = error @ thetas[l][:, 1:]
        found.insert(0, error * A * (1 - A))
    return found"""
    report = diagnosed("deltas", notebook(deltas=source))
    assert FAULTS["passed on"] in report.evidence and marked(report)[0][0] == 7


def test_a_wrong_method_is_placed_by_its_values():
    source = """def cost(thetas, X, Y, lam):
    H = forward(thetas, X)[-1]
    J = np.sum(np.tanh(H - Y) ** 4) / len(X)
    return J + penalty(thetas, lam, len(X))"""
    assert places("cost", source) == [3]


def test_a_class_is_searched():
    source = """class Unit:
    def __init__(self, z):
        self.decay = np.exp(-z)

    def output(self):
        return 1 / (2 + self.decay)

def sigmoid(z):
    return Unit(z).output()"""
    assert places("sigmoid", source) == [6]


@pytest.mark.parametrize(
    ("function", "edits", "name", "line"),
    [
        ("roll", "start += => start =", "fixed-depth", 6),
        ("sigmoid", "np.exp(-z) => -np.exp(z)", "sigmoid-sign", 2),
        (
            "penalty",
            "np.sum(theta[:, 1:] ** 2) => np.sum(theta[:, 1:].sum(1) ** 2)",
            "matmul-for-elementwise",
            4,
        ),
    ],
)
def test_a_name_that_the_code_belies_gives_way_to_a_place(function, edits, name, line):
    namespace = slipped(function, edits)
    assert name in checked(function, namespace).mistakes
    report = diagnosed(function, namespace)
    assert (report.mistakes, [number for number, _ in marked(report)]) == ({}, [line])


def blame_for(function):
    suites = visible(ASSIGNMENT[function])
    earlier, suite = list(suites)[: list(suites).index(function)], suites[function]
    replica = Replica(notebook(**{function: right(function)[0]}), function, earlier, {}, Meter())
    replica.meter.share = np.inf
    with np.errstate(all="ignore"), generators_kept():
        return Blame(suite, Watch(replica), suite.cases[:1], None)


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("function", ASSIGNMENT)
def test_every_edit_can_be_compiled(function):
    """A batch that cannot be is passed over without a word."""
    blame = blame_for(function)
    edits = list(blame.repairs.costing(blame.suspects, 4))
    assert len(edits) > 50
    for at in range(0, len(edits), 200):
        blame.script.compiled(edits[at : at + 200])


@pytest.mark.parametrize("function", ASSIGNMENT)
def test_a_right_answer_passes_as_a_replica(function):
    """If a guard stopped it, no edit could ever be seen to mend a wrong one."""
    search = blame_for(function).search
    assert search.start.passed == len(search.cases)


def test_the_repair_is_not_printed():
    report = diagnosed("penalty", slipped("penalty", "1:] => 2:]"))
    assert marked(report) and "1:]" not in str(report)


def test_a_line_of_another_cell_names_that_cell():
    namespace = slipped("sigmoid", "np.exp(-z) => decay(z)")
    run_cell(namespace, "\ndef decay(z):\n    return np.exp(-z) @ z.T.T.T[:, :, 0]\n")
    report = diagnosed("sigmoid", namespace)
    assert report.evidence[0] == "In the cell that defines decay:" and marked(report)[0][0] == 3
    assert "at line 3 of the cell that defines decay: return" in words(report)


def test_an_error_is_explained_in_the_books_terms():
    source = edited(
        right("deltas")[0], "d = (d @ thetas[l][:, 1:]) => W = thetas[l][:, 1:]; d = d * W"
    )
    said = words(diagnosed("deltas", notebook(deltas=source)))
    assert re.search(r"`d` is \(m, \w\) and `W` is \(\w, \w\), so `\*` cannot pair them", said)


def test_a_penalty_inside_the_loop_is_not_called_a_wrong_factor():
    source = """def cost(thetas, X, Y, lam):
    J = 0
    for h, y in zip(forward(thetas, X)[-1], Y):
        J -= np.sum(y * np.log(h) + (1 - y) * np.log(1 - h)) / len(X)
        J += penalty(thetas, lam, len(X))
    return J"""
    report = diagnosed("cost", notebook(cost=source))
    assert (report.mistakes, marked(report)[0][0]) == ({}, 5)
    report = diagnosed("penalty", slipped("penalty", "(2 * m) => 2"))
    assert list(report.mistakes) == ["penalty-scale"]


@pytest.mark.parametrize(
    ("function", "edits", "line"),
    [
        ("penalty", r"total += => theta[:, 1] = 0\n        total += && [:, 1:] =>", 4),
        ("deltas", r"result.append(d) => thetas[l] *= 0.9\n        result.append(d)", 7),
    ],
)
def test_a_changed_argument_is_placed(function, edits, line):
    report = diagnosed(function, slipped(function, edits))
    assert [number for number, _ in marked(report)] == [line]


def test_an_instructors_own_assignment_has_its_faults_placed(tmp_path):
    shutil.copytree(PACKAGE / "authoring" / "template", tmp_path / "assignments" / "extra")
    assignment = load("extra", tmp_path)
    [name] = assignment.functions
    suite = suites.suite(assignment, name, Settings())
    run_cell(namespace := {"np": np}, assignment.solved(name).replace("return ", "return 1 + "))
    report = Check("extra", {name: suite}, 0).report(name, namespace)
    assert suite.worked.values and marked(report)[0][1].startswith("1 + ")


def test_a_solution_that_insists_on_its_exact_inputs_is_still_worked(tmp_path):
    folder = shutil.copytree(PACKAGE / "authoring" / "template", tmp_path / "assignments" / "exact")
    text = (folder / "solution.py").read_text(encoding="utf-8")
    strict = text.replace(
        "    return", "    assert ((y == 0.5) == np.isclose(y, 0.5)).all()\n    return"
    )
    (folder / "solution.py").write_text(strict, encoding="utf-8")
    assignment = load("exact", tmp_path)
    assert suites.suite(assignment, assignment.functions[0], Settings()).worked.values


def searched(namespace, raising=None):
    suite = visible("cost")["sigmoid"]
    return diagnose_in(namespace, suite, Question([], [0], raising, None), {})


@pytest.mark.parametrize(
    "body",
    [
        "while True:\n        try:\n            while True: pass\n        except: pass",
        "while True: z = np.append(z, z)",
        "n = 3\n    while True: n *= n",
        "return sum(1 for _ in range(10**15))",
        "g = lambda n: n and g(n - 1) + g(n - 1)\n    return g(200)",
    ],
)
def test_a_trial_that_would_never_end_is_stopped(body):
    diagnosis = searched(notebook(sigmoid=f"def sigmoid(z):\n    {body}"))
    assert all(fault.place.text in body for fault in diagnosis.faults)


def test_no_trial_makes_an_endless_sequence_of_np_r():
    namespace = slipped("sigmoid", "np.exp(-z) => np.tanh(z @ np.r_[z] * np.pi)")
    assert [fault.place.line for fault in searched(namespace).faults] == [2]


def test_no_trial_puts_a_list_inside_itself():
    source = """def sigmoid(z):
    parts = []
    z = z.T[0, 0]
    for _ in range(2):
        part = np.exp(z)
        parts.append(part)
    return np.array(parts)"""
    assert [fault.place.line for fault in searched(notebook(sigmoid=source), 0).faults] == [3]


@pytest.mark.parametrize("size", ["count", "(rows, count // rows)"])
def test_no_trial_fills_a_huge_array(size):
    source = f"""def initial_weights(sizes, seed):
    rng, thetas = np.random.default_rng(seed), []
    for s, rows in pairwise(sizes):
        count = rows * (s + 1)
        drawn = np.ravel(rng.beta(2, 2, {size}) * 2 - 1)
        thetas.append(np.sqrt(6 / (s + rows)) * drawn[:count].reshape(rows, -1))
    return thetas"""
    namespace = notebook(initial_weights=source)
    visible("training")
    tracemalloc.start()
    try:
        assert diagnosed("initial_weights", namespace).lost
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


def test_trials_leave_the_notebook_as_it_was(capsys):
    busy = r"global n; n += 1; log.append(z); np.random.seed(n); print(n)\n    return 2"
    namespace = slipped("sigmoid", f"return 1 => {busy}")
    namespace.update(n=0, log=[])
    before, state = dict(namespace), np.random.get_state()[1].copy()  # noqa: NPY002
    assert searched(namespace).faults
    assert (namespace, namespace["log"], capsys.readouterr().out) == (before, [], "")
    assert (np.random.get_state()[1] == state).all()  # noqa: NPY002


def test_an_object_that_cannot_be_copied_is_not_shared_with_a_trial():
    namespace = slipped("sigmoid", r"return 1 => log.append(z)\n    return 2")
    namespace["log"] = deque()
    assert (searched(namespace), namespace["log"]) == (Diagnosis(), deque())


@pytest.mark.parametrize(
    "line",
    [
        "open('mine', 'w').close()",
        "np.save('mine', z)",
        "z.tofile('mine')",
        "import os; os.mkdir('mine')",
        "keep('mine', z)",
    ],
)
def test_code_that_might_touch_a_file_is_not_tried(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = slipped("sigmoid", rf"return 1 => {line}\n    return 2")
    namespace["keep"] = np.savetxt
    assert (searched(namespace), list(tmp_path.iterdir())) == (Diagnosis(), [])


@pytest.mark.parametrize(
    "sent",
    [
        Fault("no such kind", Place(1, "x", 0, 1)),
        Fault("sign", Place(1, "x", 0, 10**12)),
        Fault("sign", Place("1", "x", 0, 1)),
        "a fault",
    ],
)
def test_the_grader_drops_a_fault_that_is_malformed(sent):
    assert well_formed_diagnosis(["diagnosis", Diagnosis([sent], right="\x1b")]) == Diagnosis(
        right="?"
    )


@pytest.mark.parametrize(
    ("function", "edits"),
    [
        ("cost", "-np.sum => np.sum"),
        ("one_hot", "labels] => labels - 1]"),
        ("bce_with_logits", "return => z = z.astype(float); return"),
        ("logsumexp", "c[np.isinf(c)] = 0 =>"),
        ("numerical_gradient", "(2 * eps) => eps"),
        ("gradients", "lam / m => lam / min(m, 1000)"),
    ],
)
def test_a_failing_input_can_be_pasted(function, edits):
    namespace = slipped(function, edits)
    suite = visible(ASSIGNMENT[function])[function]
    namespace["check"] = Check("", {function: suite}, 0)
    shown = "\n".join(diagnosed(function, namespace).evidence)
    code = re.search(r"(?s)Failing input.*?\n(.*)\nReturned: ", shown)[1]
    exec(code, pasted := {"np": np})
    with np.errstate(all="ignore"):
        ready = eval(shown.rpartition("To run this case: ")[2], namespace)
    if code.startswith("#"):  # it is too large to write out
        assert "(shape (2" in code and len(ready) == 2
    else:
        again = call_in(namespace, function, [pasted[name] for name in suite.parameters], {})
        assert np.isin(again.value.round(4), np.round(ready, 4)).all() or np.isnan(ready).any()


def test_wrong_entries_are_starred_in_a_case_that_shows_them():
    report = diagnosed("gradients", slipped("gradients", "[:, 1:] =>"))
    returned = re.search(r"(?s)Returned: (.*)Expected", "\n".join(report.evidence))[1]
    rows = re.findall(r"\[([^\[\]]+)\]", returned)
    assert rows and all(row.count("*") == 1 and row.split(",")[0].endswith("*") for row in rows)


def test_a_difference_in_the_fifth_digit_is_passed_over_for_a_plain_one():
    answer = notebook(penalty=right("penalty")[0])["penalty"]
    namespace = {"penalty": lambda t, lam, m: answer(t, lam, m) * (1.0001 if m == 1 else 2)}
    assert "m = 1" not in diagnosed("penalty", namespace).evidence


def test_prints_are_kept_and_a_cut_is_marked():
    stub = "def sigmoid(z):\n    print('shape', z.shape)\n    raise NotImplementedError()"
    report = diagnosed("sigmoid", notebook(sigmoid=stub))
    assert not report.written and report.evidence == ["Printed:  shape (3,)"]
    report = diagnosed("sigmoid", slipped("sigmoid", "return => print('x' * 999); return"))
    assert not report.lost and words(report).endswith("xxx ... and more, not shown.")


def test_code_under_the_stubs_raise_is_not_called_unwritten():
    namespace = slipped("sigmoid", r"return => raise NotImplementedError()\n    return")
    report = diagnosed("sigmoid", namespace)
    assert report.written and "Delete line 2 of its cell: raise" in words(report)


def test_a_name_that_was_overwritten_is_not_called_undefined():
    report = diagnosed("deltas", {"deltas": [np.ones((2, 3))]})
    assert report.written and "deltas now holds a list of 1 array" in words(report)


def test_a_syntax_error_in_a_notebook_is_called_one():
    stub = "def sigmoid(z):\n    raise NotImplementedError()"
    for namespace in ({}, notebook(sigmoid=stub)):
        namespace["In"] = ["", stub, "def sigmoid(z)\n    return z"]
        report = diagnosed("sigmoid", namespace)
        assert report.written and "has a syntax error" in words(report)


def test_harmless_code_never_gets_a_no_for_its_arguments():
    report = Report("f", {"Right": 1, UNCHANGED: 1}, ["Right", UNCHANGED])
    assert [mark for mark, _ in report.properties] == ["no", "-"]


@pytest.mark.parametrize("url", ["", "https://book.example/nn/"])
def test_a_hint_links_to_the_book_only_where_its_address_is_known(url):
    text, support = support_text("cost"), {"__name__": __name__}
    assert text.count('BOOK_URL = ""') == 1 and 'BOOK_URL = ""' in text.split("\n")[:5]
    exec(text.replace('BOOK_URL = ""', f'BOOK_URL = "{url}"'), support)
    said = str(support["check"].report("sigmoid", slipped("sigmoid", "-z => z")))
    assert re.findall(r"\S*chapters/", said) == ([f"{url}chapters/"] if url else [])


@pytest.mark.parametrize(
    "call", ["lambda w: (w @ w, w[:n]), jac=True", "lambda w: w @ w, jac=lambda w: w[:n]"]
)
def test_a_trial_cannot_give_scipy_a_gradient_that_would_crash_it(call):
    source = f"def train(n):\n    return minimize({call}, x0=np.ones(9), method='L-BFGS-B').x"
    replica = Replica(notebook(train=source), "train", [], {}, Meter())
    replica.load(replica.code.values())
    assert [replica([n]).error for n in (9, 3)] == ["", "ValueError"]
