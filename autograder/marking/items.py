"""One student's answer to one question, as a marker sees it: without their name."""

import base64
import contextlib
import hashlib
import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.errors import NotGradedError
from autograder.grading import submission
from autograder.grading.answer_key import AnswerKey
from autograder.grading.grades import StudentGrade
from autograder.grading.rebuild import rebuild
from autograder.reports.markdown import rendered

PICTURE = re.compile(r"data:image/(?:png|jpeg|gif|webp);base64,[\w+/=]+")
MAX_EXTRAS = 5  # pictures, and files, for one answer
MAX_EXTRA_MB = 5


@dataclass
class Item:
    id: str  # says whose answer to what it is, to the course alone
    work: str  # a digest of the answer
    question: str
    before: tuple[float | None, str]  # the mark and comment that the gradebook had
    answer: str = ""  # as HTML
    code: str = ""
    held: str = ""
    elsewhere: str = ""  # other words of the student's, as HTML
    context: str = ""  # the rest of their code
    pictures: list[str] = field(default_factory=list)  # as data URLs
    files: list[tuple[str, str]] = field(default_factory=list)  # a name, and its bytes in base64
    too_large: int = 0  # files that are left out


def item_id(seed: int | None, assignment: str, student: str, question: str) -> str:
    return hashlib.sha256(ascii([seed, assignment, student, question]).encode()).hexdigest()[:12]


def mark_now(student_grade: StudentGrade, question: str) -> tuple[float | None, str]:
    mark = student_grade.marks[question]
    return mark.by_hand_score, student_grade.comments.get(question, "")


def pasted_pictures(notebook: Path) -> list[str]:
    found = []
    with contextlib.suppress(KeyError, TypeError, AttributeError):
        for cell in json.loads(notebook.read_bytes())["cells"]:
            bundles = (cell.get("attachments") or {}).values()
            texts = [f"data:{t};base64,{''.join(b[t])}" for b in bundles for t in b]
            texts += ["".join(cell["source"])] * (cell["cell_type"] != "code")
            found += PICTURE.findall(" ".join(text.replace("\n", "") for text in texts))
    return [url for url in found if len(url) < MAX_EXTRA_MB << 20][:MAX_EXTRAS]


def item(id_: str, question: str, grade: StudentGrade, folder: Path, key: AnswerKey) -> Item:
    result = grade.result
    made = Item(id_, result.work[question], question, mark_now(grade, question))
    notebook, is_code = folder / result.notebook, question in key.suites
    files: list[Any] = []
    with contextlib.suppress(NotGradedError, OSError):  # submitted/ may have been cleared
        rebuilt = rebuild(submission.read_cells(notebook), key)
        files = [path for path in submission.student_files(folder) if path != notebook]
        if is_code:
            made.context = "\n\n".join(rebuilt.code)
        else:
            others = (
                text for text in rebuilt.prose if text not in result.answers.get(question, "")
            )
            made.elsewhere = rendered("\n\n".join(re.sub(r"^\s*#+", "", t) for t in others))
            made.pictures = pasted_pictures(notebook)
    if is_code:
        made.code, made.held = result.code[question], result.held.get(question, "")
    else:
        made.answer = rendered(result.answers.get(question, ""))
    for path in (path for path in files if submission.is_students_own(path, key.name)):
        if path.stat().st_size > MAX_EXTRA_MB << 20 or len(made.files) == MAX_EXTRAS:
            made.too_large += 1
        elif is_code or path.suffix != ".py":
            # A script keeps its name, because the code imports it. Another may name its author.
            name = path.name if path.suffix == ".py" else f"file-{len(made.files) + 1}{path.suffix}"
            made.files.append((name, base64.b64encode(path.read_bytes()).decode()))
    return made
