"""What goes on the slides of a Markdown cell that is tagged `slide`."""

import re

from markdown_it.tree import SyntaxTreeNode

from course.handouts.rendering import MARKDOWN

LINES_A_SLIDE, CHARACTERS_A_LINE = 15, 78


def sections(markdown: str) -> list[tuple[str, list[tuple[str, str]]]]:
    """Under each heading, the kind and source of each block. Folded blocks are left out."""
    unfolded = re.sub(r"(?s)<details>.*?</details>", "", markdown)
    lines = unfolded.splitlines()
    sections: list[tuple[str, list[tuple[str, str]]]] = [("", [])]
    for node in SyntaxTreeNode(MARKDOWN.parse(unfolded)).children:
        text = "\n".join(lines[slice(*node.map or (0, 0))]).strip()
        if node.type == "heading":
            sections.append((text.lstrip("# "), []))
        elif not text.startswith("**Predict"):  # that goes with its figure
            sections[-1][1].append((node.type, text))
    return sections


def screens_of(blocks: list[tuple[str, str]]) -> list[str]:
    """Formulas, lists and tables with the sentences that they belong to, a screenful at a time.

    A section of plain paragraphs is shown whole.
    """
    groups: list[list[str]] = []
    is_plain = all(kind == "paragraph" for kind, _ in blocks)
    for i, (kind, text) in enumerate(blocks):
        if kind == "paragraph" and not is_plain:
            continues_a_formula = (
                i > 0 and blocks[i - 1][0] == "math_block" and re.match(r"[a-z](?!-)", text)
            )
            if continues_a_formula:
                groups[-1].append(text)
            elif i + 1 < len(blocks) and blocks[i + 1][0] != "paragraph":
                groups.append([text])
        elif is_plain or i == 0 or blocks[i - 1][0] != "paragraph":
            groups.append([text])
        else:
            groups[-1].append(text)
    screens: list[list[str]] = []
    for group in groups:
        if screens and sum(map(_height, screens[-1] + group)) <= LINES_A_SLIDE:
            screens[-1] += group
        else:
            screens.append(group)
    return ["\n\n".join(screen) for screen in screens]


def _height(block: str) -> float:
    """Roughly how many lines a block takes. The browser shrinks a slide that still does not fit."""
    if block.startswith("$$"):
        return 1 + 2 * (1 + block.count("\\\\"))
    return 0.5 + sum(1 + len(line) // CHARACTERS_A_LINE for line in block.splitlines())
