"""The Sphinx extension that _config.yml loads."""

import os
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from autograder.book import exercises, live
from autograder.book.course import EXERCISES
from autograder.book.katex import use_local_katex
from autograder.book.mistakes import MistakesPage
from autograder.book.quiz import Quiz
from autograder.sources import PACKAGE, sections


def drop_thebe(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Jupyter Book adds Thebe's scripts to every page. They are unused, and throw an error."""
    context["script_files"][:] = [
        script
        for script in context["script_files"]
        if "thebe" not in f"{script.filename} {script.attributes}".lower()
    ]


def note_imported_code(app: Sphinx, page: str, source: list[str]) -> None:
    """Build a page again when code or data that it is made from has changed."""
    chapters, solutions = Path(app.srcdir, "chapters"), PACKAGE.parent / "solutions"
    patterns = []
    if "{code-cell}" in source[0]:
        patterns = [(chapters, "*/*.py"), (chapters, "data/*"), (solutions, "*.py")]
    elif "{answer}" in source[0] or "{mistakes}" in source[0]:
        patterns = [(PACKAGE, "exercises/**/*.toml"), (solutions, "*.py")]
        patterns += [
            (PACKAGE / part, "**/*.py") for part in ("book", "checker", "exercises", "authoring")
        ]
    for folder, pattern in patterns:
        for path in folder.glob(pattern):
            app.env.note_dependency(str(path))


def pages_with_old_hints(app: Sphinx, env: Any, *_: set[str]) -> list[str]:
    """Hints quote the sections' numbers and titles, but nothing else in the chapters."""
    before, env.hinted_sections = getattr(env, "hinted_sections", None), sections()
    hinting = [page for page in env.found_docs if page.startswith(EXERCISES)]
    return [] if before == sections() else [*hinting, "chapters/mistakes"]


def setup(app: Sphinx) -> dict[str, bool]:
    # The chapters' matrices are small, and NumPy's and SciPy's thread pools only get in each
    # other's way. The kernels inherit this.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    app.add_config_value("backprop_course", "", "env")
    app.add_directive("quiz", Quiz)
    app.add_directive("answer", exercises.Answer)
    app.add_directive("written", exercises.Written)
    app.add_directive("downloads", exercises.Downloads)
    app.add_directive("mistakes", MistakesPage)
    app.connect("html-page-context", exercises.write_downloads)
    app.connect("build-finished", live.publish)
    app.connect("html-page-context", live.add_scripts)
    app.connect("doctree-read", exercises.annotate_code)
    app.connect("builder-inited", use_local_katex, priority=400)  # before sphinxcontrib.katex
    app.connect("env-get-outdated", pages_with_old_hints)
    app.connect("source-read", note_imported_code)
    app.connect("html-page-context", drop_thebe, priority=900)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
