"""The pages that a name on the command line stands for."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from course.book import Book, read_notebook, title_of
from course.errors import CourseError


def chosen_pages(book: Book, names: Sequence[str]) -> list[Path]:
    """The pages of these parts and lessons, in the book's order. No name at all means every page."""
    book.require_pages()
    if not names:
        return book.pages()
    known = _meanings(book)
    chosen = {page for name in names for page in _pages_named(book, name, known)}
    return [page for page in book.pages() if page in chosen]


def _meanings(book: Book) -> dict[str, set[frozenset[Path]]]:
    """Each title, each number and the end of each path, with what it may mean."""
    groups = list(book.parts().items())
    listed, numbers = book.pages(), book.numbers()
    for page in listed:
        beside = [one for one in listed if one.is_relative_to(page.parent)]
        if number := numbers.get(page):
            part = number.split(".")[0]
            in_part = [one for one in numbers if numbers[one].split(".")[0] == part]
            groups += [(number, [page]), (part, in_part)]
        path = book.name(page).removesuffix(".ipynb").split("/")
        groups.append((title_of(read_notebook(page)), [page]))
        for start in range(len(path)):
            groups += [("/".join(path[start:]), [page]), ("/".join(path[start:-1]), beside)]
    meanings: dict[str, set[frozenset[Path]]] = {}
    for name, pages in groups:
        if name and pages:
            meanings.setdefault(name.casefold(), set()).add(frozenset(pages))
    return meanings


def _pages_named(
    book: Book, name: str, known: dict[str, set[frozenset[Path]]]
) -> frozenset[Path]:
    path = Path(name).resolve()
    if name and (inside := [page for page in book.pages() if page.is_relative_to(path)]):
        return frozenset(inside)
    key = Path(name.strip()).as_posix().casefold().removesuffix(".ipynb")
    if key not in known:
        close = get_close_matches(key, known, 1)
        advice = f'Did you mean "{close[0]}"?' if close else "Give its path or its title."
        raise CourseError(f'_toc.yml has no part or lesson "{name}". {advice}')
    widest = max(known[key], key=len)  # a part may have the title of one of its lessons
    if not all(pages <= widest for pages in known[key]):
        paths = " or ".join(sorted(book.name(min(pages)) for pages in known[key]))
        raise CourseError(f'"{name}" could be {paths}. Give the path.')
    return widest


def default_name(kind: str, names: Sequence[str], with_solutions: bool) -> str:
    """Such as slides-ridge. Each kind of copy has a name of its own, so that none replaces another."""
    words = re.findall(r"\w+", " ".join(names).casefold())
    chosen = "-".join(word for word in words if word not in ("chapters", "ipynb"))[-60:]
    return "-".join(filter(None, [kind, chosen, "" if with_solutions else "no-solutions"]))
