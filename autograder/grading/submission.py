"""Finds and reads the notebooks in a student's folder, however they were saved."""

import base64
import hashlib
import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import nbformat

from autograder.authoring.page import DIGEST_KEY, SUPPORT_OPENING
from autograder.checker.notebook import STAMP_KEY
from autograder.errors import NotGradedError

MAX_NOTEBOOK_MB = 100
MAX_SOURCE = 500_000  # characters in a notebook's cells
MAX_OWN_FILES, MAX_OWN_MB = 80, 4  # of the files beside a notebook, those that its code is given
MAX_CELLS = 2000
MAX_NOTEBOOKS = 10
MAX_FILES = 1000
# nbgrader's exchange and formgrader look for these beside the autograded notebook.
RECEIPTS = ("timestamp.txt", "submission_secret.txt")
# Blackboard adds a receipt to each attempt. With these words, it holds no work.
BLACKBOARD_RECEIPT = "receipt.txt"
NOTHING_TYPED = (b"There is no student submission text data", b"There are no student comments")
PASSED = re.compile(r"(?m)^(\w+):? +([\d.]+) of \2 +(?:points?\.|done)$")
NOTEBOOK = re.compile(r"\.ipynb(\.json|\.txt)?$", re.IGNORECASE)
LITTER = re.compile(r"\.|__MACOSX$|__pycache__$|venv$|site-packages$|Thumbs.db$|desktop.ini$")


@dataclass
class Cell:
    is_code: bool
    source: str
    grade_id: str = ""
    cell_id: str = ""
    digest: str = ""  # of the text that it was released with
    picture: str = ""  # a digest of any that is pasted into it
    # The functions that its saved output says passed, each with the stamp of its code, if any.
    passed: dict[str, str] = field(default_factory=dict)
    is_stamped: bool = False  # whether its saved check has a stamp, passed or not
    run_order: int = 0  # its execution count, if it has one


class Fingerprint(NamedTuple):
    """Digests that change when anything that bears on the grade does."""

    submission: str  # of every file's name, and of the notebooks, scripts and time
    documents: str  # of what the other files hold


def is_plain_file(path: Path) -> bool:
    """A link could lead to the instructor's own files, so none is followed."""
    return path.is_file() and not path.is_symlink()


def student_files(folder: Path) -> list[Path]:
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not LITTER.match(name)]
        paths = (Path(parent, name) for name in names if not LITTER.match(name))
        found += [path for path in paths if is_plain_file(path)]
        if len(found) > MAX_FILES:
            raise NotGradedError(f"it holds more than {MAX_FILES} files")
    return sorted(found)


def file_digest(path: Path) -> bytes:
    if path.stat().st_size > MAX_NOTEBOOK_MB << 20:
        return b""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def fingerprint(folder: Path) -> Fingerprint:
    main, others = hashlib.sha256(), hashlib.sha256()
    try:
        for path in student_files(folder):
            main.update(os.fsencode(path.relative_to(folder)))
            is_main = NOTEBOOK.search(path.name) or path.suffix == ".py" or path.name == RECEIPTS[0]
            (main if is_main else others).update(file_digest(path))
    except (NotGradedError, OSError):
        return Fingerprint("", "")  # grading will meet the same fault, and report it
    return Fingerprint(main.hexdigest(), others.hexdigest())


def is_notebook(name: str, path: Path) -> bool:
    """Go by the content, unless the name claims a notebook: then damage must be reported."""
    if NOTEBOOK.search(name):
        return True
    with path.open("rb") as file:
        start = file.read(1 << 16).replace(b"\0", b"")
    return start.lstrip(b"\xef\xbb\xbf\xfe\xff \r\n").startswith(b"{") and b'"cell_type"' in start


def notebooks_among(files: list[Path]) -> list[Path]:
    notebooks = [path for path in files if is_notebook(path.name, path)]
    if len(notebooks) > MAX_NOTEBOOKS:
        raise NotGradedError(f"it holds more than {MAX_NOTEBOOKS} notebooks")
    if not notebooks:
        names = ", ".join(path.name for path in files[:5] if path.name != "timestamp.txt")
        raise NotGradedError(f"it holds no notebook{names and ', only '}{names}")
    return notebooks


def start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MAX_SOURCE)


def is_students_own(path: Path) -> bool:
    """Tell the student's own files from copies of the checker, and from receipts."""
    if path.name == BLACKBOARD_RECEIPT:
        return not all(words in start_of(path) for words in NOTHING_TYPED)
    is_checker = ".py" in path.name and SUPPORT_OPENING.encode() in start_of(path)[:100]
    return not is_checker and path.name not in RECEIPTS


def files_for(notebook: Path, own: list[Path], code: str) -> dict[str, str]:
    """Return the scripts beside a notebook, and the other files that its code names, in base64."""
    chosen: dict[str, str] = {}
    room = MAX_OWN_MB << 20
    for path in sorted(own, key=lambda path: (path.suffix != ".py", len(path.parts))):
        wanted = path.is_relative_to(notebook.parent) and (
            path.suffix == ".py" or path.name in code
        )
        if wanted and len(chosen) < MAX_OWN_FILES and (size := path.stat().st_size) <= room:
            name = path.relative_to(notebook.parent).as_posix()
            chosen[name] = base64.b64encode(path.read_bytes()).decode()
            room -= size
    return chosen


def table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def read_cells(path: Path) -> list[Cell]:
    if path.stat().st_size > MAX_NOTEBOOK_MB << 20:
        raise NotGradedError(f"{path.name} is larger than {MAX_NOTEBOOK_MB} MB")
    try:
        notebook = json.loads(path.read_bytes())
        if "worksheets" in notebook:  # nbformat 3
            notebook = nbformat.reads(json.dumps(notebook), as_version=4)
        entries = notebook["cells"]
        if len(entries) > MAX_CELLS:
            raise NotGradedError(f"{path.name} has more than {MAX_CELLS} cells")
        cells = [cell_from(entry) for entry in entries]
    except (ValueError, RecursionError) as error:
        cause = f"is cut short or is not JSON ({error})" if path.stat().st_size else "is empty"
        raise NotGradedError(f"{path.name} {cause}") from None
    except (KeyError, TypeError, AttributeError, nbformat.ValidationError):
        raise NotGradedError(f"{path.name} is JSON, but is not a notebook") from None
    if sum(len(cell.source) for cell in cells) > MAX_SOURCE:
        raise NotGradedError(
            f"{path.name} has more than {MAX_SOURCE:,} characters of code and text"
        )
    return [cell for cell in cells if cell.cell_id != "view-in-github"]  # Colab's badge


def passed_in(outputs: list[dict[str, Any]]) -> dict[str, str]:
    """Read a cell's saved outputs. A student can forge them, so they never earn a point."""
    texts = (output.get("text", "") for output in outputs)
    printed = "".join("".join(map(str, t)) if isinstance(t, list) else str(t) for t in texts)
    stamps = [table(output.get("metadata")).get(STAMP_KEY) for output in outputs]
    names = [name for name, _ in PASSED.findall(printed.replace("\r", ""))]
    # Only the last check in a cell leaves its stamp, so among several it cannot be placed.
    alone = len(re.findall(r"(?m)^\w+: [\d.]+ of ", printed)) == 1
    return dict.fromkeys(names, str(next(filter(None, stamps), "")) if alone else "")


def cell_from(entry: dict[str, Any]) -> Cell:
    metadata = table(entry.get("metadata"))
    source = "".join(entry.get("source") or "").replace("\r\n", "\n")
    is_code = entry["cell_type"] == "code"
    pictures = [entry.get("attachments"), source]
    has_picture = not is_code and bool(entry.get("attachments") or "data:image/" in source)
    outputs = list(map(table, saved)) if isinstance(saved := entry.get("outputs"), list) else []
    return Cell(
        is_code,
        # Colab pastes a picture into the text itself, where it can run to megabytes.
        (source if is_code else re.sub(r"data:image/[\w+]+;base64,[\w+/=]+", "image", source))
        .encode(errors="replace")
        .decode(),
        str(table(metadata.get("nbgrader")).get("grade_id", "")),
        str(entry.get("id") or metadata.get("id", "")),
        str(metadata.get(DIGEST_KEY, "")),
        hashlib.sha256(ascii(pictures).encode()).hexdigest() if has_picture else "",
        passed_in(outputs),
        any(table(output.get("metadata")).get(STAMP_KEY) for output in outputs),
        count if isinstance(count := entry.get("execution_count"), int) else 0,
    )
