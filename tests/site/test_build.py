import os
import re
import subprocess
import sys
import threading
import time
from urllib.request import urlopen

import pytest

from course import execution
from course.book import read_notebook
from course.errors import CourseError
from course.publishing import publish
from course.site.launch import web_address
from tests.support import BOOK

FIGURE = "from lib.widgets import figure\nfigure(lambda ax: f'{len(ax.plot([1, 2]))} line')"


def pages_run(output):
    return set(re.findall(r"^ran (?:chapters/)?(\w+)", output, re.MULTILINE))


def test_exactly_the_stale_pages_run_again(scratch):
    (scratch.root / "lib/answer.py").write_text("VALUE = 'first answer'")
    (scratch.root / "chapters/beside.txt").write_text("a file")
    scratch.write("chapters/a", "# A", "from lib.answer import VALUE\nprint(VALUE)")
    scratch.write("chapters/b", "# B", FIGURE, "print(open('beside.txt').read())")
    assert pages_run(scratch.succeed("course", "build")) == {"index", "a", "b"}
    frames = set((scratch.root / "_build/html/_frames").iterdir())

    scratch.replace("chapters/b.ipynb", "[1, 2]", "[2, 1]")
    scratch.replace("chapters/a.ipynb", "# A", "# A new title")
    assert pages_run(scratch.succeed("course", "build")) == {"b"}
    assert "A new title" in scratch.html("chapters/a")
    assert len(frames ^ set((scratch.root / "_build/html/_frames").iterdir())) == 2

    scratch.replace("lib/answer.py", "first", "other")
    assert pages_run(scratch.succeed("course", "build")) == {"a"}
    assert "other answer" in scratch.html("chapters/a")

    scratch.replace("chapters/beside.txt", "a file", "new text")
    (scratch.root / "chapters/a.ipynb").unlink()
    scratch.list_pages()
    assert pages_run(scratch.succeed("course", "build")) == {"b"}
    assert "new text" in scratch.html("chapters/b")
    assert not (scratch.root / "_build/html/chapters/a.html").exists()

    scratch.replace("lib/datasets/files/penguins.csv", "39.1", "39.2")
    assert "b" in pages_run(scratch.succeed("course", "build", "--out", "elsewhere"))
    assert len(list((scratch.root / "elsewhere/_frames").iterdir())) == 1


def test_a_new_package_runs_nothing_but_a_new_version_does(scratch, tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("packages")

    def build_with(version):
        (tmp_path / "extra.dist-info").mkdir(exist_ok=True)
        (tmp_path / "extra.dist-info/METADATA").write_text(
            f"Name: extra\nVersion: {version}\n"
        )
        return pages_run(scratch.succeed("course", "build", PYTHONPATH=str(tmp_path)))

    assert build_with(1) == {"index"}
    (tmp_path / "other.dist-info").mkdir()
    (tmp_path / "other.dist-info/METADATA").write_text("Name: other\nVersion: 1\n")
    assert build_with(1) == set()
    assert build_with(2) == {"index"}


def test_a_page_may_use_stock_widgets(scratch):
    code = "import ipywidgets\n_ = ipywidgets.interact(lambda x: print(x), x=(0, 2))"
    page = scratch.write("chapters/a", "# A", code)
    scratch.succeed("course", "refresh", page)
    assert "widgets" not in read_notebook(page).metadata


def test_a_preview_runs_only_the_chosen_page(scratch):
    scratch.write("chapters/a", "# A\n[other](b.ipynb#b)", "x = 1")
    scratch.succeed("course", "refresh", scratch.write("chapters/b", "# B", FIGURE))
    assert pages_run(scratch.succeed("course", "build", "--only", "chapters/a.ipynb")) == {
        "a"
    }
    assert (scratch.root / "_build/preview/index.html").exists()
    assert not (scratch.root / "_build/html").exists()


@pytest.mark.parametrize(
    ("text", "code", "message"),
    [
        ("# A", "1 / 0", "ZeroDivisionError"),
        ("# A", "import numpy\nx = numpy.log(0)", "gave a warning"),
        ("# A\n[gone](missing.ipynb)", "", "missing.ipynb"),
        ("# A\n[gone](../index.ipynb#no-such-heading)", "", "no-such-heading"),
        ("# A\n### Skips a level", "", "WARNING"),
    ],
)
def test_a_fault_fails_the_build_every_time(scratch, text, code, message):
    scratch.write("chapters/a", text, code)
    for _ in range(2):
        result = scratch.run("course", "build")
        assert result.returncode == 1 and message in result.stdout
        assert "site-packages/sphinx" not in result.stdout
    assert not (scratch.root / "_build/html").exists()


def test_launch_buttons_follow_the_repository(scratch):
    scratch.write("chapters/a", "# A", "x = 1")
    scratch.succeed("course", "build")
    assert "mybinder" not in scratch.html("chapters/a")

    remote = "https://user:secret-token@github.com/school/course.git"
    for command in (["init", "-q"], ["remote", "add", "origin", remote]):
        subprocess.run(["git", *command], cwd=scratch.root, check=True)
    scratch.succeed("course", "build")
    link = "https://mybinder.org/v2/gh/school/course/main?urlpath=lab/tree/chapters/a.ipynb"
    assert link in scratch.html("chapters/a")
    assert "secret-token" not in scratch.html("chapters/a")

    colab = "launch_buttons:\n  colab_url: https://colab.research.google.com\n"
    scratch.replace("_config.yml", "launch_buttons:\n", colab)
    scratch.succeed(
        "course",
        "build",
        COURSE_REPOSITORY="git@gitlab.com:school/maths/course.git",
        COURSE_BRANCH="term/spring#2",
        COURSE_JUPYTERHUB="https://example.edu/jupyter/hub/home",
    )
    html = scratch.html("chapters/a")
    assert "/v2/gl/school%2Fmaths%2Fcourse/term%2Fspring%232?urlpath=lab/tree/chap" in html
    assert (
        "https://example.edu/jupyter/hub/user-redirect/git-pull"
        "?repo=https%3A//gitlab.com/school/maths/course"
        "&urlpath=lab/tree/course/chapters/a.ipynb&branch=term/spring%232"
    ) in html
    assert "colab.research" not in html


@pytest.mark.parametrize(
    ("remote", "expected"),
    [
        ("git@github.com:a/b.c.git\n", "https://github.com/a/b.c"),
        ("ssh://git@gitlab.com:22/a/b", "https://gitlab.com/a/b"),
        ("https://github.com/a/b/", "https://github.com/a/b"),
        ("ssh://git@ssh.github.com:443/a/b.git", "https://github.com/a/b"),
        ("https://www.GitHub.com/A/b.git/", "https://github.com/A/b"),
        ("git@github.com:2027/b.git", "https://github.com/2027/b"),
        ("git@gitlab.com:a/b/c.git", "https://gitlab.com/a/b/c"),
        ("https://github.com/a/b/tree/main", None),
        ("https://gitlab.com/a/b/-/tree/main", None),
        ("/home/me/course", None),
        ("https://notgithub.com/a/b", None),
    ],
)
def test_remotes_become_web_addresses(remote, expected):
    assert web_address(remote) == expected


def test_publishing_spares_other_peoples_files(tmp_path):
    built, site = tmp_path / "built", tmp_path / "site"
    for folder, text in [(built, "ours"), (site, "theirs")]:
        folder.mkdir()
        (folder / "index.html").write_text(text)
    with pytest.raises(CourseError, match="not from an earlier build"):
        publish(built, site)
    (site / "index.html").rename(site / "notes.html")
    publish(built, site)
    assert [(site / name).read_text() for name in ("index.html", "notes.html")] == [
        "ours",
        "theirs",
    ]


@pytest.mark.parametrize("content", ["", "not json", "[]", '{"cells": 3}'])
def test_an_unreadable_notebook_is_named(scratch, content):
    (scratch.root / "chapters/broken.ipynb").write_text(content)
    result = scratch.run("course", "refresh", "chapters/broken.ipynb")
    assert result.returncode == 1 and result.stdout.startswith("Error: ")
    assert "broken.ipynb" in result.stdout


def test_serve_rebuilds_after_an_edit(scratch):
    command = [sys.executable, "-m", "course", "serve", "--port", "0"]
    with subprocess.Popen(
        command, cwd=scratch.root, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            addresses = (
                match[0]
                for line in server.stdout
                if (match := re.search(r"http://\S+", line))
            )
            address = next(addresses)
            assert address.startswith("http://127.0.0.1:")
            assert b"Home" in urlopen(address).read()
            scratch.replace("index.ipynb", "# Home", "# Edited")
            assert b"Edited" in urlopen(next(addresses)).read()
        finally:
            server.terminate()


def test_many_cores_start_no_more_kernels_than_256_open_files_allow(monkeypatch):
    monkeypatch.setattr(execution, "usable_cores", lambda: 12)
    monkeypatch.setattr(os, "sysconf", lambda name: 256)
    threads = set()

    def work(page):
        threads.add(threading.get_ident())
        time.sleep(0.02)

    execution.for_each_page(BOOK, BOOK.pages(), work)
    assert len(threads) <= 256 // 32
