"""The instructor's commands. Each imports its own machinery, so that `--help` answers at once."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()

GRADED = Path("graded")

LabName = Annotated[
    str, typer.Argument(metavar="LAB", help="A lab's name, such as kmeans.")
]
Seed = Annotated[
    str | None,
    typer.Option(
        envvar="COURSE_SEED",
        help="The secret from which the graded inputs are drawn.",
        show_default="instructor/seed.txt, made on first use",
    ),
]
Site = Annotated[
    str,
    typer.Option(
        help="The address of the published book, for the links in hints.",
        show_default="COURSE_SITE, or html.baseurl in _config.yml",
    ),
]
Graded = Annotated[
    Path | None,
    typer.Option(help="The folder of this lab's results.", show_default="graded/LAB"),
]
Force = Annotated[
    bool,
    typer.Option("--force", help="Replace a notebook that was edited, and keep a copy."),
]


@app.command()
def release(
    lab: LabName,
    out: Annotated[Path, typer.Option(help="The folder to write to.")],
    seed: Seed = None,
    site: Site = "",
    force: Force = False,
    roster: Annotated[
        Path | None,
        typer.Option(
            help="Give each student in this Canvas or Moodle roster their own variant."
        ),
    ] = None,
    column: Annotated[
        str | None, typer.Option(help="The roster's column for this lab's grade.")
    ] = None,
    exam: Annotated[
        bool, typer.Option("--exam", help="Keep all the right results out of the notebook.")
    ] = False,
) -> None:
    """Write a lab's student notebook, its solution and its Gradescope package."""
    from course.grading.reading.rosters import read_roster
    from course.grading.releasing.masters import load_master
    from course.grading.releasing.release import release_lab

    people = read_roster(roster, lab, column) if roster else None
    _say(release_lab(load_master(lab), out, seed, _address(site), force, people, exam))


@app.command()
def grade(
    lab: LabName,
    submissions: Annotated[
        Path | None,
        typer.Argument(
            help="A notebook, a folder of them, or a Canvas or Moodle zip.",
            show_default="those already graded",
        ),
    ] = None,
    out: Graded = None,
    roster: Annotated[
        Path | None, typer.Option(help="Canvas's gradebook or Moodle's grading worksheet.")
    ] = None,
    column: Annotated[
        str | None, typer.Option(help="The roster's column for this lab's grade.")
    ] = None,
    forget: Annotated[
        list[str] | None,
        typer.Option(metavar="STUDENT", help="Drop a hand-in that an earlier run took in."),
    ] = None,
    seed: Seed = None,
    site: Site = "",
    time_limit: Annotated[
        float, typer.Option(min=0.5, max=3600, help="Processor seconds for one answer.")
    ] = 10,
    jobs: Annotated[
        int | None,
        typer.Option(min=1, help="Notebooks at a time.", show_default="one for each core"),
    ] = None,
    no_sandbox: Annotated[
        bool,
        typer.Option(
            "--no-sandbox",
            help="Run the notebooks with your own rights. Only for notebooks that you trust.",
        ),
    ] = False,
) -> None:
    """Grade a class. Run it again to resume, or to take in late work and your own marks."""
    from course.grading.batch import grade_class
    from course.grading.reading.rosters import read_roster
    from course.grading.releasing.masters import load_master
    from course.grading.running.sandbox import Limits

    _say(
        grade_class(
            load_master(lab),
            submissions,
            out or GRADED / lab,
            roster=read_roster(roster, lab, column) if roster else None,
            forget=forget or [],
            seed=seed,
            site=_address(site),
            limits=Limits(seconds=time_limit, sandboxed=not no_sandbox),
            jobs=jobs,
        )
    )


@app.command()
def mark(
    lab: LabName,
    out: Graded = None,
    share: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ASSISTANT",
            help="Write a page with this assistant's share of the unmarked answers. Repeatable.",
        ),
    ] = None,
    merge: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Take in an assistant's marks. Repeatable."),
    ] = None,
    name: Annotated[str, typer.Option(help="Who is marking.")] = "instructor",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
) -> None:
    """Mark the written answers in a browser, share them out, or change a known mistake's credit."""
    from course.grading.exporting.outputs import republish
    from course.grading.marking import markingserver
    from course.grading.marking.markingpage import share_out
    from course.grading.releasing.masters import load_master

    master, out = load_master(lab), out or GRADED / lab
    graded = republish(master, out)
    if merge:
        _say(markingserver.merge(graded, out, merge))
    elif not share:
        server = markingserver.MarkingServer(graded, out, name, port)
        markingserver.serve(server, _say, browser)
    graded = republish(master, out)
    _say(share_out(graded, out, share) if share else graded.remarks)


@app.command()
def gradebook(
    folders: Annotated[
        list[Path] | None,
        typer.Argument(
            help="Each lab's results, or a folder of those.", show_default=str(GRADED)
        ),
    ] = None,
    out: Annotated[Path, typer.Option(help="The folder to write to.")] = GRADED
    / "gradebook",
) -> None:
    """Combine all the labs by instructor/policy.yml, for Canvas or Moodle to import."""
    from course.grading.exporting.term import write_gradebook

    _say(write_gradebook(folders or [GRADED], out))


@app.command()
def similarity(
    lab: LabName,
    out: Graded = None,
    against: Annotated[
        list[Path] | None,
        typer.Option(
            help="Also compare with these: an earlier year's hand-ins or results, "
            "or a solution that is public. Repeatable."
        ),
    ] = None,
) -> None:
    """Show the pairs of hand-ins that have most in common, side by side."""
    from course.grading.marking.similarity import write_similarity
    from course.grading.releasing.masters import load_master

    _say(write_similarity(load_master(lab), out or GRADED / lab, against or []))


@app.command()
def sync_labs(
    labs: Annotated[
        list[str] | None,
        typer.Argument(help="Labs' names.", show_default="those that _toc.yml lists"),
    ] = None,
    force: Force = False,
) -> None:
    """Rewrite the book's student labs, chapters/LAB/lab.ipynb, from their masters."""
    from course.grading.releasing.masters import load_master
    from course.grading.releasing.release import labs_in_book, sync_book

    for lab in labs or labs_in_book():
        _say(sync_book(load_master(lab), force))


def _address(given: str) -> str:
    from course.book import find_book

    return find_book().site_address(given)


def _say(lines: list[str]) -> None:
    """Students choose their file names, so control characters must not reach the terminal."""
    for line in lines:
        typer.echo("".join(c if c.isprintable() else "?" for c in line))
