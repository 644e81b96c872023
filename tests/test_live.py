"""A chapter's cells, run and edited in Chromium."""

import re

import pytest
from playwright.sync_api import expect
from reader import (
    STALE,
    button,
    code_in,
    finish,
    label_of,
    output,
    overflows,
    press,
    ready,
    reload,
    serious_findings,
    words_and_numbers,
    write,
)

from autograder.sources import CHAPTERS
from worked import tiny

pytest_plugins = ["reader_fixtures"]

PAGES = sorted(page.stem for page in CHAPTERS.glob("[0-9]*.md"))


@pytest.mark.parametrize("chapter", PAGES)
def test_every_cell_agrees_with_its_built_output(visit, chapter):
    page = visit(chapter)
    cells = page.locator(".live-cell").all()
    assert len(cells) == page.locator(".cell:not(.tag_needs-scipy) .cell_input").count()
    assert button(page.locator(".tag_needs-scipy"), "Run").count() == 0
    # An edit that changes nothing makes the page work out the prose's numbers for itself.
    write(cells[0], cells[0].locator("pre").first.text_content() + "# the same")
    press(cells[-1], "Run")  # which must run all those above it
    assert page.locator(".live-ran").count() == len(cells)
    assert page.locator(".quoted[data-expression].original, .quoted.updated").count() == 0
    for cell in cells:
        built = "".join(cell.locator(".cell_output pre").all_text_contents())
        words, numbers = words_and_numbers(built)
        # Two maths libraries may round a last digit differently, and two line searches more.
        tolerance = 0.1 if "tag_stand-in" in cell.get_attribute("class") else 1e-6
        assert words_and_numbers(output(cell).text_content()) == (
            words,
            pytest.approx(numbers, rel=tolerance, abs=0),
        )
    assert not overflows(page)
    if chapter == "06-training":
        train_and_draw(page)


def train_and_draw(page):
    trainer = page.locator(".trainer")
    expect(page.locator(".tag_stand-in")).to_contain_text("The page has no SciPy")
    expect(trainer).to_contain_text("There is no network yet")
    learn = page.locator(".live-cell").last
    write(learn, learn.locator("pre").text_content().replace("passes=15", "passes=6"))
    trainer.get_by_label("Hidden units").fill("4")
    press(trainer, "Train")
    expect(trainer).to_contain_text("learn(rate=1, hidden=16, lam=0.1)")
    passes, seen, unseen = words_and_numbers(trainer.locator(".chart p").inner_text())[1]
    assert passes == 6 and 0 < seen < unseen < 0.6
    assert trainer.locator(".units circle.ink").count() == 16

    pad = trainer.locator(".pad")
    pad.scroll_into_view_if_needed()
    box = pad.bounding_box()
    for turn, (x, y) in enumerate([(0.3, 0.2), (0.7, 0.2), (0.6, 0.5), (0.45, 0.85)]):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=3)
        if not turn:
            page.mouse.down()
    page.mouse.up()
    expect(trainer).to_contain_text("It reads 7")
    trainer.get_by_label("Learning rate").fill("0")
    assert "Train again" in label_of(trainer.locator(".chart"))
    assert serious_findings(page) == []


def test_editing_running_stopping_and_resetting_a_cell(reader, visit):
    requests = []
    reader.on("request", lambda request: requests.append(request.url))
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
    expect(third).to_have_class(STALE)
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(button(second, "Run")).to_be_focused()

    write(second, "print('<b>bold</b>')\nshare = 1 / 0")
    press(third, "Run")
    third.get_by_role("status").get_by_role("link", name="Cell 2, above").click()
    expect(button(second, "Run")).to_be_focused()
    for text in ["<b>bold</b>", "share = 1 / 0", "ZeroDivisionError"]:
        expect(output(second)).to_contain_text(text)
    assert "in_browser" not in output(second).inner_text()

    write(second, "from worked.plot import plot\nplot({'<i>up</i>': ([1, 2], [3, np.nan])})")
    press(second, "Run")
    expect(output(second).locator(".chart:has(svg[role=img])")).to_contain_text("<i>up</i>")

    write(second, "while True:\n    print('again')")
    button(second, "Run").click()
    expect(output(second)).to_contain_text("again")  # while it is still running
    button(first, "Run").click()
    expect(first.get_by_role("status")).to_contain_text("busy")
    press(first, "Stop")
    assert code_in(second).startswith("while True")

    press(second, "Reset")
    assert code_in(second) == original.rstrip()
    expect(second.locator(".cell_output")).to_be_visible()
    press(second, "Run")
    assert output(second).text_content() == built


def test_edits_are_kept_and_nothing_stale_looks_current(visit):
    page = visit("04-backpropagation")
    section = page.locator("#one-example-number-by-number")
    first, slopes = section.locator(".live-cell").first, section.locator(".live-cell").nth(2)
    number, figure = section.locator(".quoted").first, section.locator(".cell:has(img)").first
    built, original = number.text_content(), first.locator("pre").first.text_content().rstrip()
    edited = f"Theta1[0, 2] = -1.0\n{original}"
    write(first, edited)
    assert "before your edit" in label_of(number, "::after")
    assert "original code" in label_of(figure.locator(".cell_output"))
    press(slopes, "Run")
    assert built != number.text_content() in output(slopes).text_content()
    assert "from your edit" in label_of(number, "::after")

    page.locator("a[rel=next]").click()
    page.wait_for_url("**/05-*")
    page.go_back()
    assert code_in(ready(page).locator("#one-example-number-by-number .live-cell").first) == edited
    reload(page)
    assert code_in(first) == edited
    expect(slopes).to_have_class(STALE)
    assert (number.text_content(), label_of(number, "::after")) == (built, '"before your edit"')

    press(first, "Reset")
    assert page.locator(".stale, .original").count() == 0
    reload(page)
    press(first, "Undo")
    assert code_in(first) == edited

    key = "backprop-course:1:/books/first/:chapters/04-backpropagation:cell:gone-0"
    page.evaluate("key => localStorage.setItem(key, '<b>for an older book</b>')", key)
    reload(page)
    expect(page.locator(".orphan")).to_contain_text("<b>for an older book</b>")


def test_a_failed_download_of_python_says_so_and_can_be_tried_again(reader, visit):
    page = visit("01-network")
    cell = page.locator(".live-cell").first
    for pattern in ["**/*.whl", "**/*.wasm", "**/python_stdlib.zip", "**/pyodide-lock.json"]:
        reader.route(pattern, lambda route: route.fulfill(status=503))
        press(cell, "Run")
        expect(cell.get_by_role("status")).to_contain_text(re.compile("Python failed.*503"))
        reader.unroute(pattern)

    page.clock.install()
    reader.route("**/pyodide.mjs", lambda route: None)  # which never answers
    button(cell, "Run").click()
    while page.locator(".python-busy").count():
        page.clock.fast_forward(60_000)
    expect(cell.get_by_role("status")).to_contain_text("stalled")
    reader.unroute("**/pyodide.mjs")
    press(cell, "Run")
    expect(output(cell)).to_contain_text("sigma( 0) = 0.5000")
