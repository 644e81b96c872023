"""The grader's side of a run: a Runner whose functions live in another process."""

import contextlib
import math
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.checker.calls import MAX_TEXT, Outcome
from autograder.checker.codec import decode, encode
from autograder.checker.values import plain
from autograder.errors import NotGradedError
from autograder.running.launch import Launcher
from autograder.running.student import MAX_VERSIONS
from autograder.running.watchdog import Watchdog
from autograder.settings import Limits

MAX_STOPPED_STATEMENTS = 5
MAX_NOTES = 10
MAX_REFUND = 5  # times the limit, so that an endless loop around a stand-in still ends
# Slow imports that the fork server makes once, for the first notebook whose code suggests them.
PRELOAD = {
    "scipy.special": r"scipy.*special",
    "scipy.optimize": r"scipy.*optimize",
    "numpy.random": r"random",
    "IPython.core.inputtransformer2": r"(?m)^\s*[%!]",
}
StandIns = Mapping[str, Callable[..., Any]]


class StoppedError(Exception):
    """The process is gone. The message completes "It was stopped, because"."""


@dataclass
class Usage:
    seconds: float = 0
    refunded: float = 0
    output: int = 0
    stopped: str = ""


@dataclass
class Program:
    cells: list[str]
    files: dict[str, str]
    answers: list[str]
    scratch: bool = False  # whether to run the code that no answer seems to need


def printable(value: Any) -> str:
    """Return something that a student controls as short text, safe to print and store."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "?", str(value)[:MAX_TEXT])


def well_formed(sent: Outcome, arguments: int) -> Outcome | None:
    """Rebuild an outcome from an untrusted process, so that each field is of the right kind."""
    if not isinstance(sent.arguments, list) or len(sent.arguments) not in (0, arguments):
        return None
    words = map(printable, (sent.error, sent.line, sent.warning, sent.printed, sent.doubt))
    try:
        changed = [plain(value) for value in sent.arguments]
        return Outcome(plain(sent.value), changed, *words, reused=sent.reused is True)
    except OverflowError:
        return None


class Session:
    """Starts the process on first use, and again after anything that kills it."""

    def __init__(self, launcher: Launcher, limits: Limits, program: Program) -> None:
        self.launcher, self.limits, self.program = launcher, limits, program
        self.stack = contextlib.ExitStack()
        self.watchdog: Watchdog | None = None
        self.skipped: dict[str, str] = {}  # statements that killed the process, with a note on each
        self.errors: list[str] = []
        self.definitions: dict[str, int] = {}
        self.versions: dict[str, int] = {}
        self.choices: dict[str, int] = {}
        self.tidy = False
        # An answer has its limits once, and once more for each other way in which it is tried.
        self.usage: dict[tuple[Any, ...], Usage] = defaultdict(Usage)
        self.served: set[str] = set()  # the answers that this process has run
        self.last_reply_size = 0

    def close(self) -> None:
        self.watchdog = None
        self.served.clear()
        self.stack.close()

    def exchange(self, request: Any = None) -> list[Any]:
        assert self.watchdog
        child, limit = self.watchdog.child, self.limits.output_mb << 20
        reason = "it crashed, or ended its own process"
        with contextlib.suppress(OSError):
            if request is not None:
                child.requests.write(encode(request) + b"\n")
                child.requests.flush()
            reply = child.replies.readline(limit)
            self.last_reply_size = len(reply)
            if len(reply) == limit:
                reason = f"it sent back more than {self.limits.output_mb} MB"
            elif reply:
                with contextlib.suppress(Exception):  # it can send any bytes at all
                    return list(decode(reply))
        raise StoppedError(self.watchdog.verdict or reason)

    def start(self) -> None:
        code = "\n".join(self.program.cells)
        preload = [module for module, sign in PRELOAD.items() if re.search(sign, code)]
        while self.watchdog is None:
            child = self.stack.enter_context(self.launcher.start(preload))
            self.watchdog = self.stack.enter_context(Watchdog(child, self.limits).watching())
            self.load(self.watchdog)

    def load(self, watchdog: Watchdog) -> None:
        watchdog.deadline = time.monotonic() + self.limits.seconds
        step = quote = ""
        errors: list[str] = []
        try:
            reply = self.exchange(vars(self.program) | {"skip": list(self.skipped)})
            while reply[:1] != ["loaded"]:
                match reply:
                    case ["step", str(step), str(start)]:
                        quote = f"`{printable(start.partition(chr(10))[0])}`"
                    case ["error", message] if len(errors) < MAX_NOTES:
                        errors.append(f"The code at {quote} raised {printable(message)}.")
                reply = self.exchange()
            if not self.versions:  # a restart may come after hidden cases, and must tell nothing
                self.errors = errors
                self.count_versions(reply)
        except StoppedError as reason:
            self.close()
            if not step or len(self.skipped) == MAX_STOPPED_STATEMENTS or step in self.skipped:
                raise NotGradedError(f"its code could not be loaded, because {reason}") from None
            self.skipped[step] = f"The code at {quote} was left out, because {reason}."

    def count_versions(self, reply: list[Any]) -> None:
        try:
            counts = {name: list(map(int, reply[1][name])) for name in self.program.answers}
            self.tidy = bool(reply[2])
            self.definitions = {name: written for name, (written, _) in counts.items()}
            self.versions = {name: min(ways, MAX_VERSIONS) for name, (_, ways) in counts.items()}
        except Exception:
            raise StoppedError("it interfered with the grader") from None

    def __call__(self, name: str, args: list[Any], stand_ins: StandIns) -> Outcome:
        usage = self.usage[name, tuple(stand_ins), tuple(self.choices.items())]
        while not usage.stopped:
            self.start()
            self.served.add(name)
            try:
                return self.limited_call(name, args, stand_ins, usage)
            except StoppedError as reason:
                # Another answer may have left threads, files or memory behind: try a clean process.
                if self.served == {name} or usage.seconds >= self.limits.seconds:
                    usage.stopped = f"It was stopped, because {reason}."
                self.close()
        return Outcome(error=usage.stopped)

    def limited_call(
        self, name: str, args: list[Any], stand_ins: StandIns, usage: Usage
    ) -> Outcome:
        assert self.watchdog
        began = time.monotonic()
        self.watchdog.deadline = began + self.limits.seconds - usage.seconds
        try:
            outcome = self.call(name, args, stand_ins, usage)
        finally:
            self.watchdog.deadline = math.inf
            usage.seconds += time.monotonic() - began
        usage.output += self.last_reply_size
        if usage.output > self.limits.output_mb << 20:
            raise StoppedError(f"it sent back more than {self.limits.output_mb} MB")
        if outcome.error.startswith("MemoryError"):
            raise StoppedError(f"it asked for more than {self.limits.memory_mb} MB of memory")
        return outcome

    @contextlib.contextmanager
    def off_the_clock(self, usage: Usage) -> Iterator[None]:
        """A stand-in is slower than the student's own function, so its time is given back."""
        assert self.watchdog
        began, allowance = time.monotonic(), MAX_REFUND * self.limits.seconds - usage.refunded
        self.watchdog.deadline += allowance
        yield
        refund = min(time.monotonic() - began, allowance)
        self.watchdog.deadline -= allowance - refund
        usage.refunded += refund
        usage.seconds -= refund

    def call(self, name: str, args: list[Any], stand_ins: StandIns, usage: Usage) -> Outcome:
        reply = self.exchange([name, args, list(stand_ins), self.choices])
        while True:
            match reply:
                case ["helper", str(helper), list(given), dict(named)] if helper in stand_ins:
                    with self.off_the_clock(usage):
                        try:
                            given = [args[v["case"]] if isinstance(v, dict) else v for v in given]
                            answer = [stand_ins[helper](*given, **named), ""]
                        except Exception as error:
                            answer = [None, str(error)]
                    reply = self.exchange(answer)
                case ["outcome", Outcome() as sent] if outcome := well_formed(sent, len(args)):
                    return outcome
                case _:
                    raise StoppedError("it interfered with the grader")

    def function(self, name: str, parameters: list[str]) -> Callable[..., Any]:
        """Return one of the program's answers, to be called like a local function."""

        def call(*args: Any, **kwargs: Any) -> Any:
            self.usage.clear()
            outcome = self(name, [*args, *(kwargs[key] for key in parameters[len(args) :])], {})
            if outcome.error:
                raise ValueError(outcome.error)
            return numbers_restored(outcome.value)

        return call


def numbers_restored(value: Any) -> Any:
    if isinstance(value, list):
        return [numbers_restored(item) for item in value]
    return value.item() if isinstance(value, np.ndarray) and value.ndim == 0 else value
