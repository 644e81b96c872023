"""The book as a reader meets it: under a sub-path, with no outside network."""

import re

import pytest
from conftest import serving
from reader import ready

from autograder.book.build import Handler

PATIENCE = 90_000  # milliseconds


@pytest.fixture(scope="session")
def book_host(site):
    """Serves the site under every /books/NAME/, as if one host held several copies."""

    class Books(Handler):
        def translate_path(self, path):
            return str(site / "/".join(path.partition("?")[0].split("/")[3:]))

        def log_message(self, *args):
            pass

    with serving(Books) as address:
        yield address


@pytest.fixture
def device():
    """The options of the reader's browser. A test may override this."""
    return {"viewport": {"width": 390, "height": 800}, "has_touch": True}


@pytest.fixture
def reader(browser, device):
    """Any script error or outside request fails the test."""
    trouble = []
    with browser.new_context(**device) as context:
        context.set_default_timeout(PATIENCE)
        context.on("weberror", lambda error: trouble.append(error.error))
        outside = re.compile(r"^https?://(?!127\.0\.0\.1:)")
        context.route(outside, lambda route: (trouble.append(route.request.url), route.abort()))
        yield context
    assert trouble == []


@pytest.fixture
def visit(reader, book_host):
    def visit(name, book="first"):
        page = reader.new_page()
        page.goto(f"{book_host}/books/{book}/chapters/{name}.html")
        return ready(page)

    return visit


@pytest.fixture
def from_file(reader, site):
    def from_file(name):
        page = reader.new_page()
        page.goto((site / "chapters" / f"{name}.html").as_uri())
        return page

    return from_file
