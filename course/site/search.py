"""Index the book by section, for features/search.js. Sphinx's own index knows only whole pages."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

from course.site.data import write_data
from course.site.terms import GLOSSARY, Glossary

FORMULA = "…"  # stands for one in an excerpt, unless it is plain enough to read as text
UNUSED = ("searchindex.js", "_static/searchtools.js", "_static/language_data.js")


class Sections:
    """Gathers each section's own text while Sphinx reads the pages."""

    def __init__(self) -> None:
        self.found: dict[str, list[dict[str, Any]]] = {}

    def gather(self, app: Sphinx, doctree: nodes.document) -> None:
        """A page's first section carries its title."""
        sections = list(doctree.findall(nodes.section))
        self.found[app.env.docname] = [
            {
                "page": app.env.docname,
                "id": section["ids"][0],
                "lesson": _words(sections[0][0]),
                "title": _words(section[0]),
                "terms": [_words(bold) for bold in _own(section, nodes.strong)],
                "prose": " ".join(map(_words, _own(section, nodes.paragraph))),
                "code": " ".join(map(_words, _own(section, nodes.literal_block))),
            }
            for section in sections
        ]

    def publish(self, app: Sphinx, error: Exception | None) -> None:
        """The theme links Sphinx's search from every page, so its files are emptied."""
        if error is None:
            pages = app.env.collect_relations()
            sections = [one for page in pages for one in self.found[page]]
            entries = Glossary(Path(app.srcdir)).entries if GLOSSARY in pages else []
            for section in sections:
                section["teaches"] = [
                    term
                    for entry in entries
                    if (entry.page, entry.section) == (section["page"], section["id"])
                    for term in entry.terms
                ]
            write_data(app, "sections", sections)
            for name in UNUSED:
                Path(app.outdir, name).write_text("")


def _own(parent: nodes.Element, kind: type[nodes.Element]) -> Iterator[nodes.Element]:
    """The nodes of one kind, without those of subsections and of the folded code of figures."""
    for child in parent.children:
        if isinstance(child, kind):
            yield child
        elif isinstance(child, nodes.Element) and not (
            isinstance(child, nodes.section) or "tag_hide-input" in child["classes"]
        ):
            yield from _own(child, kind)


def _words(node: nodes.Node) -> str:
    def text(part: nodes.Text) -> str:
        if isinstance(part.parent, nodes.math) and set(part) & set("\\{^_"):
            return FORMULA
        return "" if isinstance(part.parent, nodes.raw) else str(part)

    return " ".join("".join(map(text, node.findall(nodes.Text))).split())


def setup(app: Sphinx) -> None:
    """Register with Sphinx."""
    sections = Sections()
    app.connect("doctree-read", sections.gather)
    app.connect("build-finished", sections.publish)
