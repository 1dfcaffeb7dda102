"""A lesson's deck, the index of the decks, and their handout, as HTML."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from urllib.parse import quote

from course.book import Book
from course.handouts.rendering import (
    MARKDOWN,
    credits_html,
    document,
    with_pictures,
)
from course.handouts.slide import Slide
from course.site.numbering import Place
from lib.widgets.questions import STYLE as QUIZ_STYLE


@dataclass(frozen=True)
class Deck:
    """One page's slides, and its place in the book."""

    book: Book
    page: Path
    place: Place
    name: str
    """Of its files, such as kmeans-two-steps."""
    slides: list[Slide]
    has_notes: bool

    @property
    def title(self) -> str:
        """As HTML."""
        return MARKDOWN.renderInline(self.slides[0].title)

    def sections(self, is_finished: bool = False) -> list[str]:
        """Each slide as it opens, with its notes, or else as it ends."""
        part, number, colour = self.place.part, self.place.number, self.place.colour
        lesson = f"{number} {self.title}"
        above = " · ".join(filter(None, [self.book.settings()["title"], part]))
        opening = f'<p class="part">{escape(above)}</p><p class="number">{number}</p>'
        sections = []
        for i, slide in enumerate(self.slides, 1):
            footer = f"<footer><span>{lesson}</span><span>{i} / {len(self.slides)}</span></footer>"
            html = slide.html(is_finished)
            html = opening + html + credits_html(self.book) if i == 1 else html + footer
            if self.has_notes and not is_finished:
                html += f'<aside class="notes">{MARKDOWN.render(slide.notes)}</aside>'
            # A deck stands alone, so links to other pages become plain text.
            html = re.sub(r'(?s)<a href="(?!https?:)[^"]*"[^>]*>(.*?)</a>', r"\1", html)
            html = with_pictures(html, self.page.parent)
            sections.append(
                f'<section class="{slide.kind}" style="{colour}">{html}</section>'
            )
        return sections


def deck_html(deck: Deck, has_python: bool) -> str:
    """The file that the projector and the speaker's window both open."""
    python = " data-has-python" * has_python
    slides = f'<div class="slides">{"".join(deck.sections())}</div>'
    return document(
        f"{deck.place.number} {deck.slides[0].title}".strip(),
        f'{QUIZ_STYLE}<main class="stage"{python}><div class="reveal">{slides}</div></main>',
        ["reveal/reveal.css", "slides.css", "speaker.css"],
        ["explore.js", "reveal/reveal.js", "fit.js", "slides.js", "speaker.js"],
    )


def handout_html(decks: Sequence[Deck]) -> str:
    """Each slide as it ends, over small pictures of the settings that its figure went through."""
    sheets = ""
    for deck in decks:
        rows = "".join(
            f'<div class="row"><div class="reveal"><div class="slides">{section}</div></div>'
            f'<div class="earlier">{_earlier(slide)}</div></div>'
            for slide, section in zip(deck.slides, deck.sections(True), strict=True)
        )
        sheets += f'<article id="{escape(deck.name)}">{rows}</article>'
    title = (
        decks[0].slides[0].title if len(decks) == 1 else decks[0].book.settings()["title"]
    )
    return document(
        title, QUIZ_STYLE + sheets, ["slides.css", "sheets.css"], ["fit.js", "sheets.js"]
    )


def _earlier(slide: Slide) -> str:
    if not (figure := slide.figure):
        return ""
    return "".join(
        f'<figure><img src="{escape(figure.frame(setting)[0])}" alt="">'
        f"<figcaption>{figure.described(setting)}</figcaption></figure>"
        for setting in dict.fromkeys(setting for _, setting in slide.settings[:-1])
    )


def index_html(decks: Sequence[Deck], has_handouts: bool) -> str:
    """Links to the decks, by part."""
    book, parts = decks[0].book, dict[tuple[str, str], str]()
    for deck in decks:
        name = quote(deck.name)
        handout = f'<a class="handout" href="{name}.pdf">Handout</a>' * has_handouts
        part = deck.place.part, deck.place.colour
        parts[part] = parts.get(part, "") + (
            f'<li><span class="number">{deck.place.number}</span><a href="{name}.html">{deck.title}</a>'
            f'<span class="length">{len(deck.slides)} slides</span>{handout}</li>'
        )
    lists = "".join(
        f'<section style="{colour}"><h2>{escape(part or "Introduction")}</h2><ul>{rows}</ul></section>'
        for (part, colour), rows in parts.items()
    )
    title = book.settings()["title"]
    keys = (
        "<kbd>Page Down</kbd> goes through a whole lecture, and <kbd>Page Up</kbd> goes back. "
        "<kbd>F</kbd> fills the screen, and <kbd>S</kbd> opens the speaker's window."
    )
    return document(
        f"{title}: lectures",
        f"<header><p>{escape(title)}</p><h1>Lectures</h1>{credits_html(book)}<p>{keys}</p></header>"
        f"<main>{lists}</main>",
        ["index.css"],
    )
