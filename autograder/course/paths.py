"""nbgrader puts a course's path into globs and a URL as it is. These make any path safe there."""

import contextlib
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from nbgrader.coursedir import CourseDirectory
from sqlalchemy import URL

from autograder.errors import CourseError


def gradebook_url(course: Path) -> str:
    file = (course / "gradebook.db").resolve().as_uri()
    return str(URL.create("sqlite", database=file, query={"uri": "true"}))


@contextlib.contextmanager
def safe_in_globs(course: CourseDirectory) -> Iterator[None]:
    """If the course's path would be taken for a pattern, reach it through a link meanwhile."""
    root = course.root
    if not re.search(r"[\[*?]", root):
        yield
        return
    with tempfile.TemporaryDirectory(prefix="backprop-") as folder:
        link = Path(folder, "course")
        try:
            link.symlink_to(root, target_is_directory=True)
        except OSError:
            raise CourseError(f"nbgrader cannot work in {root}. Take the [ out of it.") from None
        course.root = str(link)
        try:
            yield
        finally:
            course.root = root
