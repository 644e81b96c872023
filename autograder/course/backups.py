"""Where a course keeps what a command has replaced."""

from datetime import datetime
from pathlib import Path


def new_backup(course: Path) -> Path:
    """Return a folder for one command's backups. It is made when something is put in it."""
    return course / "backups" / f"{datetime.now():%Y-%m-%d-%H%M%S.%f}"
