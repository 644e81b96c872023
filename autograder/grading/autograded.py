"""Writes the autograded notebook that formgrader shows."""

import json
import re
from typing import Any

from autograder.authoring.page import cell_testing
from autograder.checker.report import Report
from autograder.grading.answer_key import AnswerKey, grade_id
from autograder.grading.rebuild import Rebuilt
from autograder.grading.result import Result


def inert(markdown: str) -> str:
    """Break up tags and links with a space. Formgrader would otherwise run a student's HTML."""
    return re.sub(r"<(?=[A-Za-z/!?])|\](?=[(:])", r"\g<0> ", markdown)


def new_cell(is_code: bool, source: str, cell_id: str) -> dict[str, Any]:
    cell: dict[str, Any] = {"id": cell_id, "metadata": {}}
    cell.update(cell_type="markdown", source=inert(source))
    if is_code:
        cell.update(cell_type="code", source=source, execution_count=None, outputs=[])
    return cell


def outputs(report: Report) -> list[dict[str, Any]]:
    """Return what the test cell would have shown, which nbgrader reads as the same points."""
    if report.held:
        lines = str(report).split("\n")
        return [{"output_type": "error", "ename": "Held", "evalue": "", "traceback": lines}]
    shown = {"data": {"text/plain": f"{report.points:g}"}, "metadata": {}, "execution_count": None}
    return [
        {"output_type": "stream", "name": "stdout", "text": f"{report}\n"},
        {"output_type": "execute_result", **shown},
    ]


def autograded_notebook(answer_key: AnswerKey, rebuilt: Rebuilt, result: Result) -> str:
    tests = {cell_testing(report.name): outputs(report) for report in result.reports}
    cells = []
    # A written answer that has strayed from its box, or lost its metadata, is shown in the box.
    strayed = {
        name: result.answers[name] for name in rebuilt.written if name not in rebuilt.answers
    }
    answers = rebuilt.answers | {name: text for name, text in strayed.items() if text}
    if notes := "\n".join(f"- {note}" for note in result.repairs + result.notes):
        cells.append(new_cell(False, f"**Notes from the grader**\n\n{notes}", "grader_notes"))
    for at, trusted in enumerate(answer_key.notebook.cells):
        cell, name = dict(trusted), grade_id(trusted)
        if name in answers:
            answer = answers[name]
            cell["source"] = answer if trusted.cell_type == "code" else inert(answer)
        if name in tests:
            cell["outputs"] = tests[name]
        cells.append(cell)
        for number, own in enumerate(rebuilt.own[at]):
            if own.is_code or not any(own.source.strip() in text for text in strayed.values()):
                cells.append(new_cell(own.is_code, own.source, f"own_{at}_{number}"))
    return json.dumps({**answer_key.notebook, "cells": cells})
