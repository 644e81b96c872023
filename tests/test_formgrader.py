"""Formgrader's button and its marking page, on a real Jupyter server."""

import json
import os
import subprocess
import time

import pytest
from classroom import FULL, gradebook, marks, new_cell

from autograder.sample import PARTLY_RIGHT, solved, submit


@pytest.fixture
def formgrader(course, tmp_path):
    """Start a server on loopback, and yield its address and token."""
    runtime = tmp_path / "runtime"
    command = ["jupyter", "server", "--ip=127.0.0.1", "--port=0", "--allow-root"]
    environment = os.environ | {"JUPYTER_RUNTIME_DIR": str(runtime)}
    with subprocess.Popen(command, cwd=course, env=environment) as server:
        try:
            while not (found := [p for p in runtime.glob("jpserver-*.json") if p.stat().st_size]):
                assert server.poll() is None
                time.sleep(0.1)
            info = json.loads(found[0].read_text())
            yield info["url"], info["token"]
        finally:
            server.terminate()


def test_the_button_grades_and_the_marker_sees_text(course, formgrader, browser):
    url, token = formgrader
    essay = "Because <script>window.ran = true</script> <img src=x onerror='window.ran = true'>."
    notebook = solved(course, "cost", written=rf"{essay} $\mu$", **PARTLY_RIGHT)
    stripped = [new_cell(cell["source"], cell["cell_type"]) for cell in notebook["cells"]]
    submit(course, "sample", "cost", notebook | {"cells": stripped})
    page = browser.new_page()
    page.route(lambda address: "//127.0.0.1:" not in address, lambda route: route.abort())
    page.goto(f"{url}api/me?token={token}")  # logs in
    page.goto(f"{url}formgrader/manage_submissions/cost")
    page.locator("td.autograde a").click()
    page.get_by_text("Successfully autograded").wait_for(timeout=120_000)
    assert marks(course, "sample") == FULL | {"one_hot": 0.75, "penalty": 1}

    with gradebook(course) as book:
        notebook = book.find_submission_notebook("cost", "cost", "sample").id
    page.goto(f"{url}formgrader/submissions/{notebook}/")
    assert "[bias-regularised]" in page.inner_text("body")
    assert "window.ran = true" in page.inner_text("body")
    assert page.evaluate("window.ran") is None
    box = page.locator(".nbgrader_cell", has_text="window.ran")
    assert box.locator("math").count() == box.locator(".score").count() == 1
    assert "Half the points" in page.inner_text("body")
    page.wait_for_function("MathJax.loaded")
    page.click(".help")
    page.locator("#help-dialog").wait_for()
    page.reload()
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.get_by_role("button", name="Full credit").last.click()
    with gradebook(course) as book:
        assert book.find_submission("cost", "sample").score == 10.75
    if shot := os.environ.get("SHOT"):
        page.screenshot(path=shot, full_page=True)
    page.close()
