"""Find each **Predict** paragraph and what answers it, for features/predictions.js to hold back."""

from collections.abc import Sequence

from docutils import nodes
from sphinx.application import Sphinx

from course.site.data import key_of

PRINTED = {"stream", "text_plain"}
CONTINUATIONS = (nodes.math_block, nodes.bullet_list, nodes.enumerated_list, nodes.table)


def mark_predictions(app: Sphinx, doctree: nodes.document) -> None:
    """Put an empty `.prediction` after each question, and give its answer a class."""
    keys: list[str] = []
    for question in list(doctree.findall(_asks_for_prediction)):
        siblings = question.parent.children
        position = question.parent.index(question) + 1
        if answer := _answer_among(siblings[position:]):
            keys.append(key := key_of(question.astext(), keys))
            for part in answer:
                part["classes"].append(f"answer-{key}")
            place = f'<div class="prediction" data-key="{key}"></div>'
            question.parent.insert(position, nodes.raw("", place, format="html"))


def _asks_for_prediction(node: nodes.Node) -> bool:
    return isinstance(node, nodes.paragraph) and any(
        bold.astext().rstrip(":") == "Predict" for bold in node.findall(nodes.strong)
    )


def _answer_among(following: Sequence[nodes.Node]) -> list[nodes.Element]:
    """What the next cells print, and the paragraph after them with its formulas and lists."""
    answer: list[nodes.Element] = []
    has_paragraph = False
    for node in following:
        if has_paragraph:
            if not isinstance(node, CONTINUATIONS):
                break
            answer.append(node)
        elif isinstance(node, nodes.container):
            blocks = node.findall(nodes.literal_block)
            answer += [block for block in blocks if PRINTED.intersection(block["classes"])]
        elif isinstance(node, nodes.section) or _asks_for_prediction(node):
            break
        elif isinstance(node, nodes.paragraph):
            answer.append(node)
            has_paragraph = True
    return answer
