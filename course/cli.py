"""The `course` command. Each command imports its own machinery, so that `--help` answers at once."""

import io
import sys
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.text import Text

from course.errors import CourseError
from course.grading import commands as grading

app = typer.Typer(
    help="Build, teach and maintain the course.", no_args_is_help=True, add_completion=False
)
app.add_typer(grading.app)

Only = Annotated[
    list[Path] | None,
    typer.Option(
        help="Preview: run only this page or folder, and show only the prose of the rest. Repeatable."
    ),
]
Names = Annotated[
    list[str] | None,
    typer.Argument(
        help="Parts or lessons, by path, name, title or number.",
        metavar="[PART_OR_LESSON]...",
        show_default="all",
    ),
]
Solutions = Annotated[
    bool,
    typer.Option(help="Keep the solutions, the quizzes' answers and the speaker's notes."),
]


@app.command()
def build(
    out: Annotated[
        Path | None,
        typer.Option(help="Where index.html lands.", show_default="_build/html"),
    ] = None,
    only: Only = None,
    toc: Annotated[
        Path | None, typer.Option(help="Other contents to build.", show_default="_toc.yml")
    ] = None,
) -> None:
    """Build the static site. Only pages whose code or library changed run again."""
    from course.book import Book, find_book
    from course.site.building import build_site

    site = build_site(Book(find_book().root, toc and toc.resolve()), out, only or [])
    typer.echo(f"\nThe site is ready. Open {(site / 'index.html').as_uri()}")
    typer.echo("To run its cells and labs, serve it: make serve, or course serve.")


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    only: Only = None,
) -> None:
    """Serve the site to this machine alone, and rebuild it whenever a source changes."""
    from course.book import find_book
    from course.site.serving import serve_site

    serve_site(find_book(), port, only or [])


@app.command()
def refresh(
    notebooks: Annotated[
        list[Path] | None, typer.Argument(help="Notebooks or folders.", show_default="all")
    ] = None,
) -> None:
    """Rerun notebooks and store their outputs as the ones that the tests expect."""
    from course import refreshing
    from course.book import PACKAGED, find_book, notebooks_in

    book = find_book()
    if not notebooks and book.root == PACKAGED.resolve():
        raise CourseError("No course here. Make a copy to edit with: course init FOLDER")
    refreshing.refresh(book, notebooks_in(notebooks) if notebooks else book.pages())


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")],
    repository: Annotated[
        str | None,
        typer.Option(help="Where the copy will be published, for the launch buttons."),
    ] = None,
    branch: Annotated[str, typer.Option(help="The branch that it will be on.")] = "main",
) -> None:
    """Write the students' copy of the course, without the lab masters."""
    from course.book import find_book
    from course.copying import write_copy

    write_copy(find_book(), folder, repository, branch)
    typer.echo(f"The course is in {folder}. Run `make lab` or `make book` there.")


@app.command()
def pdf(
    names: Names = None,
    out: Annotated[
        Path | None,
        typer.Option(help="The file to write.", show_default="_build/course.pdf"),
    ] = None,
    solutions: Solutions = True,
    handout: Annotated[
        bool, typer.Option("--handout", help="Print the slides instead, two on a sheet.")
    ] = False,
) -> None:
    """Print the book, or some of its parts and lessons. Needs Chromium."""
    from course.book import find_book
    from course.handouts.pdf import write_pdf

    written = write_pdf(find_book(), out, names or [], solutions, handout)
    typer.echo(f"The PDF is ready: {written}")


@app.command()
def slides(
    names: Names = None,
    out: Annotated[
        Path | None, typer.Option(help="The folder to write.", show_default="_build/slides")
    ] = None,
    solutions: Solutions = True,
    handout: Annotated[
        bool, typer.Option("--handout", help="Add a PDF of each deck. Needs Chromium.")
    ] = False,
) -> None:
    """Make a lecture deck for each lesson, and an index of them."""
    from course.book import find_book
    from course.handouts.slides import write_decks

    index, *decks = write_decks(find_book(), out, names or [], solutions, handout)
    typer.echo(f"The slides are ready. Open {(index if decks[1:] else decks[0]).as_uri()}")


def main() -> None:
    """Run the command, reporting what the user can fix without a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows, a pipe is not UTF-8
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except (CourseError, OSError) as error:
        Console(stderr=True).print(
            Text.assemble(("Error: ", "bold red"), str(error)), soft_wrap=True
        )
        raise SystemExit(1) from None
