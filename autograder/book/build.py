"""Builds and serves the book, from a checkout or an installed package."""

import contextlib
import functools
import http.server
import importlib.util
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from autograder.errors import CourseError
from autograder.sources import BOOK, CHAPTERS

JUPYTER_BOOK = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
BUILD_MARK = ".buildinfo"  # Sphinx leaves this in every site it builds


def build(out: Path) -> Path:
    if importlib.util.find_spec("jupyter_book") is None:
        raise CourseError('the book needs the "book" extra: install backprop-course[book].')
    for path in (out / "index.html", out / "chapters", out / "_static"):
        if path.exists() and not (out / BUILD_MARK).exists():
            raise CourseError(f"{path} is not from a built book. Choose another --out.")
    # Work on a copy, because an installed package's own folder may be read-only.
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(CHAPTERS, Path(scratch, "chapters"))
        for name in ("_config.yml", "_toc.yml"):
            shutil.copy(BOOK / name, scratch)
        print("Building the book, which takes about a minute.", flush=True)
        command = [*JUPYTER_BOOK, "build", scratch, "--warningiserror", "--keep-going"]
        done = subprocess.run(command, cwd=scratch, stdout=subprocess.PIPE, errors="replace")
        if done.returncode:
            raise CourseError(f"the book did not build.\n{done.stdout[-2000:]}")
        # Of all that Sphinx says, pass on only that the book will not work offline.
        sys.stdout.writelines(f"{line}\n" for line in done.stdout.split("\n") if "CDN" in line)
        shutil.copytree(Path(scratch, "_build", "html"), out, dirs_exist_ok=True)
    return out


class Handler(http.server.SimpleHTTPRequestHandler):
    # Browsers refuse modules of any other type, and Windows' registry often names another.
    extensions_map = dict.fromkeys([".js", ".mjs"], "text/javascript") | {
        ".wasm": "application/wasm"
    }


def serve(site: Path, port: int) -> None:
    handler = functools.partial(Handler, directory=str(site))
    with http.server.ThreadingHTTPServer(("127.0.0.1", port), handler) as server:
        print(f"Read it at http://127.0.0.1:{server.server_port}/ (Ctrl+C stops)", flush=True)
        with contextlib.suppress(KeyboardInterrupt):
            server.serve_forever()
