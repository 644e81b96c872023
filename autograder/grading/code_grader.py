"""Grades the code of one notebook after another, giving each answer every fair reading."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.checker.calls import OVERWRITTEN
from autograder.checker.judge import Judge
from autograder.checker.report import Report
from autograder.course.settings import FILE, Settings
from autograder.errors import CourseError, NotGradedError
from autograder.grading.answer_key import AnswerKey
from autograder.grading.rebuild import Rebuilt
from autograder.sandbox.choice import proved_launcher
from autograder.sandbox.diagnoser import Diagnoses, RemoteDiagnoser
from autograder.sandbox.materials import Arguments, Materials, is_exact
from autograder.sandbox.recall import Recall
from autograder.sandbox.remote import Program, RemoteCode

MAX_DEFINITIONS = 8  # of one answer, that are tried


@dataclass
class Verdict:
    report: Report
    passes_visible: bool

    @property
    def rank(self) -> tuple[float, bool, bool]:
        """Of two readings with the same points, the one that ran the answer has more to say."""
        return self.report.points, self.report.raised != OVERWRITTEN, self.report.written


@dataclass
class Findings:
    verdicts: dict[str, Verdict]
    work: dict[str, str]  # a digest of each answer
    files_run: list[str]
    notes: list[str]  # for the instructor


class CodeGrader:
    def __init__(self, answer_key: AnswerKey, settings: Settings, private: list[Path]) -> None:
        self.answer_key, self.limits = answer_key, settings.limits
        materials = Materials(answer_key.files, answer_key.data.given, answer_key.data.suites)
        self.launcher = proved_launcher(settings, private, materials)
        self.arguments = Arguments(answer_key.suites, answer_key.hidden)
        self.recall = Recall([name for name, suite in answer_key.suites.items() if is_exact(suite)])
        # Students choose the arguments of a stand-in, so the right answers run within limits too.
        self.solved = self.remote(Program(answer_key.solved, list(answer_key.suites)))
        self.references = {name: self.solved.function(name) for name in answer_key.suites}
        self.require_right_answers_pass()

    def remote(self, program: Program) -> RemoteCode:
        return RemoteCode(self.launcher, self.limits, program, self.arguments, self.recall)

    def require_right_answers_pass(self) -> None:
        """If they fail, the limits or the system are at fault, and no student must pay."""
        judge, causes = Judge(self.answer_key.suites, self.solved, self.answer_key.hidden), []
        try:
            for name in self.answer_key.suites:
                trial = judge.trial(name, hidden=True)
                misses = filter(None, [*trial.misses, trial.mutation])
                causes += [f"{name}: {miss.flaw}" for miss in misses]
        except NotGradedError as cause:
            causes.append(f"{cause}.")
        if causes:
            faults = self.solved.loaded.faults if self.solved.loaded else {}
            raise CourseError(
                f"Grading stopped, because the answers in the source notebook do not pass here. "
                f"{' '.join([*faults, causes[0]])} Check the limits in {FILE}."
            )

    def grade(self, rebuilt: Rebuilt, files: dict[str, str]) -> Findings:
        names = list(self.answer_key.suites)
        whole = self.remote(Program(rebuilt.code, names, files))
        known: Diagnoses = {}
        verdicts, an_answer_improved = self.judged(whole, names, known), False
        for name, first in verdicts.items():
            # A remark may blame an earlier answer that another reading has since cleared.
            if first.report.lost or (an_answer_improved and first.report.remarks):
                verdicts[name] = self.best_reading(first, whole, rebuilt, known)
                an_answer_improved |= verdicts[name].report.points > first.report.points
        loaded = whole.loaded
        assert loaded
        # Scratch code may use the variables of a cell that we did not run, which costs nothing.
        is_perfect = not any(verdict.report.lost for verdict in verdicts.values())
        notes = [note for note, lacks in loaded.faults.items() if not (lacks and is_perfect)]
        notes += [
            f"{name} was defined in {len(cells)} different ways, and the best counts."
            for name, cells in loaded.definitions.items()
            if len(cells) > 1
        ]
        stopped = {name: why for (name, *_), why in whole.stopped.items()}
        notes += [
            f"{name} was stopped, because {why}."
            for name, why in stopped.items()
            if verdicts[name].report.lost
        ]
        return Findings(verdicts, loaded.work, loaded.files_run, notes)

    def best_reading(
        self, first: Verdict, whole: RemoteCode, rebuilt: Rebuilt, known: Diagnoses
    ) -> Verdict:
        """Return an answer's best verdict. If it loses points, a doubt from any reading stands."""
        name, best, doubt = first.report.name, first, first.report.held
        for program in other_readings(first.report, whole, rebuilt):
            code = self.remote(program)
            code.skipped = whole.skipped
            try:
                verdict = self.judged(code, [name], known)[name]
            except NotGradedError as cause:
                doubt = doubt or f"the code above its check had to be run too, and {cause}."
                continue
            if not verdict.report.lost:
                return verdict
            doubt = doubt or verdict.report.held
            best = max(best, verdict, key=lambda v: v.rank)
        best.report.held = doubt if best.report.lost else ""
        return best

    def judged(self, code: RemoteCode, names: list[str], known: Diagnoses) -> dict[str, Verdict]:
        with contextlib.closing(code):
            code.start()
            key, diagnoser = self.answer_key, RemoteDiagnoser(code, known)
            judge = Judge(key.suites, code, key.hidden, self.references, diagnoser, code.each)
            # All that will be shown is gathered before the student's process sees a hidden case.
            with contextlib.closing(diagnoser):
                reports = [judge.check(name) for name in names]
            passes = {report.name: not report.lost for report in reports}
            return {r.name: Verdict(judge.grade(r), passes[r.name]) for r in reports}


def other_readings(first: Report, whole: RemoteCode, rebuilt: Rebuilt) -> Iterator[Program]:
    """Yield the other ways in which the student may have run their notebook, for one answer."""
    assert whole.loaded
    program, cells = whole.program, whole.loaded.definitions[first.name]
    if first.held and whole.missed_an_import:
        yield replace(program, placeholders=False)  # they may have allowed for its absence
    was_stopped = any(name == first.name for name, *_ in whole.stopped)
    if not whole.loaded.tidy and (len(cells) > 1 or ((cells or first.held) and not was_stopped)):
        # All their code, scratch work too, as far as the check, and as far as each definition.
        check = rebuilt.checked_after.get(first.name, len(rebuilt.code))
        ends = [check, *(cell + 1 for cell in reversed(cells[-MAX_DEFINITIONS:]))]
        for end in dict.fromkeys(ends):
            yield replace(program, cells=rebuilt.code[:end], scratch=True)
