import contextlib
import http.server
import os
import shutil
import threading
from pathlib import Path

import pytest
from commands import run
from filelock import FileLock

ROOT = Path(__file__).parents[1]
# The tests use both cores already, and threads within NumPy would only get in each other's way.
os.environ.setdefault("OMP_NUM_THREADS", "1")


def pytest_collection_modifyitems(config, items):
    if "wasm" not in config.option.markexpr:  # its compilation alone takes over a minute
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("wasm")])
        items[:] = [item for item in items if not item.get_closest_marker("wasm")]
    for item in items:
        if {"browser", "site"} & set(item.fixturenames):
            item.add_marker("slow")
    # Files whose every test is slow go first, so that no worker is left to finish one alone.
    with_quick_tests = {item.path for item in items if not item.get_closest_marker("slow")}
    items.sort(key=lambda item: item.path in with_quick_tests)


def made_once(tmp_path_factory, name, make):
    """Return a folder that make(folder) has filled, in whichever worker needed it first."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / name
    with FileLock(f"{folder}.lock"):
        if not (done := Path(f"{folder}.done")).exists():
            folder.mkdir()  # which fails if another worker's try did
            make(folder)
            done.touch()
    return folder


@contextlib.contextmanager
def serving(handler):
    """Serve on a free loopback port, and yield the address."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="session")
def pristine_course(tmp_path_factory):
    """A folder made by `backprop init`. Copy it before changing it."""
    return made_once(tmp_path_factory, "pristine", lambda at: run("backprop", "init", at, cwd=at))


@pytest.fixture
def course(pristine_course, tmp_path):
    return shutil.copytree(pristine_course, tmp_path / "course")


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The built book. To test one that is built already, name its folder in BOOK_HTML."""
    if built := os.environ.get("BOOK_HTML"):
        return Path(built).resolve()

    def build(out):
        run("jupyter-book", "build", ROOT, "--path-output", out, "-W", "--keep-going", cwd=ROOT)

    return made_once(tmp_path_factory, "book", build) / "_build" / "html"


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    installed = next(filter(None, map(shutil.which, names)), None)
    with sync_playwright() as playwright:
        if not installed and not Path(playwright.chromium.executable_path).exists():
            run("playwright", "install", "chromium", cwd=ROOT)
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        yield playwright.chromium.launch(executable_path=installed, args=quiet)
