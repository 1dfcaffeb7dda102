"""Link each work that a page cites by its authors to its entry in the references."""

import re

from docutils import nodes
from docutils.nodes import make_id
from sphinx.application import Sphinx

from course.site.prose import in_prose, link_matches

REFERENCES = "chapters/reference/references"
WORK = re.compile(r"(?P<authors>[^()]+) \((?P<year>\d{4})\)\.")


class Works:
    """Gathers the references while Sphinx reads them."""

    def __init__(self) -> None:
        self.patterns: dict[str, str] = {}
        """For each entry's id, the ways to cite it."""

    def gather(self, app: Sphinx, doctree: nodes.document) -> None:
        """An entry is a list item that starts with its authors and its year."""
        if app.env.docname != REFERENCES:
            return
        for item in doctree.findall(nodes.list_item):
            if work := WORK.match(item.astext()):
                anchor = make_id(work[0])
                item["ids"].append(anchor)
                self.patterns[anchor] = citation_pattern(work["authors"], work["year"])

    def link(self, app: Sphinx, doctree: nodes.document, page: str) -> None:
        """Every citation is linked, since a page has few."""
        if page == REFERENCES or not self.patterns:
            return
        anchors = list(self.patterns)
        pattern = re.compile("|".join(rf"\b({one})" for one in self.patterns.values()))
        references = app.builder.get_relative_uri(page, REFERENCES)

        def attributes(match: re.Match[str]) -> dict[str, str]:
            anchor = anchors[(match.lastindex or 0) - 1]
            return {"class": "cited", "href": f"{references}#{anchor}"}

        for text in in_prose(doctree, nodes.Text):
            link_matches(text, pattern, attributes)


def citation_pattern(authors: str, year: str) -> str:
    """Matches "Box (1954)", "Efron and others, 2004", or two or more authors with or without the year."""
    first, *others = re.split(", | and ", authors)
    dated = rf"(?: \({year}\)|, {year})"
    if not others:
        return re.escape(first) + dated
    return rf"{re.escape(authors)}\b(?:{dated}|(?!,? \(?\d))|{re.escape(first)} and others{dated}"


def setup(app: Sphinx) -> None:
    """Register with Sphinx."""
    works = Works()
    app.connect("doctree-read", works.gather)
    app.connect("doctree-resolved", works.link)
