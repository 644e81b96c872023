"""Judges a student's functions: the one piece of logic behind every check and every grade."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

from autograder.checker.calls import NO_FUNCTION, OVERWRITTEN, UNPARSED, UNREACHED, Outcome, Runner
from autograder.checker.diagnosis import Diagnoser, Diagnosis, Question
from autograder.checker.evidence import changes, clearest, evidence, position_in, printout
from autograder.checker.expectations import Call
from autograder.checker.patterns import difference_in, patterns_in
from autograder.checker.report import Report
from autograder.checker.suite import MUTATES, Case, Suite
from autograder.checker.trial import Enough, Miss, Trial, loses, never

Names = tuple[str, ...]
SLOW_CASE = 50_000  # numbers


def recognise(suite: Suite, call: Call) -> list[str]:
    """Name the mistakes whose signature the function shows."""

    @cache
    def outcome(probe: int) -> Outcome:
        return call(suite.probes[probe])

    for signature in suite.signatures:
        flaws = (sign.flaw(outcome(at), suite.probes[at], call) for at, sign in signature.signs)
        if not any(flaws):
            return signature.mistakes
    return []


class Judge:
    """Judges one state of one notebook, remembering the trials it has run.

    A student's own check has neither hidden cases nor references. Grading has both, and tries the
    references in place of earlier answers that are wrong, so that a mistake is charged once.
    """

    def __init__(
        self,
        suites: Mapping[str, Suite],
        run: Runner,
        hidden: Mapping[str, list[Case]] | None = None,
        references: Mapping[str, Callable[..., Any]] | None = None,
        diagnose: Diagnoser | None = None,
        run_each: Callable[..., list[Outcome]] | None = None,
    ) -> None:
        self.suites, self.run, self.diagnose, self.run_each = suites, run, diagnose, run_each
        self.hidden, self.references = hidden or {}, references or {}
        self.trials: dict[tuple[str, Names, bool], Trial] = {}

    def stand_ins(self, replaced: Names) -> dict[str, Callable[..., Any]]:
        return {helper: self.references[helper] for helper in replaced}

    def caller(self, name: str, replaced: Names) -> Call:
        stand_ins = self.stand_ins(replaced)
        return lambda args: self.run(name, args, stand_ins)

    def trial(
        self, name: str, replaced: Names = (), hidden: bool = False, until: Enough = never
    ) -> Trial:
        """Return a trial that is finished, or that has gone far enough to make `until` true."""
        key = (name, replaced, hidden)
        if key not in self.trials:
            if hidden:
                start = self.trial(name, replaced, until=until)
                if start.waiting:
                    return start
                cases = self.hidden.get(name, [])
                cases = [case for case in cases if start.lost.isdisjoint(case.properties)]
            else:
                start, cases = Trial(self.suites[name]), self.suites[name].cases
            self.trials[key] = start.extended(cases)
        stand_ins = self.stand_ins(replaced)
        call_each = self.run_each and partial(self.run_each, name, stand_ins=stand_ins)
        return self.trials[key].run(self.caller(name, replaced), call_each, until)

    def earlier(self, name: str) -> list[str]:
        names = list(self.suites)
        return names[: names.index(name)]

    def wrong_helpers(self, name: str, hidden: bool) -> Names:
        """Return the earlier answers for which a reference can stand in."""
        # Under stock nbgrader a test cell has only its own hidden cases, so no helper is cleared.
        untested = set(self.suites) - set(self.hidden) if hidden and self.hidden else set()
        replaceable = self.earlier(name) if self.references else []
        return tuple(
            h for h in replaceable if h in untested or self.trial(h, (), hidden, loses).lost
        )

    def earns_over(self, points: float, name: str, replaced: Names, hidden: bool) -> bool:
        return self.trial(name, replaced, hidden, lambda t: t.points <= points).points > points

    def best_trial(self, name: str, hidden: bool) -> tuple[Trial, Names]:
        """Return the function's best showing, and the helpers that were replaced for it."""
        if not self.references or not self.trial(name, (), hidden, loses).lost:
            return self.trial(name, (), hidden), ()
        best = wrong = self.wrong_helpers(name, hidden)
        if self.trial(name, wrong, hidden).lost:
            # The function may rely on the quirk of one wrong helper, so also leave each in place.
            others = [tuple(h for h in wrong if h != kept) for kept in wrong]
            for other in [*others, ()]:
                if self.earns_over(self.trial(name, best, hidden).points, name, other, hidden):
                    best = other
        return self.trial(name, best, hidden), best

    def calls(self, name: str, args: list[Any], helper: str) -> bool:
        seen = []

        def spy(*_: Any, **__: Any) -> None:
            seen.append(helper)
            raise RuntimeError("seen enough")

        self.run(name, args, {helper: spy})
        return bool(seen)

    def wrong_helper(self, trial: Trial) -> str:
        """Return the first earlier function that a failing call uses, and that fails itself."""
        name, miss = trial.suite.name, trial.misses[0] if trial.misses else trial.mutation
        # The call is made again for each helper, so a slow one gives way to the first case.
        case = miss.case if miss and miss.case.size < SLOW_CASE else trial.suite.cases[0]
        for helper in self.earlier(name):
            if self.calls(name, case.args, helper) and self.trial(helper).lost:
                return helper
        return ""

    def check(self, name: str) -> Report:
        """Report on the visible cases."""
        suite, (trial, replaced) = self.suites[name], self.best_trial(name, hidden=False)
        report = Report(name, suite.points, sorted(trial.lost))
        report.raised = trial.misses[0].outcome.raised if trial.misses else ""
        if not trial.lost:
            if trial.warning:
                report.remarks.append(
                    f'Advice, at no cost in points: NumPy warned "{trial.warning}". The values '
                    "are right, but a needless warning can hide one that matters."
                )
            if not self.references and (printed := printout(trial.printed)):
                report.evidence = ["From the first call that printed anything:", *printed]
        elif report.raised in (NO_FUNCTION, OVERWRITTEN, UNPARSED):
            report.written = not trial.unwritten
            report.remarks.append(trial.misses[0].outcome.error)
        elif not self.references and (helper := self.wrong_helper(trial)):
            report.remarks.append(
                f"Fix {helper} first: {name} calls it, and it fails its own check."
            )
            report.evidence = evidence(suite, trial.misses[0]) if trial.misses else []
        elif trial.unwritten:
            report.written = False
            report.remarks.append("Not written yet: it raises NotImplementedError.")
            report.evidence = printout(trial.printed)
        elif report.raised == UNREACHED:
            report.remarks.append(
                "The stub's `raise` is still there, so the code below it never runs. Delete "
                f"{trial.misses[0].outcome.line}"
            )
            report.evidence = printout(trial.printed)
        else:
            self.explain(report, trial, replaced)
        return report

    def explain(self, report: Report, trial: Trial, replaced: Names) -> None:
        suite, names, shown = trial.suite, [], None
        if trial.misses:
            names = recognise(suite, self.caller(suite.name, replaced))
            shown = clearest(suite, trial.telling)
            report.raised, report.evidence = shown.outcome.raised, evidence(suite, shown)
        diagnosis = self.diagnosis(trial, replaced, names, shown)
        names = [] if diagnosis.is_belied else names
        if shown and not shown.outcome.error and difference_in(shown) is None:
            report.remarks.append(shown.flaw)
        if shown and not names:
            report.remarks += patterns_in(trial.telling, suite)
        if diagnosis.operands:
            report.remarks.append(f"Where it raises the error, {diagnosis.operands}")
        if trial.mutation:
            names = [*names, MUTATES]
            report.remarks.append(trial.mutation.flaw)
            report.evidence = report.evidence or changes(suite, trial.mutation)
        report.evidence = diagnosis.shown() + report.evidence
        report.mistakes = {name: suite.hints[name] for name in names}

    def diagnosis(
        self, trial: Trial, replaced: Names, names: list[str], shown: Miss | None
    ) -> Diagnosis:
        """Ask for what the names leave unsaid. Trials take time, so ask for no more."""
        suite = trial.suite
        is_open = len(names) != 1 or names[0] in [*suite.mimicked, *suite.needs]
        failing = [position_in(suite, m.case) for m in [shown, *trial.misses] if m and is_open]
        question = Question(
            self.earlier(suite.name),
            [at for at in failing if at is not None],
            position_in(suite, shown.case) if shown and shown.outcome.raised else None,
            position_in(suite, trial.mutation.case) if trial.mutation else None,
            names,
        )
        was_stopped = any(m.outcome.error and not m.outcome.raised for m in trial.misses)
        is_asked = question.failing or (question.raising, question.mutating) != (None, None)
        if not self.diagnose or not is_asked or was_stopped or trial.doubt:
            return Diagnosis()
        return self.diagnose(suite, question, self.stand_ins(replaced))

    def grade(self, report: Report) -> Report:
        """Add the hidden cases to a check's report. Only the points tell anything of them."""
        trial, _ = self.best_trial(report.name, hidden=True)
        if report.lost and not trial.lost:  # the fault was a helper's, which hidden cases exposed
            report.mistakes, report.remarks, report.evidence = {}, [], []
        if trial.lost - set(report.lost):
            report.remarks.append(
                "Part of this passes the cases in your notebook, but fails on other inputs of "
                "the same kind."
            )
        own = self.trial(report.name, (), True, lambda own: own.points < trial.points)
        if own.points < trial.points:
            report.remarks.append(
                "It calls an earlier answer that did not pass, so it was graded with a right one."
            )
        report.lost = sorted(trial.lost)
        if trial.lost:
            with_right_helpers = self.trial(
                report.name, self.wrong_helpers(report.name, True), True
            )
            report.held = trial.doubt or with_right_helpers.doubt
        return report
