"""The course outside its checkout: the students' copy, and the wheel."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from course.book import Book, code_cells, read_notebook
from tests.grading.classroom import rows_of
from tests.support import ROOT, find_uv, run


def test_the_students_copy_has_no_masters_and_launches_from_its_own_repository(tmp_path):
    copy = tmp_path / "copy"
    options = ["--repository", "git@github.com:school/course.git", "--branch", "a/spring"]
    assert run("course", "init", copy, *options).returncode == 0
    assert not {"instructor", "tests"} & {path.name for path in copy.iterdir()}
    for page in Book(copy).pages():
        assert (
            "git+https://github.com/school/course@a/spring"
            in read_notebook(page).cells[1].source
        )

    hub = "https://hub.example.edu"
    result = run("course", "build", "--only=index.ipynb", cwd=copy, COURSE_JUPYTERHUB=hub)
    assert result.returncode == 0, result.stdout
    html = (copy / "_build/preview/index.html").read_text(encoding="utf-8")
    assert (
        "https://mybinder.org/v2/gh/school/course/a%2Fspring?urlpath=lab/tree/index.ipynb"
        in html
    )
    assert (
        "https://colab.research.google.com/github/school/course/blob/a%2Fspring/index.ipynb"
        in html
    )
    assert (
        f"{hub}/hub/user-redirect/git-pull?repo=https%3A//github.com/school/course" in html
    )
    assert "google.colab" not in html
    assert run("pytest", "index.ipynb", cwd=copy).returncode == 0

    again = run("course", "init", copy)
    assert again.returncode == 1 and "not empty" in again.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run(
        [find_uv(), "build", "--quiet", "--wheel", "--out-dir", folder, ROOT], check=True
    )
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_no_master(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0] for name in names if "dist-info" not in name} == {
        "lib",
        "course",
    }
    assert not [name for name in names if "instructor/" in name or "tests/" in name]


class Installed:
    """The wheel in an environment of its own, used from a folder outside the checkout."""

    def __init__(self, wheel, root):
        self.wheel, self.venv, self.folder = wheel, root / "venv", root / "empty"
        self.python = self.venv / (
            "Scripts/python.exe" if os.name == "nt" else "bin/python"
        )
        self.folder.mkdir()
        self.succeed(find_uv(), "venv", "--python", sys.executable, self.venv)

    def install(self):
        options = "--python", self.python, "--constraint", ROOT / ".binder/requirements.txt"
        self.succeed(find_uv(), "pip", "install", *options, self.wheel)

    def run(self, *command):
        # Neither files nor pipes are UTF-8 by default here, just as on Windows.
        environment = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0"}
        environment.pop("PYTHONPATH", None)
        return subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, encoding="utf-8"
        )

    def succeed(self, *command):
        result = self.run(*command)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def course(self, *arguments):
        return self.succeed(self.python, "-m", "course", *arguments)


def test_the_plain_wheel_works_in_an_empty_folder(wheel, tmp_path):
    user = Installed(wheel, tmp_path)
    user.install()
    python, empty = user.python, user.folder

    count = "from lib import datasets; print(len(datasets.penguins()))"
    assert user.succeed(python, "-c", count) == "344\n"
    user.course("build", "--only", next(user.venv.rglob("bundled/index.ipynb")))
    landing_page = (empty / "_build/preview/index.html").read_text("utf-8")
    assert 'class="course-figure explore"' in landing_page
    assert "course init" in user.run(python, "-m", "course", "refresh").stderr

    user.course("init", "copy")
    lab = read_notebook(next(user.venv.rglob("bundled/chapters/kmeans/lab.ipynb")))
    code = "\n".join(cell.source for cell in code_cells(lab))
    (empty / "lab.py").write_text(code, "utf-8")
    assert "0 of 20 marks" in user.succeed(python, "-X", "utf8", "lab.py")
    assert len(Book(empty / "copy").pages()) == len(Book(ROOT).pages())
    for name in (".binder/postBuild", "environments/tensorflow/uv.lock"):
        assert (empty / "copy" / name).exists()
    assert not (empty / "copy/course/bundled").exists()


def test_the_wheel_releases_and_grades_beside_the_masters_alone(wheel, tmp_path):
    user = Installed(wheel, tmp_path)
    user.install()
    (user.folder / "instructor").mkdir()
    shutil.copy(ROOT / "instructor/kmeans.ipynb", user.folder / "instructor")

    user.course("release", "kmeans", "--out", "release")
    with zipfile.ZipFile(user.folder / "class.zip", "w") as submissions:
        submissions.write(user.folder / "release/solution/kmeans.ipynb", "Zoe.ipynb")
        submissions.write(user.folder / "release/student/kmeans.ipynb", "Ann.ipynb")
        submissions.writestr("kim_12_34_과제.ipynb", "")
    assert "2 graded, 1 needs-review" in user.course(
        "grade", "kmeans", "class.zip", "--out", "graded"
    )
    totals = {
        row["student"]: row["total"] for row in rows_of(user.folder / "graded/grades.csv")
    }
    assert totals == {"Zoe": "20", "Ann": "0", "kim_12_34_과제": ""}
