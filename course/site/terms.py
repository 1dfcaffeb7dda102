"""Mark the first use of each glossary term on a page, for features/terms.js to define in place."""

import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from docutils import nodes
from docutils.nodes import make_id
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from course.book import prose_of, read_notebook
from course.links import LINK, headings_of, link_of
from course.site.prose import ancestors, in_prose, link_matches, section_of

GLOSSARY = "chapters/reference/glossary"
WITHOUT_TERMS = ("index", GLOSSARY, "chapters/reference/references")
ENTRY = re.compile(
    r'^\*\*(?P<link>.+?)\*\*(?: · <span lang="(?P<language>[\w-]+)">(?P<translation>.*?)</span>)?'
    r": (?P<definition>.+)",
    re.MULTILINE,
)
ABBREVIATIONS = re.compile(r" \((.*?)\)")
PLURALS = {"y": "ies", "ex": "ices", "ix": "ices"}


@dataclass(frozen=True)
class Entry:
    """One paragraph of the glossary."""

    name: str
    definition: str
    translation: str
    language: str
    page: str
    """The one that teaches it."""
    section: str

    @property
    def anchor(self) -> str:
        return "term-" + make_id(self.name.replace("+", " plus"))

    @property
    def terms(self) -> list[str]:
        """Those of "cut; minimum cut", "cost, objective" or "mean squared error (MSE)"."""
        short = ABBREVIATIONS.findall(self.name)
        return re.split("[;,] ", ", ".join([ABBREVIATIONS.sub("", self.name), *short]))


class Glossary:
    """The entries, and where a word that has other senses too is taken as the term."""

    def __init__(self, root: Path) -> None:
        root = root.resolve()
        page = root / f"{GLOSSARY}.ipynb"
        notebook = read_notebook(page)
        self.only_in: dict[str, list[str]] = notebook.metadata.get("only_in", {})
        self.entries = [
            _entry(one, page, root) for one in ENTRY.finditer(prose_of(notebook))
        ]
        self.forms = {
            form: (term, entry)
            for entry in self.entries
            for term in entry.terms
            for form in _forms(term)
        }
        longest_first = sorted(self.forms, key=len, reverse=True)
        choices = "|".join(map(re.escape, longest_first)) or "(?!)"
        self.pattern = re.compile(rf"(?<![\w–-])(?:{choices})(?![\w+–-])")

    def entry_for(self, words: str, page: str) -> Entry | None:
        """What a match of `pattern` means on a page."""
        term, entry = self.forms[words]
        places = self.only_in.get(term, [""])
        is_term = any(page.startswith(f"chapters/{place}") for place in places)
        return entry if is_term else None


def _entry(match: re.Match[str], glossary: Path, root: Path) -> Entry:
    name, page, section = match["link"], "", ""
    if written := LINK.fullmatch(name):
        link = link_of(written, glossary)
        name, page = link.text, link.page.relative_to(root).with_suffix("").as_posix()
        heading = link.heading or next(iter(headings_of(link.page)), None)
        section = make_id(heading.title) if heading else ""
    translation, language = match["translation"] or "", match["language"] or ""
    definition = LINK.sub(r"\g<text>", match["definition"])
    return Entry(name, definition, translation, language, page, section)


def _forms(term: str) -> set[str]:
    """In the singular and the plural, and at the start of a sentence."""
    term = term.replace("'", "’")
    forms = {term, f"{term}s", f"{term}es"}
    forms |= {term.removesuffix(a) + b for a, b in PLURALS.items() if term.endswith(a)}
    is_word = term[:2].isalpha()  # the k of k-means stays as it is
    return forms | {form[0].upper() + form[1:] for form in forms if is_word}


def mark_terms(glossary: Glossary, app: Sphinx, doctree: nodes.document, page: str) -> None:
    """A term is left alone in the aims, in bold, and in the section that teaches it."""
    if page == GLOSSARY:
        _add_anchors(glossary, doctree)
    if page in WITHOUT_TERMS:
        return
    address, marked = partial(app.builder.get_relative_uri, page), set[Entry]()

    def attributes(section: str, match: re.Match[str]) -> dict[str, str] | None:
        entry = glossary.entry_for(match[0], page)
        if not entry or entry in marked or (entry.page, entry.section) == (page, section):
            return None
        marked.add(entry)
        lesson = {}
        if entry.page in app.env.titles:
            lesson["data-lesson"] = app.env.titles[entry.page].astext()
            lesson["data-section"] = f"{address(entry.page)}#{entry.section}"
        return {
            "class": "term",
            "href": f"{address(GLOSSARY)}#{entry.anchor}",
            "tabindex": "-1",
            "data-name": entry.name,
            "data-definition": entry.definition,
            "data-translation": entry.translation,
            "data-language": entry.language,
            **lesson,
        }

    for text in in_prose(doctree, nodes.Text):
        if not any(
            isinstance(one, nodes.strong | nodes.block_quote) for one in ancestors(text)
        ):
            link_matches(text, glossary.pattern, partial(attributes, section_of(text)))


def _add_anchors(glossary: Glossary, doctree: nodes.document) -> None:
    anchors = {entry.name.replace("'", "’"): entry.anchor for entry in glossary.entries}
    for bold in doctree.findall(nodes.strong):
        if anchor := anchors.pop(bold.astext(), None):
            bold.parent["ids"].append(anchor)


def setup(app: Sphinx) -> None:
    """Register with Sphinx. A course may have no glossary."""

    def read_glossary(app: Sphinx, env: BuildEnvironment) -> None:
        if GLOSSARY in env.found_docs:
            glossary = Glossary(Path(app.srcdir))
            app.connect("doctree-resolved", partial(mark_terms, glossary), priority=600)

    app.connect("env-updated", read_glossary)
