"""The built book, in a real browser."""

import functools
import http.server
import re
from urllib.parse import unquote, urldefrag, urljoin

import nbformat
import pytest
from bs4 import BeautifulSoup
from conftest import serving
from content import ASSIGNMENTS

from autograder.authoring.assignment import our_mistakes
from autograder.sources import CHAPTERS, sections

PAGES = sorted(
    path.relative_to(CHAPTERS).with_suffix(".html").as_posix()
    for path in [*CHAPTERS.glob("*.md"), *CHAPTERS.glob("exercises/*.md")]
)
NUMBERED = [name for name in PAGES if name[0].isdigit()]
PHONE = {"width": 390, "height": 800}


@functools.cache
def soup(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


@pytest.fixture(scope="module")
def served(site):
    handler = functools.partial(QuietHandler, directory=str(site))
    with serving(handler) as address:
        yield f"{address}/"


@pytest.fixture
def page(browser, served):
    """A page that fails its test on a script error, a missing file or an outside request."""
    page, faults = browser.new_page(), []

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    page.route(lambda url: not url.startswith(served), refuse)
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("response", lambda response: response.status >= 400 and faults.append(response.url))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    yield page
    page.close()
    assert [fault for fault in faults if "favicon" not in fault] == []


@pytest.mark.parametrize("name", PAGES)
def test_a_page_renders_its_math_and_fits_a_phone(page, served, name):
    page.set_viewport_size(PHONE)
    page.goto(f"{served}chapters/{name}", wait_until="networkidle")
    assert page.locator(".math:not(:has(.katex)), .katex-error").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    prose = page.locator("article").inner_text()
    assert not re.search(r"\$\S|\{eval\}|\\frac|np\.float64\(", prose)


def test_the_menu_opens_on_a_phone(page, served):
    page.set_viewport_size(PHONE)
    page.goto(f"{served}chapters/01-network.html")
    page.locator(".primary-toggle:visible").first.click()
    page.locator("dialog[open] a", has_text="Backpropagation").filter(has_text="4.").click()
    page.wait_for_url("**/04-backpropagation.html")


@pytest.mark.parametrize(("term", "chapter"), [("delta", "04"), ("log1p", "08"), ("L-BFGS", "06")])
def test_search(page, served, term, chapter):
    page.goto(f"{served}search.html?q={term}")
    page.get_by_text("Search finished").wait_for()
    assert page.locator(f"#search-results a[href^='chapters/{chapter}']").count() > 0


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_the_notebook_downloads(page, served, assignment):
    page.goto(f"{served}chapters/exercises/{assignment}.html")
    saved = {}
    for name in (f"{assignment}.ipynb", f"{assignment}_checks.py"):
        with page.expect_download() as download:
            page.get_by_role("link", name=name, exact=True).first.click()
        saved[name] = download.value.path()
    nbformat.validate(nbformat.read(saved[f"{assignment}.ipynb"], 4))
    assert "check = Check(" in saved[f"{assignment}_checks.py"].read_text(encoding="utf-8")


@pytest.mark.parametrize("name", NUMBERED)
def test_a_chapter_prints_whole(page, served, name):
    page.set_viewport_size({"width": 720, "height": 1000})  # A4, less its margins
    page.emulate_media(media="print")
    page.goto(f"{served}chapters/{name}", wait_until="networkidle")
    assert not page.locator(".bd-sidebar-primary").is_visible()
    assert page.locator("article button:visible").count() == 0
    clipped = "all => all.filter(e => e.scrollWidth > e.clientWidth + 2).map(e => e.innerText)"
    assert page.eval_on_selector_all("article :is(pre, div.math, table)", clipped) == []
    assert page.locator(".quiz details p").first.evaluate("p => p.checkVisibility()")


def test_no_internal_link_is_broken(site):
    for name in PAGES:
        for tag in soup(site / "chapters" / name).select(
            "a[href], img[src], link[href], script[src]"
        ):
            link = urljoin(f"/chapters/{name}", tag.get("href") or tag["src"])
            if link.startswith("/"):
                address, fragment = urldefrag(link)
                target = site / unquote(address.partition("?")[0][1:])
                assert target.exists(), (name, link)
                assert not fragment or soup(target).find(id=unquote(fragment)), (name, link)


def test_every_hint_leads_to_the_section_it_names(site):
    for mistake, hint in our_mistakes().items():
        section = sections()[hint.section]
        address, anchor = urldefrag(section.address)
        target = soup(site / address).find(id=anchor)
        heading = (target if target.name == "section" else target.parent).h2
        assert heading.get_text().startswith(f"{section.number}. "), mistake
        assert soup(site / "chapters/mistakes.html").find(id=mistake)


@pytest.mark.parametrize("name", NUMBERED)
def test_a_chapter_has_its_parts(site, name):
    article = soup(site / "chapters" / name).article
    assert len(article.select(".quiz")) >= 3
    assert len(article.select("details.sd-dropdown")) >= 2
    assert article.select("img")
    for image in article.select("img"):
        assert len(image["alt"].split()) >= 8
