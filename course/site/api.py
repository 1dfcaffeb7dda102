"""Link `lib`'s names in prose and listings to the API page, and its entries back to the pages."""

import re
from collections import defaultdict
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

from course.site.prose import in_prose, section_of
from course.standalone import LIBRARY

API = "chapters/reference/api"
MOST_USES = 3
ANCHOR = re.compile(r'<span id="(lib\.\w+\.\w+)">')  # as lib.widgets.reference writes it
NAME = re.compile(r"(?:lib\.)?(?:(?P<package>\w+)\.)?(?P<name>\w+)(?P<call>\(.*\))?")
IMPORT = re.compile(r"(?m)^from (lib[\w.]*) import (\([^)]*\)|.*)")
WORDS = re.compile(r"(\w+)(?:\.(\w+))?")
# As lib.widgets.listing writes them, and then as Pygments does.
LISTED = re.compile(r"(?m)^# lib/(?P<package>\w+)/|^(?:def|class) (?P<name>\w+)")
HIGHLIGHTED = re.compile(
    r'<span class="c1"># lib/(?P<package>\w+)/|</pre>'
    r'|(?<=\n)(?P<keyword><span class="k">\w+</span>(?:<span class="w"> </span>| ))'
    r'(?P<defined><span class="n[fc]">(?P<name>\w+)</span>)'
)


class Names:
    """Gathers the API's entries, and the names that each page's code takes from `lib`."""

    def __init__(self) -> None:
        self.entries: set[str] = set()
        self.uses: dict[str, dict[str, str]] = defaultdict(dict)
        """By page and by full name, the section that lists it, or else the first that calls it."""

    def gather(self, app: Sphinx, doctree: nodes.document) -> None:
        """Only a page that has run has code, so a preview has fewer links."""
        page = app.env.docname
        if page == API:
            for raw in doctree.findall(nodes.raw):
                self.entries.update(ANCHOR.findall(raw.astext()))
            return
        uses, meanings = self.uses[page], dict[str, str]()
        for block in doctree.findall(nodes.literal_block):
            code, section, package = block.astext(), section_of(block), ""
            for line in LISTED.finditer(code):
                package = line["package"] or package
                uses[f"lib.{package}.{line['name']}"] = section
            for source, names in IMPORT.findall(code):
                for name, alias in re.findall(r"(\w+)(?: as (\w+))?", names):
                    meanings[alias or name] = f"{source}.{name}"
            for first, second in WORDS.findall(IMPORT.sub("", code)):
                meaning = meanings.get(first, "")
                for entry in (meaning, f"{meaning}.{second}"):
                    uses.setdefault(entry, section)
            for table in re.findall(r'datasets\.\w+\("(\w+)"', code):
                uses.setdefault(f"lib.datasets.{table}", section)

    def link_prose(self, app: Sphinx, doctree: nodes.document, page: str) -> None:
        """The first mention of each name on a page."""
        if page == API:
            self._link_back(app, doctree)
        blocks = (block.astext() for block in doctree.findall(nodes.literal_block))
        code = "\n".join(block for block in blocks if not block.startswith("# lib/"))
        api, linked = app.builder.get_relative_uri(page, API), set[str]()
        for literal in in_prose(doctree, nodes.literal):
            if page == API and literal.astext() == LIBRARY:
                _wrap(literal, "../" * page.count("/") + LIBRARY)
            elif (
                entry := self._entry(literal.astext(), page, code)
            ) and entry not in linked:
                linked.add(entry)
                _wrap(literal, f"{api}#{entry}")

    def _entry(self, text: str, page: str, code: str) -> str | None:
        """A bare word may be a variable, an argument or the reader's own function instead."""
        if not (written := NAME.fullmatch(text)):
            return None
        name = written["name"]
        if written["package"]:
            entry = f"lib.{written['package']}.{name}"
            return entry if entry in self.entries else None
        named = [entry for entry in self.entries if entry.endswith(f".{name}")]
        used = [entry for entry in named if entry in self.uses[page]]
        if re.search(rf"(?m)^def {name}\b|^from sklearn.*\b{name}\b|\b{name} ?=", code):
            return None
        candidates = used or (named if "_" in name or written["call"] else [])
        return candidates[0] if len(candidates) == 1 else None

    def _link_back(self, app: Sphinx, doctree: nodes.document) -> None:
        """Under each call, the first pages that use it."""
        pages = [page for page in app.env.collect_relations() if page != "index"]
        for raw in list(doctree.findall(nodes.raw)):
            for entry in ANCHOR.findall(raw.astext()):
                users = [page for page in pages if entry in self.uses[page]][:MOST_USES]
                line = nodes.paragraph("", "Used in ", classes=["used-in"])
                for page in users:
                    address = app.builder.get_relative_uri(API, page)
                    title, section = app.env.titles[page].astext(), self.uses[page][entry]
                    line += nodes.reference(
                        "", title, refuri=f"{address}#{section}", internal=True
                    )
                    line += nodes.Text("" if page == users[-1] else " · ")
                if users:
                    anchor = raw.parent
                    anchor.parent.insert(anchor.parent.index(anchor) + 2, line)

    def link_listings(
        self, app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any
    ) -> None:
        """Code is highlighted only as the page is written."""
        package = ""

        def linked(part: re.Match[str]) -> str:
            nonlocal package
            entry = f"lib.{package}.{part['name']}"
            if not part["name"]:
                package = part["package"] or ""
            if entry not in self.entries:
                return part[0]
            address = f"{context['pathto'](API)}#{entry}"
            return f'{part["keyword"]}<a class="api" href="{address}">{part["defined"]}</a>'

        if "body" in context:
            context["body"] = HIGHLIGHTED.sub(linked, context["body"])


def _wrap(literal: nodes.literal, address: str) -> None:
    link = nodes.reference("", "", refuri=address, internal=True, classes=["api"])
    literal.parent.replace(literal, link)
    link += literal


def setup(app: Sphinx) -> None:
    """Register with Sphinx."""
    names = Names()
    app.connect("doctree-read", names.gather)
    app.connect("doctree-resolved", names.link_prose)
    app.connect("html-page-context", names.link_listings)
