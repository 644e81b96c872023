"""No solution's text reaches the site, a student's files or their feedback."""

import ast
import base64
import contextlib
import html
import json
import re
import zipfile
import zlib

from commands import run
from conftest import ROOT
from content import ASSIGNMENTS

from autograder.sample import blank, submit


def squeezed(text):
    return re.sub(r"\s+", "", text)


def secret_lines():
    """Return each line of the answers' bodies that is long enough to give something away."""
    lines = set()
    for assignment in ASSIGNMENTS:
        source = (ROOT / "solutions" / f"{assignment}.py").read_text(encoding="utf-8")
        for function in ast.parse(source).body:
            if isinstance(function, ast.FunctionDef):
                body = source.split("\n")[function.body[0].end_lineno : function.end_lineno]
                lines.update(
                    squeezed(line.partition("#")[0]).removeprefix("return") for line in body
                )
    # Silencing a warning says nothing of an answer, and the chapters teach it.
    return {line for line in lines if len(line) >= 28 and not line.startswith("withnp.errstate")}


SECRETS = secret_lines()


def readings(path):
    """Yield a file's text in each form in which someone could get at it."""
    if path.suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            yield from (archive.read(name).decode(errors="replace") for name in archive.namelist())
    text = path.read_text(encoding="utf-8", errors="replace")
    yield text
    if path.suffix == ".html":
        yield html.unescape(re.sub(r"<[^>]*>", "", text))
    if path.suffix == ".ipynb":
        yield from ("".join(cell["source"]) for cell in json.loads(text)["cells"])
    for packed in re.findall(r"eJ[\w+/=]{100,}", text):
        with contextlib.suppress(ValueError, zlib.error):
            yield zlib.decompress(base64.b64decode(packed)).decode()


def leaks(folder):
    binary = {".wasm", ".whl", ".woff2", ".ttf", ".mo", ".png", ".gz"}
    paths = [path for path in folder.rglob("*") if path.is_file() and path.suffix not in binary]
    assert paths
    texts = {path: squeezed("".join(readings(path))) for path in paths}
    return {(path.name, line) for path, text in texts.items() for line in SECRETS if line in text}


def test_the_search_finds_every_solution_in_the_instructors_source(pristine_course):
    assert len({line for _, line in leaks(pristine_course / "source")}) > 0.9 * len(SECRETS) > 40


def test_the_site(site):
    assert leaks(site) == set()
    assert not any("HIDDEN TESTS" in path.read_text() for path in site.rglob("*.ipynb"))


def test_students_files_and_feedback(course):
    for assignment in ASSIGNMENTS:
        submit(course, "sample", assignment, blank(course, assignment))
    run("nbgrader", "autograde", "*", cwd=course)
    run("nbgrader", "generate_feedback", "*", cwd=course)
    for folder in ("release", "autograded", "feedback"):
        assert leaks(course / folder) == set()
        assert not any("Half the points" in p.read_text() for p in course.glob(f"{folder}/**/*.*"))
