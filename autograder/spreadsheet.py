"""Writes tables for spreadsheets."""

import codecs
import csv
import io
from collections.abc import Iterable
from typing import Any

from autograder.files import utf8


def as_text(cell: Any) -> Any:
    """Put an apostrophe before what a spreadsheet would run as a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell


def as_csv(rows: Iterable[Iterable[Any]], for_excel: bool = True) -> bytes:
    """Without a byte-order mark, Excel garbles accents."""
    text = io.StringIO()
    csv.writer(text).writerows(map(as_text, row) for row in rows)
    return codecs.BOM_UTF8 * for_excel + utf8(text.getvalue())
