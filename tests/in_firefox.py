"""A Run and a Check in Firefox. `make firefox` runs this, and `make test` does not."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from reader import SIGMOID, answer, code_in, output, press, select_all

pytest_plugins = ["reader_fixtures"]


@pytest.fixture(scope="module")
def browser():
    installed = shutil.which("firefox") or shutil.which("firefox-esr")
    assert installed, "Install Firefox first."
    with sync_playwright() as playwright:
        yield playwright.firefox.launch(channel="moz-firefox", executable_path=installed)


@pytest.fixture
def device():
    """Leave these to Firefox, which has no command for setting them."""
    return dict.fromkeys(["color_scheme", "reduced_motion", "forced_colors", "contrast"], "null")


def test_a_run(visit):
    cell = visit("01-network").locator(".live-cell").first
    press(cell, "Run")
    expect(output(cell)).to_contain_text("sigma( 0) = 0.5000")


def test_a_check_and_a_chart(visit):
    page = visit("exercises/cost")
    sigmoid, scratch = answer(page, "sigmoid"), page.locator("#scratch")
    select_all(sigmoid)
    page.keyboard.type(SIGMOID.replace("    ", ""))  # the editor indents
    assert code_in(sigmoid) == SIGMOID
    press(sigmoid, "Check sigmoid")
    expect(output(sigmoid)).to_contain_text("sigmoid: 1 of 1 point.")
    press(scratch, "Run")
    expect(output(scratch).locator(".chart > svg")).to_be_visible()
