"""What a reader does to a page of the live book. The fixtures are in reader_fixtures.py."""

import json
import re

from autograder.book import npm

SIGMOID = "def sigmoid(z):\n    return 1 / (1 + np.exp(-z))"
NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]\d+)?")
STALE = re.compile(r"\bstale\b")
CODE = """async (node) => {
    const { EditorView } = await import("@codemirror/view");
    return EditorView.findFromDOM(node).state.doc.toString();
}"""
AUDIT = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`))
"""


def ready(page):
    page.wait_for_selector(".editors-open" if "/exercises/" in page.url else ".live-cell")
    return page


def reload(page):
    page.reload()
    ready(page)


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def finish(page):
    page.wait_for_selector("body:not(.python-busy)")


def press(scope, name):
    button(scope, name).first.click()
    finish(getattr(scope, "page", scope))


def select_all(scope):
    if button(scope, "Edit").count():
        button(scope, "Edit").click()
    scope.locator(".cm-content").focus()
    scope.page.keyboard.press("ControlOrMeta+a")


def write(scope, code):
    """Replace the code in a cell or an answer, as by selecting all and pasting."""
    select_all(scope)
    scope.locator(".cm-content").evaluate(
        """(node, code) => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text/plain", code);
            node.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
        }""",
        code,
    )
    assert code_in(scope) == code


def code_in(scope):
    return scope.locator(".cm-editor").evaluate(CODE)


def output(scope):
    return scope.locator(".live-output")


def answer(page, name):
    return page.locator(f"#answer-{name}")


def downloaded(page, name):
    with page.expect_download() as download:
        button(page, name).first.click()
    return download.value


def my_notebook(page):
    return json.loads(downloaded(page, "Download my notebook").path().read_bytes())


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > document.body.clientWidth")


def label_of(node, pseudo="::before"):
    """Return the words that the styles put beside an element."""
    return node.evaluate("(node, pseudo) => getComputedStyle(node, pseudo).content", pseudo)


def words_and_numbers(text):
    return NUMBER.sub("#", text).split(), [float(number) for number in NUMBER.findall(text)]


def serious_findings(page):
    """Return what axe-core finds in the page as it is now, in light and then in dark."""
    page.add_script_tag(path=npm.package("axe-core@4.14.1") / "axe.min.js")
    findings = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        page.wait_for_selector(f"html[data-theme={scheme}]")
        findings += [f"{scheme} {finding}" for finding in page.evaluate(AUDIT)]
    return findings
