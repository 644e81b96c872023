"""The grader's side of a run: a Runner whose functions live in another process."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from autograder.checker.calls import MAX_TEXT, Outcome
from autograder.checker.diagnosis import StandIns
from autograder.checker.values import plain
from autograder.course.settings import Limits
from autograder.errors import NotGradedError
from autograder.sandbox.launch import Launcher
from autograder.sandbox.materials import Arguments
from autograder.sandbox.recall import Recall
from autograder.sandbox.watchdog import CrashedError, StoppedError, TimedOutError, Usage, Watchdog
from autograder.sandbox.wire import Receiver, TooLongError, message

MAX_STOPPED_STATEMENTS = 5
MAX_NOTES = 10
TEXTS = {"error", "line", "warning", "printed", "doubt", "raised"}  # of an outcome
INTERFERED = "it interfered with the grader"
UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
# Slow imports that the fork server makes once, for the first notebook whose code suggests them.
PRELOAD = {
    "scipy.special": r"scipy.*special",
    "scipy.optimize": r"scipy.*optimize",
    "numpy.random": r"random",
    "IPython.core.inputtransformer2": r"(?m)^\s*[%!]",
}


@dataclass
class Program:
    """One way to run a notebook's code."""

    cells: list[str]
    answers: list[str]
    files: dict[str, str] = field(default_factory=dict)  # the student's own, in base64
    scratch: bool = False  # whether to run the code that no answer seems to need
    placeholders: bool = True  # whether an import that fails gives a placeholder


@dataclass
class Loaded:
    """What the process said of the code, before it had seen any case."""

    work: dict[str, str]  # a digest of each answer, taken before any of the code had run
    definitions: dict[str, list[int]]  # for each answer, the cell of each distinct definition
    tidy: bool  # whether every way to run the code would come to the same
    faults: dict[str, bool]  # a note on each, and whether it was only for want of a name
    files_run: list[str]


def printable(value: Any) -> str:
    """Return something that a student controls as short text, safe to print and store."""
    return UNPRINTABLE.sub("?", str(value)[:MAX_TEXT])


def well_formed(sent: dict[str, Any], arguments: int) -> Outcome | None:
    """Make an outcome from an untrusted process's fields, so that each is of the right kind."""
    changed = sent.get("arguments", [])
    if not isinstance(changed, list) or len(changed) not in (0, arguments):
        return None
    words: dict[str, Any] = {name: printable(sent[name]) for name in TEXTS.intersection(sent)}
    try:
        value, reused = plain(sent.get("value")), sent.get("reused") is True
        return Outcome(value, list(map(plain, changed)), **words, reused=reused)
    except OverflowError:
        return None


class RemoteCode:
    """Starts the process on first use, and again after anything that kills it."""

    def __init__(
        self,
        launcher: Launcher,
        limits: Limits,
        program: Program,
        known: Arguments | None = None,
        recall: Recall | None = None,
    ) -> None:
        self.launcher, self.limits, self.program = launcher, limits, program
        self.arguments, self.recall = known or Arguments({}, {}), recall or Recall()
        self.stack = contextlib.ExitStack()
        self.watchdog: Watchdog | None = None
        self.loaded: Loaded | None = None
        self.skipped: dict[str, str] = {}  # statements that killed the process, and how
        self.missed_an_import = False
        # An answer has its limits once, and once more for each set of stand-ins.
        self.usage: dict[tuple[str, ...], Usage] = defaultdict(Usage)
        self.stopped: dict[tuple[str, ...], StoppedError] = {}
        self.served: set[str] = set()  # the answers that this process has run
        self.keywords: dict[str, Any] = {}  # for the next call. Only a stand-in is given any

    def close(self) -> None:
        self.watchdog = None
        self.served.clear()
        self.stack.close()

    def exchange(self, request: bytes = b"") -> list[Any]:
        assert self.watchdog
        child = self.watchdog.child
        try:
            if request:
                child.requests.write(request)
                child.requests.flush()
            return list(self.replies.next())
        except TooLongError:
            reason = StoppedError(f"it sent back more than {self.limits.output_mb} MB")
        except Exception:  # it can send any bytes at all, or none
            reason = CrashedError("it crashed, or ended its own process", child.caveat)
        raise self.watchdog.verdict or reason

    def start(self) -> Loaded:
        code = "\n".join(self.program.cells)
        while self.watchdog is None:
            preload = [module for module, sign in PRELOAD.items() if re.search(sign, code)]
            child = self.stack.enter_context(self.launcher.start(preload))
            self.replies = Receiver(child.replies, self.limits.output_mb << 20)
            self.watchdog = self.stack.enter_context(Watchdog(child, self.limits).watching())
            self.load(self.watchdog)
        assert self.loaded
        return self.loaded

    def load(self, watchdog: Watchdog) -> None:
        watchdog.usage, step, work = Usage(), "", None
        try:
            program = message(vars(self.program) | {"skipped": self.skipped})
            reply = self.exchange(watchdog.child.briefing + program)
            while reply[:1] != ["loaded"]:
                match reply:
                    case ["step", str(step)]:
                        pass
                    case ["work", digests] if work is None:
                        work = digests
                    case ["missing"]:
                        self.missed_an_import = True
                reply = self.exchange()
            # A restart may come after hidden cases, and must tell nothing.
            self.loaded = self.loaded or self.understood(work, reply)
            watchdog.usage = None
        except StoppedError as reason:
            self.close()
            if not step or len(self.skipped) == MAX_STOPPED_STATEMENTS or step in self.skipped:
                raise NotGradedError(f"its code could not be loaded, because {reason}") from None
            self.skipped[step] = f"was left out, because {reason}"

    def understood(self, work: Any, reply: list[Any]) -> Loaded:
        try:
            _, definitions, tidy, faults, files_run = reply
            return Loaded(
                {name: printable(work[name]) for name in self.program.answers},
                {name: list(map(int, definitions[name])) for name in self.program.answers},
                bool(tidy),
                {printable(note): bool(lacks_a_name) for note, lacks_a_name in faults[:MAX_NOTES]},
                list(map(str, files_run)),
            )
        except Exception:
            raise StoppedError(INTERFERED) from None

    def __call__(self, name: str, args: list[Any], stand_ins: StandIns) -> Outcome:
        return self.each(name, [args], stand_ins)[0]

    def each(self, name: str, calls: list[list[Any]], stand_ins: StandIns) -> list[Outcome]:
        """Make these calls in turn. One request asks for all, which spares the waiting between."""
        key, outcomes, tried_again = (name, *stand_ins), list[Outcome](), None
        while len(outcomes) < len(calls) and key not in self.stopped:
            if self.watchdog is None:
                self.start()
            self.served.add(name)
            try:
                for outcome in self.limited(
                    name, calls[len(outcomes) :], stand_ins, self.usage[key]
                ):
                    outcomes.append(outcome)
            except StoppedError as reason:
                # Another answer may have left threads, files or memory behind, and a system that
                # is short of memory kills any process it likes. So try once more, in a clean one.
                unclear = self.served != {name} or isinstance(reason, CrashedError)
                out_of_time = self.usage[key].cpu_seconds > self.limits.seconds
                may_retry = unclear and tried_again != len(outcomes)
                if not may_retry or out_of_time or isinstance(reason, TimedOutError):
                    self.stopped[key] = reason
                tried_again = len(outcomes)
                self.close()
        for _ in calls[len(outcomes) :]:
            why = self.stopped[key]
            outcomes.append(Outcome(error=f"It was stopped, because {why}.", doubt=why.doubt))
        return outcomes

    def limited(
        self, name: str, calls: list[list[Any]], stand_ins: StandIns, usage: Usage
    ) -> Iterator[Outcome]:
        assert self.watchdog
        self.watchdog.usage = usage
        order = message([name, list(stand_ins), self.keywords, len(calls)])
        request = b"".join([order, *map(self.arguments.message, calls)])
        for args in calls:
            match self.ask(request, args, stand_ins):
                case ["outcome", dict(sent)] if outcome := well_formed(sent, len(args)):
                    request = b""
                case _:
                    raise StoppedError(INTERFERED)
            usage.output += self.replies.size
            if usage.output > self.limits.output_mb << 20:
                raise StoppedError(f"it sent back more than {self.limits.output_mb} MB")
            if outcome.raised == "MemoryError":
                raise StoppedError(f"it asked for more than {self.limits.memory_mb} MB of memory")
            yield outcome
        self.watchdog.usage = None

    def ask(self, request: bytes, args: list[Any], stand_ins: StandIns) -> list[Any]:
        """Return the reply to a request, running any stand-in that is called for meanwhile."""
        reply = self.exchange(request)
        while True:
            match reply:
                case ["helper", str(helper), list(sent), dict(named)] if helper in stand_ins:
                    reply = self.exchange(self.answer(helper, stand_ins[helper], sent, named, args))
                case ["missing"]:
                    self.missed_an_import = True
                    reply = self.exchange()
                case _:
                    return reply

    def answer(
        self,
        helper: str,
        stand_in: Callable[..., Any],
        sent: list[Any],
        named: dict[str, Any],
        case: list[Any],
    ) -> bytes:
        """Return the reply to the request for a stand-in that has just come."""
        request = b"".join(self.replies.pieces)
        try:
            cited = [case[v["case"]] for v in sent if isinstance(v, dict)]
            args = [case[v["case"]] if isinstance(v, dict) else v for v in sent]
            return self.recall.reply(
                helper, request, cited, lambda: message([stand_in(*args, **named), ""])
            )
        except NotGradedError:
            raise
        except Exception as error:
            return message([None, str(error)])

    def function(self, name: str) -> Callable[..., Any]:
        """Return one of the program's answers, to be called like a local function."""

        def call(*args: Any, **kwargs: Any) -> Any:
            self.usage.clear()
            self.stopped.clear()
            self.served.add("an earlier caller")  # whose leavings must not fail this one
            self.keywords = kwargs
            outcome = self(name, list(args), {})
            if isinstance(self.stopped.get((name,)), TimedOutError):
                raise NotGradedError("this machine was too busy to run the right answers")
            if outcome.error:
                raise ValueError(outcome.error)
            return numbers_restored(outcome.value)

        return call


def numbers_restored(value: Any) -> Any:
    if isinstance(value, list):
        return [numbers_restored(item) for item in value]
    return value.item() if isinstance(value, np.ndarray) and value.ndim == 0 else value
