"""Writes files so that none is ever half there."""

import contextlib
from pathlib import Path


def utf8(text: str) -> bytes:
    """A name from the file system, or a notebook's JSON, may hold what UTF-8 cannot."""
    return text.encode(errors="replace")


def write_whole(path: Path, content: str | bytes) -> None:
    """Write a file so that a killed run or a full disk leaves the old one or the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    try:
        draft.write_bytes(utf8(content) if isinstance(content, str) else content)
        with contextlib.suppress(OSError):
            path.chmod(path.stat().st_mode | 0o200)  # Windows will not replace a read-only file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
