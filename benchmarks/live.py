"""Measure what a chapter transfers, and how long Run takes: python benchmarks/live.py SITE"""

import argparse
import functools
import http.server
import shutil
import statistics
import threading
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Locator, sync_playwright

from autograder.book.build import Handler

# From the click until the page is no longer busy, by the page's own clock.
TIME_RUN = """async (button) => {
    const start = performance.now();
    button.click();
    await new Promise((done) => new MutationObserver(done).observe(document.body, {
        attributeFilter: ["class"],
    }));
    return performance.now() - start;
}"""

sent: list[int] = []  # the bytes of each response


class Recorder(Handler):
    def log_message(self, *args: Any) -> None:
        pass

    def send_header(self, keyword: str, value: str) -> None:
        if keyword == "Content-Length" and self.command == "GET":
            sent.append(int(value))
        super().send_header(keyword, value)


def megabytes() -> str:
    """Total what `backprop book --serve` has sent since the last call."""
    total = sum(sent)
    sent.clear()
    return f"{total / 1e6:9.2f} MB"


def milliseconds(button: Locator) -> float:
    took = button.evaluate(TIME_RUN)
    assert button.page.locator(".live-ran").count(), "the cell did not run"
    assert not button.page.locator(".live-error").count(), "the cell failed"
    return took


def measure(browser: Browser, address: str) -> str:
    with browser.new_context() as context:  # with an empty cache
        page = context.new_page()
        page.goto(address)
        page.wait_for_selector(".live-cell")
        page.evaluate("document.fonts.ready")
        before = megabytes()
        buttons = page.get_by_role("button", name="Run", exact=True).all()
        first, *later = map(milliseconds, buttons)
    times = f"{first / 1000:7.1f} s {statistics.median(later):6.0f} ms {max(later):6.0f} ms"
    slow = sum(took >= 200 for took in later)
    return f"{before}  {megabytes()} {times}  {slow:6} of {len(later)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path, help="the built book, such as _build/html")
    site = parser.parse_args().site
    handler = functools.partial(Recorder, directory=str(site))
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(f"{'':52}First   Later Runs")
    print(f"{'Chapter':22}     to read        to run       Run    median   slowest  over 200 ms")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        for page in sorted(site.glob("chapters/[0-9]*.html")):
            address = f"http://127.0.0.1:{server.server_port}/chapters/{page.name}"
            print(f"{page.stem:22}{measure(browser, address)}", flush=True)


if __name__ == "__main__":
    main()
