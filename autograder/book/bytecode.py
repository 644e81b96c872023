"""Compiles Python's start-up modules once, in the build, and not on every reader's first Run."""

import hashlib
import shutil
import subprocess
import tempfile
from pathlib import Path

from platformdirs import user_cache_path

SCRIPT = Path(__file__).with_suffix(".mjs")


def compiled(pyodide: Path, wheel: Path) -> Path | None:
    """Return a folder with faster copies of the standard library and the wheel, if Node can."""
    recipe = f"{pyodide.name} {wheel.name}".encode() + SCRIPT.read_bytes()
    cache = user_cache_path("backprop-course", ensure_exists=True)
    folder = cache / f"bytecode-{hashlib.sha256(recipe).hexdigest()[:16]}"
    if not folder.exists() and (node := shutil.which("node")):
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            (out := Path(scratch, "out")).mkdir()
            done = subprocess.run([node, SCRIPT, pyodide, wheel, out], capture_output=True)
            if not done.returncode and not folder.exists():  # another build may have got there
                out.rename(folder)
    return folder if folder.exists() else None
