"""An instructor's working folder, for the tests of the commands."""

from dataclasses import replace

from course.grading.batch import grade_class
from course.grading.reading.rosters import read_roster
from tests.grading.classroom import as_bytes, master, rows_of

MARKS = master("kmeans").marks
FULL, CODE = sum(MARKS.values()), sum(MARKS.values()) - MARKS["interpretation"]


def own_master(folder, lab="kmeans"):
    """The master as if it were in `folder`, so that the course's own policy.yml is not read."""
    path = folder / "instructor" / f"{lab}.ipynb"
    path.parent.mkdir(exist_ok=True)
    path.touch()
    return replace(master(lab), path=path)


def set_policy(folder, text):
    own_master(folder).path.with_name("policy.yml").write_text(text, encoding="utf-8")


def hand_in(folder, **notebooks):
    folder.mkdir(exist_ok=True)
    for student, notebook in notebooks.items():
        (folder / f"{student}.ipynb").write_bytes(as_bytes(notebook))
    return folder


def grade(source, out, **options):
    remarks = grade_class(
        own_master(out.parent), source, out, **{"seed": "tests", **options}
    )
    return {row["student"]: row for row in rows_of(out / "grades.csv")}, "\n".join(remarks)


def summary(row):
    return (
        row["status"],
        float(row["total"]) if row["total"] else None,
        float(row["max_total"]),
    )


def give(out, *rows):
    (out / "overrides.csv").write_text("\n".join(["student,question,mark,comment", *rows]))


def with_roster(folder, text):
    (folder / "roster.csv").write_text(text)
    return {"roster": read_roster(folder / "roster.csv", "kmeans")}


def canvas_grades(out):
    rows = rows_of(out / "canvas-import.csv")[1:]
    return {row["ID"]: float(row["K-means lab (72)"]) for row in rows}
