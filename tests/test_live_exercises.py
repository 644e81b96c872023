"""The exercises, written and checked in Chromium."""

import json
import sys

import pytest
from commands import run
from content import ASSIGNMENTS, functions
from nbgrader.api import Gradebook
from playwright.sync_api import expect
from reader import (
    SIGMOID,
    STALE,
    answer,
    button,
    code_in,
    downloaded,
    my_notebook,
    output,
    overflows,
    press,
    reload,
    serious_findings,
    write,
)

from autograder.authoring.page import WRITTEN
from autograder.sample import PARTLY_RIGHT, cell_named, solved, submit

pytest_plugins = ["reader_fixtures"]


def total(page):
    return page.locator("#live-progress tfoot td").nth(1)


def test_checking_answers(visit):
    page = visit("exercises/cost")
    sigmoid, penalty = answer(page, "sigmoid"), answer(page, "penalty")
    expect(page.get_by_label("penalty", exact=True)).to_be_attached()

    write(penalty, PARTLY_RIGHT["penalty"])
    press(penalty, "Check penalty")
    expect(output(penalty)).to_contain_text("[bias-regularised]")
    expect(output(penalty).locator(".live-unmet")).to_contain_text("bias")
    link = output(penalty).get_by_role("link").get_attribute("href")
    assert "/books/first/chapters/" in link
    assert f'id="{link.partition("#")[2]}"' in page.request.get(link).text()
    assert not overflows(page)
    assert serious_findings(page) == []

    demo = page.locator(".live-cell", has_text="Runs on your code")
    press(demo, "Run")
    expect(output(demo)).to_have_text("Write one_hot first: this cell calls it.")

    for code, feedback in [
        ("def sigmoid(z)\n    return z", "SyntaxError"),
        ("def sigmoid(z):\n    return squash(z)", "line 2 of its cell: return squash(z)"),
        (SIGMOID, "sigmoid: 1 of 1 point."),
    ]:
        write(sigmoid, code)
        press(sigmoid, "Check sigmoid")
        expect(output(sigmoid)).to_contain_text(feedback)

    scratch = page.locator("#scratch")
    write(scratch, "print(sigmoid(np.zeros(1)))\nimport scipy.special")
    press(scratch, "Run")
    for text in ["[0.5]", "The page has NumPy"]:
        expect(output(scratch)).to_contain_text(text)
    write(sigmoid, "def sigmoid(z):\n    return plt.plot(z)")
    press(sigmoid, "Check sigmoid")
    expect(output(sigmoid)).to_contain_text("The page cannot import plt")
    write(sigmoid, SIGMOID)
    press(sigmoid, "Check sigmoid")
    press(penalty, "Check penalty")

    endless = "def penalty(thetas, lam, m):\n    while True:\n        pass"
    write(penalty, endless)
    button(penalty, "Check penalty").click()
    press(penalty, "Stop")
    expect(penalty.get_by_role("status")).to_contain_text("Stopped")
    page.get_by_label("Your written answer").fill("<i>Because</i>")

    reload(page)
    assert (code_in(sigmoid), code_in(penalty)) == (SIGMOID, endless)
    expect(page.get_by_label("Your written answer")).to_have_value("<i>Because</i>")
    assert code_in(scratch).startswith("print(sigmoid")
    expect(output(penalty)).to_contain_text("[bias-regularised]")
    expect(penalty.locator(".live-cell")).to_have_class(STALE)
    rows = page.locator("#live-progress tr")
    expect(rows.filter(has_text="sigmoid")).to_contain_text("done")
    expect(rows.filter(has_text="penalty")).to_contain_text("check again")


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_right_answers_earn_full_marks_and_run_the_demonstrations(
    visit, course, assignment, tmp_path
):
    page, reference = visit(f"exercises/{assignment}"), solved(course, assignment)
    for name in functions(assignment):
        write(answer(page, name), cell_named(reference, name)["source"])
    press(page, "Check all")
    statuses = page.locator("#live-progress tbody td:last-child").all_inner_texts()
    assert statuses == ["done"] * len(functions(assignment))
    earned, _, maximum = total(page).inner_text().partition(" of ")
    assert earned == maximum
    expect(page.locator("[aria-current=page] .ring.whole")).to_be_attached()

    demos = page.locator(".live-cell", has_text="Runs on your code").all()
    assert len(demos) == page.locator(".preview img").count() > 0
    for demo in demos:
        press(demo, "Run")
        charts = output(demo).locator(".chart")
        assert charts.count() >= 2 and output(demo).locator(".live-error").count() == 0
        expect(charts.locator("> svg")).to_have_count(charts.count())
    assert not overflows(page)
    if assignment == "training":
        the_downloaded_notebook_earns_full_marks(page, course)
    if assignment == "cost":
        a_shared_helper_costs_here_what_it_costs_in_the_notebook(page, tmp_path)


def the_downloaded_notebook_earns_full_marks(page, course):
    expect(page.get_by_text("Here, minimize is the L-BFGS of chapter 6")).to_be_visible()
    page.get_by_label("Your written answer").fill("C penalises the bias: λΘ/m.")
    assert downloaded(page, "Download my notebook").suggested_filename == "training.ipynb"
    notebook = my_notebook(page)
    assert cell_named(notebook, WRITTEN)["source"] == "C penalises the bias: λΘ/m."

    submit(course, "reader", "training", notebook)
    run("nbgrader", "autograde", "training", cwd=course)
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as book:
        graded = book.find_submission("training", "reader")
        assert graded.code_score == graded.max_code_score > 0
        assert graded.needs_manual_grade


def a_shared_helper_costs_here_what_it_costs_in_the_notebook(page, folder):
    one_hot, penalty, full = (
        answer(page, "one_hot"),
        answer(page, "penalty"),
        total(page).inner_text(),
    )
    write(
        one_hot,
        "def helper(k):\n    return np.eye(k)\n\ndef one_hot(l, k):\n    return helper(k)[l]",
    )
    press(page, "Check all")
    expect(total(page)).to_have_text(full)
    right = code_in(penalty)
    write(penalty, f"def helper(k):\n    return np.ones((k, k))\n\n{right}")
    press(penalty, "Check penalty")
    expect(output(one_hot)).to_contain_text("The code for penalty defines helper too")
    press(page, "Check all")
    downloaded(page, "Download cost_checks.py").save_as(folder / "cost_checks.py")
    cells = [cell for cell in my_notebook(page)["cells"] if cell["cell_type"] == "code"]
    code = ["".join(cell["source"]) for cell in cells]
    script = "\n".join(text for text in code if "plt.show" not in text)
    (folder / "cells.py").write_text(script, encoding="utf-8")
    printed = run(sys.executable, "cells.py", cwd=folder).stdout
    assert total(page).inner_text() != full
    assert f"Code: {total(page).inner_text()} points" in printed


def test_a_notebook_opens_in_the_page_again(visit, pristine_course):
    page = visit("exercises/cost")
    sigmoid, status = answer(page, "sigmoid"), page.locator(".files [role=status]").first

    def choose(name, text):
        file = {"name": name, "mimeType": "application/json", "buffer": text.encode()}
        page.locator("input[type=file]").first.set_input_files(file)
        expect(status).to_contain_text(name)

    blank = my_notebook(page)
    write(sigmoid, SIGMOID)
    write(page.locator("#scratch"), "# notes")
    page.get_by_label("Your written answer").fill("Mine")
    notebook = my_notebook(page)
    other = solved(pristine_course, "softmax")
    for name, content in [
        ("blank", blank),
        ("other", other),
        ("list", [1]),
        ("odd", {"cells": [None]}),
    ]:
        choose(f"<b>{name}</b>", json.dumps(content))
        expect(status).to_contain_text("Nothing was changed")
        assert code_in(sigmoid) == SIGMOID

    page.evaluate("localStorage.clear()")
    reload(page)
    write(sigmoid, "# newer")
    notebook["cells"].append({"cell_type": "code", "metadata": {}, "source": ["a = 1\n", "b = 2"]})
    choose("cost (1).ipynb", json.dumps(notebook))
    assert (code_in(sigmoid), code_in(page.locator("#scratch"))) == (
        SIGMOID,
        "# notes\n\na = 1\nb = 2",
    )
    expect(page.get_by_label("Your written answer")).to_have_value("Mine")
    press(sigmoid, "Undo")
    assert code_in(sigmoid) == "# newer"

    dropped = page.evaluate_handle(
        """(text) => {
            const files = new DataTransfer();
            files.items.add(new File([text], "dropped.ipynb"));
            return files;
        }""",
        json.dumps(notebook),
    )
    penalty = answer(page, "penalty")
    stub = code_in(penalty)
    penalty.locator(".cm-content").dispatch_event("drop", {"dataTransfer": dropped})
    expect(status).to_contain_text("Opened dropped.ipynb")
    assert (code_in(sigmoid), code_in(penalty)) == (SIGMOID, stub)


def test_the_downloaded_checks_know_the_books_address(reader, visit, book_host):
    reader.route(
        "**/cost_checks.py", lambda route: route.fulfill(body='a = 1\nBOOK_URL = ""\nb = 2')
    )
    text = downloaded(visit("exercises/cost"), "Download cost_checks.py").path().read_text()
    assert text == f'a = 1\nBOOK_URL = "{book_host}/books/first/"\nb = 2'


def test_tabs_share_work_and_books_do_not(visit):
    one, two = visit("exercises/cost"), visit("exercises/cost")
    write(answer(one, "sigmoid"), SIGMOID)
    write(answer(two, "penalty"), "# from the second tab")
    expect(answer(one, "penalty")).to_contain_text("from the second tab")
    write(answer(visit("exercises/cost", book="second"), "sigmoid"), "# another book")
    for page in (one, two, visit("exercises/cost")):
        assert code_in(answer(page, "sigmoid")) == SIGMOID
        assert code_in(answer(page, "penalty")) == "# from the second tab"


def test_work_saved_in_format_1_opens(visit):
    """Never change these entries: readers' browsers hold others like them."""
    entries = {
        "sigmoid": "# mine",
        "sigmoid:score": '{"points":1,"code":[["sigmoid","# mine"]]}',
        "penalty:score": "{damaged",
        "written": "My words",
    }
    page = visit("exercises/cost")
    for key, text in entries.items():
        key = f"backprop-course:1:/books/first/:cost:{key}"
        page.evaluate("entry => localStorage.setItem(...entry)", [key, text])
    reload(page)
    assert code_in(answer(page, "sigmoid")) == "# mine"
    expect(page.get_by_label("Your written answer")).to_have_value("My words")
    expect(page.locator("#live-progress tr", has_text="sigmoid")).to_contain_text("done")
    expect(total(page)).to_contain_text("1 of")

    sigmoid = answer(page, "sigmoid")
    press(sigmoid, "Reset")
    assert "NotImplementedError" in code_in(sigmoid)
    expect(total(page)).to_contain_text("0 of")
    reload(page)
    write(sigmoid, "# a fresh start")
    press(sigmoid, "Undo")
    assert code_in(sigmoid) == "# mine"
    expect(total(page)).to_contain_text("1 of")
    press(sigmoid, "Undo")
    assert code_in(sigmoid) == "# a fresh start"


def test_full_storage_is_reported_and_the_work_still_downloads(visit):
    page = visit("exercises/cost")
    page.evaluate("""() => {
        for (let size = 2 ** 23, key = 0; size >= 1; ) {
            try { localStorage.setItem(key++, "x".repeat(size)); } catch { size /= 2; }
        }
    }""")
    reload(page)
    expect(page.get_by_text("not saving your work")).to_be_visible()
    write(answer(page, "sigmoid"), SIGMOID)
    expect(answer(page, "sigmoid").get_by_role("alert")).to_contain_text("not saving your work")
    assert cell_named(my_notebook(page), "sigmoid")["source"] == SIGMOID
