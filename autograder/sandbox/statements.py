"""Splits a notebook's code into statements, and picks those that the answers depend on.

The rest (plots, experiments, installs) is run only for an answer that fails without it.
"""

import ast
import hashlib
import linecache
import re
import shlex
import symtable
import tokenize
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autograder.sandbox.imports import own_file, summary

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
ANY_NAME = "*"  # defined by code whose names cannot be known
MAX_SYNTAX_ERRORS = 20  # in one cell
WRAPPING_MAGICS = {"time", "timeit", "capture", "prun"}
LINE_MAGICS = {
    r"^([ \t]*(?:[\w.,()\[\] ]+= *)?)%time +": r"\1",
    r"^%pylab\b.*": "from pylab import *",
}
# Magics that can bring in names. The others do nothing here.
LOADING_MAGIC = re.compile(r"get_ipython\(\)\.run_(cell_magic|line_magic\('(run|load|store)')")


def root_name(node: ast.AST) -> str:
    """Return "a" for a, a.b, a[0].b and so on."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Starred):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def executed(node: ast.AST) -> Iterator[ast.AST]:
    """Walk a statement, without entering the functions and classes that it defines."""
    yield node
    if not isinstance(node, (*DEFINITIONS, ast.Lambda)):
        for child in ast.iter_child_nodes(node):
            yield from executed(child)


def scopes(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    yield table
    for child in table.get_children():
        yield from scopes(child)


@dataclass
class Statement:
    node: ast.stmt
    cell: int
    fault: str = ""  # why it could not be parsed or run, if it could not
    lacks_a_name: bool = False  # whether that was why

    def __post_init__(self) -> None:
        self.defines: set[str] = set()  # by def, class or import
        self.assigns: set[str] = set()  # in whole or in part
        self.touches: set[str] = set()  # passes to a call, or calls a method of
        for node in executed(self.node):
            if isinstance(node, DEFINITIONS):
                self.defines.add(node.name)
            elif isinstance(node, ast.alias):
                self.defines.add(node.asname or node.name.partition(".")[0])
            elif isinstance(getattr(node, "ctx", None), ast.Store):
                self.assigns.add(root_name(node))
            elif isinstance(node, ast.Call):
                self.touches.update(map(root_name, [node.func, *node.args]))

    @cached_property
    def text(self) -> str:
        return ast.unparse(self.node)

    @cached_property
    def reads(self) -> set[str]:
        """The global names that it uses, or that the functions it defines use."""
        try:
            tables = scopes(symtable.symtable(self.text, "", "exec"))
        except SyntaxError:
            return set()  # it will fail in the same way when it is run
        symbols = (symbol for table in tables for symbol in table.get_symbols())
        return {s.get_name() for s in symbols if s.is_global() and s.is_referenced()}

    @property
    def opening(self) -> str:
        return self.text.partition("\n")[0][:60]

    @property
    def replaced_by_its_result(self) -> str:
        """In `f = f(x)`, the name f. Such a line is an experiment, and no part of the answer."""
        match self.node:
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name(called))) if name == called:
                return name
        return ""

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @property
    def is_stub(self) -> bool:
        body = self.node.body if isinstance(self.node, ast.FunctionDef) else []
        code = [line for line in body if not isinstance(line, ast.Expr)]
        return len(code) == 1 and ast.unparse(code[0]).startswith("raise NotImplementedError")


def filename(cell: int) -> str:
    return f"<cell {cell}>"


@dataclass
class Unread(Statement):
    """Code that could not be understood. Its node holds its text, as a string."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.text = ast.literal_eval(self.node.value)  # type: ignore[attr-defined]
        self.reads = set()
        named = re.findall(r"(?m)(?:^|\\n)(?:def|class) +(\w+)", self.text)
        self.defines = {*named} if self.text.startswith(("def ", "class ")) else {*named, ANY_NAME}


def unread(text: str, line: int, cell: int, fault: str) -> Unread:
    return Unread(ast.Expr(ast.Constant(text), lineno=line, col_offset=0), cell, fault)


def without_magics(source: str, files_run: set[str]) -> str:
    # Imported here, because few notebooks need it and it is slow to load.
    from IPython.core.inputtransformer2 import TransformerManager

    def script(magic: re.Match[str]) -> str:
        name = next((word for word in shlex.split(magic[1]) if word[0] != "-"), "")
        path = own_file(name if name.endswith(".py") else f"{name}.py")
        if not path.is_file():
            return magic[0]
        files_run.add(path.as_posix())
        with tokenize.open(path) as file:
            return file.read()

    first, _, body = source.lstrip().partition("\n")
    match first.removeprefix("%%").split() if first.startswith("%%") else []:
        case [magic, *_] if magic in WRAPPING_MAGICS:
            source = "\n" + body
        case ["writefile" | "file", *options, name] if name.endswith(".py"):
            mode = "a" if {"-a", "--append"} & set(options) else "w"
            with Path(Path(name).name).open(mode, encoding="utf-8") as file:
                file.write(f"{body}\n")
            return ""
    for magic, code in LINE_MAGICS.items():
        source = re.sub(magic, code, source, flags=re.MULTILINE)
    return TransformerManager().transform_cell(re.sub(r"(?m)^%run +([^#\n]*).*", script, source))


def salvage(source: str, cell: int) -> list[Statement]:
    """Return a cell's statements. One that holds a syntax error spoils no other."""
    lines, broken = source.split("\n"), list[Statement]()
    for _ in range(MAX_SYNTAX_ERRORS):
        try:
            nodes = ast.parse("\n".join(lines)).body
        except SyntaxError as error:
            starts = [at for at, line in enumerate(lines) if re.match(r"[^\s#)\]}]", line)]
            first = max((at for at in starts if at < (error.lineno or 0)), default=0)
            last = min((at for at in starts if at > first), default=len(lines))
            fault = f"could not be parsed ({type(error).__name__} on line {error.lineno}: "
            text = "\n".join(lines[first:last]).strip()
            broken.append(unread(text, first + 1, cell, f"{fault}{error.msg})"))
            lines[first:last] = [""] * (last - first)
        else:
            parsed = [Statement(part, cell) for node in nodes for part in one_module_each(node)]
            return sorted([*broken, *parsed], key=lambda statement: statement.node.lineno)
    return [unread(source, 1, cell, "has too many syntax errors")]


def one_module_each(node: ast.stmt) -> list[ast.stmt]:
    """Split `import a, b`, so that a package which the grader lacks costs nothing else."""
    if not isinstance(node, ast.Import):
        return [node]
    return [ast.copy_location(ast.Import([alias]), alias) for alias in node.names]


def parse(cell: int, source: str, files_run: set[str]) -> list[Statement]:
    """Return a cell's statements, and add to files_run any script that it takes in with %run."""
    try:
        try:
            nodes = ast.parse(source).body
            found = [Statement(part, cell) for node in nodes for part in one_module_each(node)]
        except SyntaxError:
            source = without_magics(source, files_run)
            found = [
                unread(s.text, s.node.lineno, cell, "is a magic that the grader does not run")
                if LOADING_MAGIC.match(s.text)
                else s
                for s in salvage(source, cell)
            ]
    except Exception as error:  # too deeply nested, say
        found = [unread(source, 1, cell, f"could not be parsed ({summary(error)})")]
    # So that an error can quote the student's line.
    linecache.cache[filename(cell)] = (len(source), None, source.splitlines(True), filename(cell))
    return found


def is_tidy(statements: list[Statement]) -> bool:
    """Say whether there are only imports and plain functions, so that no reading could differ."""
    functions = [s.node for s in statements if not s.is_import]
    plain = [f for f in functions if isinstance(f, ast.FunctionDef) and not f.decorator_list]
    names = [name for s in {s.text: s for s in statements}.values() for name in s.defines]
    return len(plain) == len(functions) and len({*names, ANY_NAME}) > len(names)


class Dependencies:
    """Which statements can change which names."""

    def __init__(self, statements: list[Statement], answers: list[str]) -> None:
        self.statements = statements
        data = {name for s in statements for name in s.assigns}
        data -= {name for s in statements for name in s.defines}
        # Calling a function that says `global x` may set x.
        setters = {
            s.node.name: {n for g in ast.walk(s.node) if isinstance(g, ast.Global) for n in g.names}
            for s in statements
            if isinstance(s.node, ast.FunctionDef) and s.node.name not in answers
        }
        self.changes = [
            s.defines.union(s.assigns, s.touches & data, *(setters.get(f, ()) for f in s.touches))
            for s in statements
        ]

    def behind(self, names: Collection[str], leaving: Collection[str] = ()) -> list[Statement]:
        """Return, in order, the statements that set these names or any that those use."""
        chosen, wanted = set[int](), set(names)
        while more := [i for i, c in enumerate(self.changes) if i not in chosen and c & wanted]:
            chosen.update(more)
            wanted.update(*(self.statements[i].reads.difference(leaving) for i in more))
        return [self.statements[i] for i in sorted(chosen)]

    def to_run(self, answers: list[str], scratch: bool) -> list[Statement]:
        """Return what the answers need. With scratch, leave out nothing but unused imports."""
        extra = [s for s in self.statements if scratch and not s.is_import]
        names = {*answers, ANY_NAME}.union(*(s.reads for s in extra))
        chosen = set(map(id, [*extra, *self.behind(names)]))
        return [s for s in self.statements if id(s) in chosen]


def imported_by(code: str, files: dict[str, bytes]) -> dict[str, bytes]:
    """Return those of the student's files that some code imports, directly or through others."""
    found: dict[str, bytes] = {}
    while True:
        text = "\n".join([code, *(data.decode("latin-1") for data in found.values())])
        words = set(re.findall(r"\w+", " ".join(re.findall(r".*import .*", text))))
        named = {name: files[name] for name in files if re.split(r"\W", name)[0] in words}
        if len(named) == len(found):
            return found
        found = named


def work_digest(statements: list[Statement], files: dict[str, bytes]) -> str:
    """Return a digest of some statements, and of the student's files that they import.

    Marks are stored against this. If it changes, each mark is set aside at the next resubmission.
    """
    code = list(dict.fromkeys(s.text for s in statements if not s.is_stub))
    work = [code, sorted(imported_by("\n".join(code), files).values())]
    return hashlib.sha256(repr(work).encode()).hexdigest()[:16]
