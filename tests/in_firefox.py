"""A Run, a Check and a chart in Firefox. `make firefox` runs this, and `make test` does not.

Playwright needs a Firefox of its own, so this drives the installed one with Mozilla's client.
"""

import os
import shutil

from marionette_driver.marionette import Marionette
from reader import SIGMOID

pytest_plugins = ["reader_fixtures"]


def test_a_run_a_check_and_a_chart(book_host, tmp_path):
    installed = shutil.which("firefox-esr") or shutil.which("firefox")
    assert installed, "Install Firefox first."
    # Every address but loopback goes to a proxy that is not there.
    prefs = {"network.proxy.type": 1, "network.proxy.socks": "127.0.0.1"}
    prefs |= {"network.proxy.socks_port": 9, "network.proxy.failover_direct": False}
    firefox = Marionette(
        bin=os.path.realpath(installed), headless=True, prefs=prefs, gecko_log=str(tmp_path / "log")
    )
    try:
        firefox.start_session()
        firefox.timeout.implicit = 60

        def find(selector):
            return firefox.find_element("css selector", selector)

        def press(selector):
            firefox.execute_script(
                "arguments[0].scrollIntoView({block: 'center'})", [find(selector)]
            )
            find(selector).click()
            find("body:not(.python-busy)")

        firefox.navigate(f"{book_host}/books/first/chapters/01-network.html")
        press(".live-cell .primary")
        assert "sigma( 0) = 0.5000" in find(".live-output pre").text

        firefox.navigate(f"{book_host}/books/first/chapters/exercises/cost.html")
        editor = find(".editors-open #answer-sigmoid .cm-content")
        press("#answer-sigmoid .cm-content")
        firefox.execute_script("getSelection().selectAllChildren(arguments[0])", [editor])
        keys = firefox.actions.sequence("key", "keyboard").pause(200)
        keys.send_keys(SIGMOID.replace("\n    ", "\ue006")).perform()  # Enter, which indents
        press("#answer-sigmoid .primary")
        assert "sigmoid: 1 of 1 point." in find("#answer-sigmoid .live-output").text
        press("#scratch .primary")
        assert find("#scratch .chart > svg").is_displayed()
    finally:
        firefox.cleanup()
