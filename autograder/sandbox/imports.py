"""How a student's code imports: their own files first, and a placeholder for what cannot be had.

Their code gets its own `__import__`, so the libraries that it calls import as they always do.
"""

import builtins
import re
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

OPERATORS = "add sub mul truediv matmul pow or"
OTHER_USES = "call getitem setitem iter bool float int index array enter neg lt gt le ge"


class Absent:
    """Stands for what the grader lacks, so that it matters only to an answer that uses it."""

    def __init__(self, imports: "Imports", reason: str) -> None:
        self._imports, self._reason = imports, reason

    def _use(self, *args: Any, **kwargs: Any) -> "Absent":
        if self._imports.loading:  # such as sns.set_theme(), which no answer depends on
            return self
        self._imports.lacked = self._reason
        raise ImportError(self._reason)

    def __getattr__(self, name: str) -> "Absent":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __instancecheck__(self, instance: Any) -> bool:
        return False

    def __exit__(self, *error: Any) -> None:
        pass


for use in [*OTHER_USES.split(), *OPERATORS.split(), *(f"r{name}" for name in OPERATORS.split())]:
    setattr(Absent, f"__{use}__", Absent._use)


def summary(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"[:300]


def own_file(name: str) -> Path:
    """Return a file, or its last copy if Canvas or a browser numbered it: a-1.py, a (1).py."""
    path = Path(name)
    numbered = re.compile(rf"{re.escape(path.stem)}(?:-| ?\()(\d+)\)?{re.escape(path.suffix)}")
    copies = {int(m[1]): p for p in path.parent.glob("*") if (m := numbered.fullmatch(p.name))}
    return path if path.exists() or not copies else copies[max(copies)]


class OwnLoader(SourceFileLoader):
    imports: "Imports"

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self.imports.builtins
        self.imports.files_run.add(Path(self.path).relative_to(self.imports.folder).as_posix())
        super().exec_module(module)


class Imports:
    def __init__(self, placeholders: bool, on_missing: Callable[[], None]) -> None:
        self.placeholders, self.on_missing = placeholders, on_missing
        self.builtins = vars(builtins) | {"__import__": self}
        self.folder = Path.cwd()
        self.asked_for: set[str] = set()
        self.files_run: set[str] = set()
        self.loading = True
        self.lacked = ""  # why the placeholder that was last used is one
        self.failed_star = ""  # why `from module import *` gave no names, if it did not
        sys.meta_path.insert(0, self)
        sys.path.append(str(self.folder))  # last, so that a student's file shadows no library's

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: Any = None
    ) -> ModuleSpec | None:
        if name.partition(".")[0] not in self.asked_for:
            return None
        folder = next(iter(path or [str(self.folder)]))
        if not Path(folder).is_relative_to(self.folder):
            return None
        spec = PathFinder.find_spec(name, [folder])
        file = spec.origin if spec else own_file(f"{folder}/{name.rpartition('.')[2]}.py")
        if file and Path(file).exists():
            spec = spec or ModuleSpec(name, None, origin=str(file))
            spec.loader = loader = OwnLoader(name, str(file))
            loader.imports = self
        return spec

    def __call__(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        self.asked_for.add(name.partition(".")[0])
        try:
            return __import__(name, globals, locals, fromlist or (), level)
        except Exception as error:
            if not self.placeholders:
                raise
            self.on_missing()
            reason = f"it needs {name}, which could not be imported ({summary(error)})."
            if isinstance(error, ModuleNotFoundError):
                reason += f" Install {error.name} where you grade, or ask for the student's file."
            if "*" in (fromlist or ()):
                self.failed_star = reason
            return Absent(self, reason)
