"""Python packages for the browser, taken with pip at pinned versions and cached between builds."""

import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from platformdirs import user_cache_path

# The Python inside the Pyodide release that assets.py names.
TARGET = ["--python-version=3.14", "--platform=pyemscripten_2026_0_wasm32", "--only-binary=:all:"]


class PipUnavailableError(Exception):
    pass


def wheel(file_name: str) -> Path:
    """Return a wheel without its tests and type stubs, which are half of NumPy's bulk."""
    path = user_cache_path("backprop-course", ensure_exists=True) / file_name
    if path.exists():
        return path
    requirement = "==".join(file_name.split("-")[:2])
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        command = [sys.executable, "-m", "pip", "download", "--no-deps", "--retries=0", *TARGET]
        if subprocess.run([*command, requirement], cwd=scratch, capture_output=True).returncode:
            raise PipUnavailableError(f"pip could not fetch {requirement}")
        with (
            zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as whole,
            zipfile.ZipFile(Path(scratch, "slim"), "w") as slim,
        ):
            for entry in whole.infolist():
                if "/tests/" not in entry.filename and not entry.filename.endswith(".pyi"):
                    slim.writestr(entry, whole.read(entry))
        Path(scratch, "slim").replace(path)
    return path
