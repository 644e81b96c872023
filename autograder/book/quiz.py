"""The {quiz} directive: a question with options, which _static/site/quiz.js marks."""

from string import ascii_uppercase

from docutils import nodes
from sphinx.util.docutils import SphinxDirective

VERDICTS = {"Right.": "right", "No.": "wrong"}


def html(markup: str) -> nodes.raw:
    return nodes.raw("", markup, format="html")


class Quiz(SphinxDirective):
    """A question, then a bullet list. Each item is an option, a blank line and its explanation."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        quiz = nodes.container(classes=["quiz"])
        self.state.nested_parse(self.content, self.content_offset, quiz)
        options = quiz.pop()
        if not isinstance(options, nodes.bullet_list):
            raise self.error("A quiz must end with a bullet list of options.")
        verdicts, number = list[str](), self.env.new_serialno("quiz")
        for option, *explanation in (item.children for item in options.children):
            verdict = VERDICTS.get(explanation[0].astext().split()[0]) if explanation else None
            if verdict is None:
                raise self.error('Explain each option in a paragraph that opens "Right." or "No."')
            letter = ascii_uppercase[len(verdicts)]
            verdicts.append(verdict)
            radio = f'<input type="radio" name="quiz-{number}"><b>{letter}</b>'
            quiz += [html(f'<div class="option {verdict}"><label>{radio}<span>'), *option.children]
            quiz += [html('</span></label><div class="why">'), *explanation, html("</div></div>")]
        if "right" not in verdicts:
            raise self.error("A quiz needs a right option.")
        return [quiz]
