"""`backprop new`: starts an assignment of the instructor's own, or a copy of one of ours."""

import re
import tempfile
from importlib import resources
from pathlib import Path

from autograder.authoring.catalogue import OWN_FOLDER, catalogue, require_good_name
from autograder.authoring.page import support_name
from autograder.course.settings import Settings
from autograder.errors import CourseError

TEMPLATE_NAME = "sample"


def first_files(name: str) -> dict[str, str]:
    if ours := catalogue().get(name):
        paths = {"page.md": ours.page, "solution.py": ours.solution, "checks.py": ours.checks}
        paths |= {"given.py": ours.given} if ours.given.exists() else {}
        texts = {file: path.read_text(encoding="utf-8") for file, path in paths.items()}
        # The copy of the checks must use the copies beside it, and not the package's own.
        for ours_line, own_line in [
            (rf"from solutions import {name} as solution", "from . import solution"),
            (rf"from autograder\.exercises\.{name}_given import", "from .given import"),
        ]:
            texts["checks.py"] = re.sub(ours_line, own_line, texts["checks.py"])
        return texts
    template = resources.files("autograder.authoring") / "template"
    texts = {
        file: (template / file).read_text(encoding="utf-8")
        for file in ("page.md", "solution.py", "checks.py")
    }
    texts["page.md"] = texts["page.md"].replace(support_name(TEMPLATE_NAME), support_name(name))
    return texts


def new(course: Path, name: str) -> Path:
    Settings.read(course)
    require_good_name(name)
    folder, source = course / OWN_FOLDER / name, course / "source" / name
    if folder.exists():
        raise CourseError(f"{folder} is there already.")
    if any(source.glob("*")) and not (source / f"{support_name(name)}.py").exists():
        raise CourseError(f"{source} holds another assignment of that name.")
    folder.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as scratch:
        (draft := Path(scratch, name)).mkdir()
        for file, text in first_files(name).items():
            (draft / file).write_text(text, encoding="utf-8", newline="\n")
        draft.rename(folder)
    return folder
