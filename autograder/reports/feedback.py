"""A student's feedback. It is made from their result alone, which holds nothing hidden."""

import codecs
import html
import json
import re
from dataclasses import dataclass
from functools import partial

import nh3

from autograder.course.settings import Settings
from autograder.files import utf8
from autograder.grading.grades import StudentGrade
from autograder.reports import templates
from autograder.reports.markdown import as_one_block, rendered
from autograder.sources import Section, sections


@dataclass
class Feedback:
    """It comes in three forms, because Canvas hands it back under the submitted file's name."""

    assignment: str
    student_grade: StudentGrade
    settings: Settings
    lms_grade: str = ""  # such as "14.58 of 20", if the sheet has their grade

    def reading(self, question: str) -> Section | None:
        return sections().get(self.student_grade.result.reading.get(question, ""))

    def filled(self, template: str, typeset: bool) -> str:
        return templates.get_template(template).render(
            **vars(self),
            course=self.settings.title,
            reading=self.reading,
            markdown=partial(rendered, typeset=typeset),
        )

    def page(self) -> bytes:
        return utf8(self.filled("feedback.html", typeset=True))

    def text(self) -> bytes:
        body = self.filled("feedback_body.html", typeset=False).replace("</td><td", "</td>  <td")
        words = html.unescape(nh3.clean(re.sub("<(h2|h3|p|pre)>", "\n", body), tags=set()))
        return codecs.BOM_UTF8 + utf8(words)

    def notebook(self) -> bytes:
        body = as_one_block(self.filled("feedback_body.html", typeset=False))
        cell = {"cell_type": "markdown", "id": "feedback", "metadata": {}, "source": body}
        notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": [cell]}
        return json.dumps(notebook).encode()
