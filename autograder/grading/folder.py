"""Grades a student's folder: which notebook counts, what is held, and what is left to mark."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import NotGradedError, is_out_of_space
from autograder.grading import holds, submission
from autograder.grading.autograded import autograded_notebook
from autograder.grading.code_grader import CodeGrader
from autograder.grading.rebuild import Rebuilt, code_of, foreignness, rebuild
from autograder.grading.result import Result
from autograder.sandbox.remote import printable

WHOLE_ANSWER = 25  # words
PICTURE = "It has a pasted picture, which only the marking page and the notebook itself show."


@dataclass
class GradedNotebook:
    path: Path
    rebuilt: Rebuilt
    result: Result
    unread: list[Path]  # the student's other files that its code did not run

    @property
    def rank(self) -> tuple[float, float, bool]:
        """A notebook with a held answer may turn out to be the best, so it must not be dropped."""
        at_most = sum(r.maximum if r.held else r.points for r in self.result.reports)
        return round(at_most, 6), self.result.points, any(self.rebuilt.written.values())


def grade_folder(grader: CodeGrader, folder: Path) -> tuple[Result, str]:
    """Return the result and the text of the autograded notebook, if it could be graded."""
    try:
        best = best_notebook(grader, folder)
    except NotGradedError as cause:
        return Result(not_graded=printable(cause)), ""
    best.result.notebook = best.path.relative_to(folder).as_posix()
    for texts in (best.result.repairs, best.result.notes):
        texts[:] = map(printable, texts)
    return best.result, autograded_notebook(grader.answer_key, best.rebuilt, best.result)


def grade_notebook(
    grader: CodeGrader, path: Path, cells: list[submission.Cell], own: list[Path]
) -> GradedNotebook:
    rebuilt = rebuild(cells, grader.answer_key)
    findings = grader.grade(rebuilt, submission.files_for(path, own, "".join(rebuilt.code)))
    scripts = [path.parent / name for name in findings.files_run if path.parent / name in own]
    unread = [file for file in own if file not in scripts]
    for name, verdict in findings.verdicts.items():
        if (report := verdict.report).lost and not report.held:
            saved = (
                "" if verdict.passes_visible else holds.passed_for_the_student(name, cells, scripts)
            )
            report.held = printable(saved or holds.in_unread_file(report, rebuilt.code, unread))
    result = Result(
        reports=[verdict.report for verdict in findings.verdicts.values()],
        answers=rebuilt.answers | rebuilt.written,
        work=findings.work,
        to_mark={name: bool(text or rebuilt.prose) for name, text in rebuilt.written.items()},
        repairs=rebuilt.repairs,
        notes=findings.notes + [PICTURE] * any(cell.picture for cell in cells),
        code={name: code_of(name, rebuilt, grader.answer_key) for name in findings.verdicts},
        reading=grader.answer_key.data.reading,
    )
    return GradedNotebook(path, rebuilt, result, unread)


def best_notebook(grader: CodeGrader, folder: Path) -> GradedNotebook:
    answer_key, files = grader.answer_key, submission.student_files(folder)
    expected, notebooks = folder / f"{answer_key.name}.ipynb", submission.notebooks_among(files)
    own = [path for path in files if path not in notebooks and submission.is_students_own(path)]
    graded, unreadable, foreign = list[GradedNotebook](), list[str](), list[str]()
    for path in sorted(notebooks, key=lambda path: path != expected):
        try:
            cells = submission.read_cells(path)
            if reason := foreignness(cells, answer_key):
                foreign.append(f"{path.name} {reason}")
            else:
                graded.append(grade_notebook(grader, path, cells, own))
        except (NotGradedError, OSError) as cause:
            if is_out_of_space(cause):
                raise
            unreadable.append(str(cause))
    if not graded:
        raise NotGradedError("; ".join(unreadable + foreign))
    best = max(graded, key=lambda notebook: notebook.rank)
    name, reports = best.path.name, best.result.reports
    if unreadable and any(report.lost for report in reports):
        raise NotGradedError("; ".join([*unreadable, f"that may hold better work than {name}"]))
    if best.unread and not any(report.written for report in reports):
        others = ", ".join(path.name for path in best.unread)
        raise NotGradedError(f"{name} is blank, and the work may be in {others}")

    documents = [path for path in own if path.suffix != ".py"]
    notes = [f"Another file was passed over, because {cause}." for cause in unreadable + foreign]
    if len(graded) > 1:
        scores = ", ".join(f"{each.path.name} ({each.result.points:g})" for each in graded)
        best.result.repairs.insert(
            0, f"Several notebooks were graded, and {name} counts: {scores}."
        )
    elif best.path != expected:
        best.result.repairs.insert(
            0, f"The notebook was handed in as {best.path.relative_to(folder)}."
        )
    if documents:
        names = ", ".join(path.name for path in documents)
        notes.append(f"These were handed in too, and not read: {names}.")
    best.result.notes[:0] = notes
    find_written_answers(best, graded, documents, bool(unreadable or foreign))
    return best


def find_written_answers(
    best: GradedNotebook, graded: list[GradedNotebook], documents: list[Path], passed_over: bool
) -> None:
    """A written answer may be in any of the files, so it is blank only if it is in none."""
    result = best.result
    for name in result.to_mark:
        holder = next((each for each in [best, *graded] if each.rebuilt.written[name]), best)
        if holder is not best:
            result.answers[name] = best.rebuilt.answers[name] = holder.rebuilt.written[name]
        somewhere = any(each.result.to_mark[name] for each in graded)
        result.to_mark[name] = somewhere or bool(documents) or passed_over
        words = holder.rebuilt.marked_on[name]
        # A short answer may only point elsewhere. A receipt differs at each attempt, so it counts
        # only where it may be the whole answer.
        attached = [p for p in documents if not words or p.name != submission.BLACKBOARD_RECEIPT]
        elsewhere = [*holder.rebuilt.prose, *map(submission.file_digest, attached)]
        parts = [words, *elsewhere * (len(words) < WHOLE_ANSWER)] if words else [elsewhere]
        digests = (hashlib.sha256(ascii(part).encode()).hexdigest()[:12] for part in parts)
        result.work[name] = "+".join(digests)
