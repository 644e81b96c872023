"""The built book, in a real browser."""

import functools
import re
import sys
from urllib.parse import unquote, urldefrag, urljoin

import nbformat
import pytest
from bs4 import BeautifulSoup
from commands import run
from conftest import serving
from content import ASSIGNMENTS
from reader import button, downloaded, serious_findings

from autograder.authoring.assignment import our_mistakes
from autograder.book.build import Handler
from autograder.sources import CHAPTERS, sections

PAGES = sorted(
    path.relative_to(CHAPTERS).with_suffix(".html").as_posix()
    for path in [
        *CHAPTERS.glob("*.md"),
        *CHAPTERS.glob("exercises/*.md"),
        *CHAPTERS.glob("problems/*.md"),
    ]
)
NUMBERED = [name for name in PAGES if name[0].isdigit()]
PHONE = {"width": 390, "height": 800}


@functools.cache
def soup(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


class QuietHandler(Handler):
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
    assert faults == []


WEIGHT = """() => ["navigation", "resource"].flatMap((kind) => performance.getEntriesByType(kind))
    .reduce((sum, entry) => sum + entry.encodedBodySize, 0)"""
CLIPPED = "all => all.filter(e => e.scrollWidth > e.clientWidth + 2).map(e => e.innerText)"
# A formula's pieces each sit on one line, so a second line starts further left than one ended.
BROKEN = """all => all.filter((formula) => [...formula.children].some((piece) =>
    piece.previousSibling?.matches(".base") && piece.matches(".base")
    && piece.offsetLeft < piece.previousSibling.offsetLeft)).map((e) => e.innerText)"""


@pytest.mark.parametrize("name", PAGES)
def test_a_page_renders_its_math_and_fits_a_phone_a_desktop_and_paper(page, served, name):
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    page.goto(f"{served}chapters/{name}", wait_until="networkidle")
    assert page.locator(".math:not(:has(.katex)), .katex-error").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    prose = page.locator("article").inner_text()
    assert not re.search(r"\$\S|\{eval\}|\\frac|np\.float64\(", prose)
    strays = "all => all.map(e => e.nextSibling?.data).filter(text => /^[.,;:)]/.test(text))"
    assert page.eval_on_selector_all("span.math", strays) == []
    if name in ("mistakes.html", "notation.html", "glossary.html"):  # test_live*.py audit the rest
        assert serious_findings(page) == []

    page.set_viewport_size({"width": 1280, "height": 900})
    # The whole cost function is the one formula that is wider than the text.
    allowed = name == "02-cost.html"
    assert len(page.eval_on_selector_all("div.math .katex-html", BROKEN)) <= allowed
    if name in NUMBERED:
        assert page.evaluate(WEIGHT) < 700_000
        prints_whole_and_light(page)


def prints_whole_and_light(page):
    page.set_viewport_size({"width": 720, "height": 1000})  # A4, less its margins
    page.emulate_media(media="print", color_scheme="dark")
    assert not page.locator("#contents").is_visible()
    assert page.locator("article button:visible").count() == 0
    wide = "article :is(pre, div.math .formula-box, .table-box)"
    assert page.eval_on_selector_all(wide, CLIPPED) == []
    for folded in (".quiz .why p", "details.sd-dropdown p"):
        assert page.locator(folded).first.evaluate("p => p.checkVisibility()")
    styles = "all => all.map(e => getComputedStyle(e)).map(s => `${s.colorScheme} ${s.filter}`)"
    assert set(page.eval_on_selector_all("article :is(img, svg, pre)", styles)) == {"light none"}


def test_the_menu_opens_and_closes_on_a_phone(page, served):
    page.set_viewport_size(PHONE)
    page.goto(f"{served}chapters/01-network.html")
    menu = page.locator("#contents")
    button(page, "Contents").click()
    menu.get_by_role("link", name="1.2 Layers").click()
    assert not menu.is_visible()
    button(page, "Contents").click()
    menu.get_by_role("link", name="4 Backpropagation").click()
    page.wait_for_url("**/04-backpropagation.html")


def test_a_search_has_an_address(page, served):
    page.goto(f"{served}search.html?q=log1p")
    page.locator("#search li a[href*='/chapters/08']").first.wait_for()


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_the_notebook_downloads(page, served, assignment):
    page.goto(f"{served}chapters/exercises/{assignment}.html")
    notebook = downloaded(page, "Download my notebook")
    checks = downloaded(page, f"Download {assignment}_checks.py")
    assert notebook.suggested_filename == f"{assignment}.ipynb"
    assert checks.suggested_filename == f"{assignment}_checks.py"
    nbformat.validate(nbformat.read(notebook.path(), 4))
    assert "check = Check(" in checks.path().read_text(encoding="utf-8")


@pytest.mark.parametrize("name", NUMBERED)
def test_a_chapters_notebook_runs_alone_and_prints_what_the_page_shows(site, name, tmp_path):
    built = soup(site / "chapters" / name)
    notebook = nbformat.read(site / "chapters" / built.select_one(".kicker a")["href"], 4)
    nbformat.validate(notebook)
    code, text = (
        "\n".join(cell.source for cell in notebook.cells if cell.cell_type == kind)
        for kind in ("code", "markdown")
    )
    assert not re.search(r"\{\w+\}`|```\{|\]\(#|\.md\)|^\(.+\)=$|\$\$ \(", text, re.MULTILINE)
    assert text.count("attachment:") == len(built.select("article img"))
    (tmp_path / "cells.py").write_text(code, encoding="utf-8")
    printed = run(sys.executable, "-I", "-X", "utf8", "cells.py", cwd=tmp_path).stdout
    shown = built.select(".cell_input + .cell_output .stream pre")
    assert printed.split() == "".join(block.text for block in shown).split()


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


def test_nearly_every_mistake_shows_its_difference(site):
    mistakes = soup(site / "chapters/mistakes.html").select("section:has(> h3)")
    # These show only in the arguments, over several calls, or over thousands of weights.
    assert {m["id"] for m in mistakes if not m.select(".example")} <= {
        "mutates-input",
        "seed-ignored",
        "draws-repeated",
        "weights-not-uniform",
    }
    for example in (mistake.select_one(".example") for mistake in mistakes):
        if example and example.select(".wrong .values"):
            assert example.select("mark"), example.parent["id"]
