"""The live book as a reader meets it: in Chromium, under a sub-path, with no outside network."""

import json
import re

import numpy as np
import pytest
from commands import run
from conftest import serving
from content import ASSIGNMENTS, functions
from nbgrader.api import Gradebook
from playwright.sync_api import expect

from autograder.authoring.page import WRITTEN
from autograder.book.build import Handler
from autograder.sample import PARTLY_RIGHT, cell_named, solved, submit
from autograder.sources import CHAPTERS
from worked import tiny
from worked.network import looped_backprop

PAGES = sorted(page.stem for page in CHAPTERS.glob("[0-9]*.md"))
PATIENCE = 90_000  # milliseconds
SIGMOID = "def sigmoid(z):\n    return 1 / (1 + np.exp(-z))"
NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]\d+)?")


@pytest.fixture(scope="module")
def host(site):
    """Serves the site under every /books/NAME/, as if one host held several copies."""

    class Books(Handler):
        def translate_path(self, path):
            return str(site / "/".join(path.partition("?")[0].split("/")[3:]))

        def log_message(self, *args):
            pass

    with serving(Books) as address:
        yield address


@pytest.fixture
def context(browser, host):
    """A reader's phone. Any script error or outside request fails the test."""
    trouble = []
    phone = {"viewport": {"width": 390, "height": 800}, "has_touch": True}
    with browser.new_context(**phone, reduced_motion="reduce") as context:
        context.set_default_timeout(PATIENCE)
        context.on("weberror", lambda error: trouble.append(error.error))
        outside = re.compile(r"^https?://(?!127\.0\.0\.1:)")
        context.route(outside, lambda route: (trouble.append(route.request.url), route.abort()))
        yield context
    assert trouble == []


@pytest.fixture
def visit(context, host):
    def visit(name, book="first"):
        page = context.new_page()
        page.goto(f"{host}/books/{book}/chapters/{name}.html")
        page.wait_for_selector(".live-frame" if "exercises" in name else ".live-cell")
        return page

    return visit


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def finish(page):
    page.wait_for_selector("body:not(.python-busy)")


def press(scope, name):
    button(scope, name).click()
    finish(getattr(scope, "page", scope))


def write(scope, code):
    """Replace the code in a cell or an answer, as by selecting all and pasting."""
    if button(scope, "Edit").count():
        button(scope, "Edit").click()
    scope.locator(".CodeMirror").click()
    scope.page.keyboard.press("ControlOrMeta+a")
    scope.page.keyboard.insert_text(code)
    scope.page.wait_for_function(
        "([editor, code]) => editor.CodeMirror.getValue() === code",
        arg=[scope.locator(".CodeMirror").element_handle(), code],
    )


def code_in(scope):
    return scope.locator(".CodeMirror").evaluate("editor => editor.CodeMirror.getValue()")


def output(scope):
    return scope.locator(".live-output")


def answer(page, name):
    return page.locator(f"#answer-{name}")


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def words_and_numbers(text):
    return NUMBER.sub("#", text).split(), [float(number) for number in NUMBER.findall(text)]


@pytest.mark.parametrize("chapter", PAGES)
def test_every_cell_agrees_with_its_built_output(visit, chapter):
    page = visit(chapter)
    cells = page.locator(".live-cell").all()
    assert len(cells) == page.locator(".cell:not(.tag_needs-scipy) .cell_input").count()
    assert button(page.locator(".tag_needs-scipy"), "Run").count() == 0
    press(cells[-1], "Run")  # which must run all those above it
    assert page.locator(".live-ran").count() == len(cells)
    for cell in cells:
        built = "".join(cell.locator(".cell_output pre").all_text_contents())
        words, numbers = words_and_numbers(built)
        # Two maths libraries may round a last digit differently.
        assert words_and_numbers(output(cell).text_content()) == (
            words,
            pytest.approx(numbers, rel=1e-6, abs=0),
        )
    assert not overflows(page)


def test_editing_running_stopping_and_resetting_a_cell(context, visit):
    requests = []
    context.on("request", lambda request: requests.append(request.url))
    page = visit("02-cost")
    first, second, third = page.locator(".live-cell").all()[:3]
    original, built = second.locator("pre").all_text_contents()
    assert not any("pyodide" in url or "codemirror" in url for url in requests)

    write(second, "Theta1 += 1\nnp.set_printoptions(precision=1)\nfloat(Theta1[0, 0])")
    for _ in range(2):  # a second run starts from the same state as the first
        page.keyboard.press("Shift+Enter")
        finish(page)
        assert output(second).inner_text().strip() == str(tiny.Theta1[0, 0] + 1)
    assert any("pyodide" in url for url in requests)
    expect(second.locator(".cell_output")).to_be_hidden()
    expect(third).to_have_class(re.compile("live-stale"))
    page.keyboard.press("Escape")
    expect(button(second, "Run")).to_be_focused()

    write(second, "print('<b>bold</b>')\nshare = 1 / 0")
    press(third, "Run")
    expect(third.get_by_role("status")).to_contain_text("Cell 2, above")
    for text in ["<b>bold</b>", "share = 1 / 0", "ZeroDivisionError"]:
        expect(output(second)).to_contain_text(text)
    assert "in_browser" not in output(second).inner_text()

    write(second, "while True:\n    print('again')")
    button(second, "Run").click()
    button(first, "Run").click()
    expect(first.get_by_role("status")).to_contain_text("busy")
    press(first, "Stop")
    assert code_in(second).startswith("while True")

    press(second, "Reset")
    assert code_in(second) == original.rstrip()
    expect(second.locator(".cell_output")).to_be_visible()
    press(second, "Run")
    assert output(second).text_content() == built


def test_a_failed_download_of_python_can_be_tried_again(context, visit):
    cell = visit("01-network").locator(".live-cell").first
    context.route("**/*.whl", lambda route: route.fulfill(status=503))
    press(cell, "Run")
    expect(cell.get_by_role("status")).to_contain_text("503")
    context.unroute("**/*.whl")
    press(cell, "Run")
    expect(output(cell)).to_contain_text("sigma( 0) = 0.5000")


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

    for code, feedback in [
        ("def sigmoid(z)\n    return z", "SyntaxError"),
        ("def sigmoid(z):\n    return squash(z)", "line 2 of its cell: return squash(z)"),
        (SIGMOID, "sigmoid: 1 of 1 point."),
    ]:
        write(sigmoid, code)
        press(sigmoid, "Check sigmoid")
        expect(output(sigmoid)).to_contain_text(feedback)

    endless = "def penalty(thetas, lam, m):\n    while True:\n        pass"
    write(penalty, endless)
    button(penalty, "Check penalty").click()
    press(penalty, "Stop")
    expect(penalty.get_by_role("status")).to_contain_text("Stopped")
    page.get_by_label("Your written answer").fill("<i>Because</i>")

    page.reload()
    assert (code_in(sigmoid), code_in(penalty)) == (SIGMOID, endless)
    expect(page.get_by_label("Your written answer")).to_have_value("<i>Because</i>")
    rows = page.locator("#live-progress tr")
    expect(rows.filter(has_text="sigmoid")).to_contain_text("done")
    expect(rows.filter(has_text="penalty")).to_contain_text("check again")


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_right_answers_pass(visit, pristine_course, assignment):
    page, reference = visit(f"exercises/{assignment}"), solved(pristine_course, assignment)
    for name in functions(assignment):
        write(answer(page, name), cell_named(reference, name)["source"])
    press(page, "Check all")
    statuses = page.locator("#live-progress td:last-child").all_inner_texts()
    unfinished = {
        name: status
        for name, status in zip(functions(assignment), statuses, strict=True)
        if status != "done"
    }
    assert unfinished == ({"train": "checked in the notebook"} if assignment == "training" else {})
    assert button(page, "Check train").count() == 0
    page.get_by_text("This cell runs in the notebook").first.click()
    expect(page.locator(".preview img").first).to_be_visible()


def test_the_downloaded_notebook_earns_full_marks(visit, course):
    # This assignment has the one function that the page cannot check.
    page, reference = visit("exercises/training"), solved(course, "training")
    for name in functions("training"):
        write(answer(page, name), cell_named(reference, name)["source"])
    page.get_by_label("Your written answer").fill("C penalises the bias: λΘ/m.")
    with page.expect_download() as download:
        button(page, "Download my notebook").click()
    assert download.value.suggested_filename == "training.ipynb"
    notebook = json.loads(download.value.path().read_bytes())
    assert cell_named(notebook, WRITTEN)["source"] == "C penalises the bias: λΘ/m."

    submit(course, "reader", "training", notebook)
    run("nbgrader", "autograde", "training", cwd=course)
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as book:
        graded = book.find_submission("training", "reader")
        assert graded.code_score == graded.max_code_score > 0
        assert graded.needs_manual_grade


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
    page.reload()
    assert code_in(answer(page, "sigmoid")) == "# mine"
    expect(page.get_by_label("Your written answer")).to_have_value("My words")
    expect(page.locator("#live-progress tr", has_text="sigmoid")).to_contain_text("done")
    page.once("dialog", lambda dialog: dialog.dismiss())
    press(answer(page, "sigmoid"), "Reset")
    assert code_in(answer(page, "sigmoid")) == "# mine"
    page.once("dialog", lambda dialog: dialog.accept())
    press(answer(page, "sigmoid"), "Reset")
    assert "NotImplementedError" in code_in(answer(page, "sigmoid"))


def test_full_storage_is_reported_and_the_work_still_downloads(visit):
    page = visit("exercises/cost")
    page.evaluate("""() => {
        for (let size = 2 ** 23, key = 0; size >= 1; ) {
            try { localStorage.setItem(key++, "x".repeat(size)); } catch { size /= 2; }
        }
    }""")
    page.reload()
    expect(page.get_by_text("not saving your work")).to_be_visible()
    write(answer(page, "sigmoid"), SIGMOID)
    expect(answer(page, "sigmoid").get_by_role("alert")).to_contain_text("not saving your work")
    with page.expect_download() as download:
        button(page, "Download my notebook").click()
    notebook = json.loads(download.value.path().read_bytes())
    assert cell_named(notebook, "sigmoid")["source"] == SIGMOID


@pytest.fixture
def from_file(context, site):
    def from_file(name):
        page = context.new_page()
        page.goto((site / "chapters" / f"{name}.html").as_uri())
        return page

    return from_file


@pytest.mark.parametrize("name", ["01-network", "exercises/cost"])
def test_a_page_opened_as_a_file_says_how_to_make_it_live(from_file, name):
    page = from_file(name)
    expect(page.locator(".live-note")).to_contain_text("backprop book --serve")
    assert page.locator(".live-bar").count() == 0


def slot(page, name):
    return page.locator(f".explorable [data-slot={name}]")


def test_stepping_through_the_passes_ends_at_the_gradient(from_file):
    page = from_file("04-backpropagation")
    button(page, "Next").tap()
    expect(slot(page, "position")).to_contain_text("Forward: 2 of")
    page.get_by_role("radio", name="2").tap()
    page.get_by_role("slider").press("End")
    shown = slot(page, "working").inner_text().partition("=")[2].replace("−", "-")
    D1, _ = looped_backprop(tiny.Theta1, tiny.Theta2, tiny.X[1:2], tiny.Y[1:2], 0)
    np.testing.assert_allclose(words_and_numbers(shown)[1], D1[-1], atol=5e-4)
    assert not overflows(page)


@pytest.mark.parametrize(("dtype", "wall"), [("float16", 8), ("float32", 17), ("float64", 37)])
def test_the_textbook_loss_hits_each_types_wall(from_file, dtype, wall):
    page = from_file("08-three-fixes")
    page.get_by_role("radio", name=dtype).tap()
    page.locator("[data-track]").tap()  # in the middle
    expect(slot(page, "position")).to_have_text("z = 0")
    for _ in range(wall - 1):
        page.get_by_role("slider").press("ArrowRight")
    assert slot(page, "loss-0").inner_text() != "inf"
    page.get_by_role("slider").press("ArrowRight")
    shown = [slot(page, name).inner_text() for name in ("loss-0", "verdict-0", "verdict-3")]
    assert shown == ["inf", "fails", "holds"]


def test_the_step_size_has_a_valley(from_file):
    page = from_file("05-gradient-checking")

    def error_at(position):
        page.get_by_role("slider").fill(str(position))
        return float(slot(page, "error").inner_text().replace("−", "-"))

    assert min(error_at(0), error_at(68)) > 1e-2 > 1e-8 > error_at(48)
    expect(slot(page, "position")).to_have_text("ε = 1.0e−05")
    page.get_by_role("radio", name="float32").tap()
    assert error_at(48) > 1e-3
