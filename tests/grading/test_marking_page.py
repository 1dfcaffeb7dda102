"""`course mark`: the page, its server, and the merging of several markers' work."""

import http.client
import itertools
import json
import threading
from dataclasses import asdict, replace

import pytest

from course.errors import CourseError
from course.grading import batch
from course.grading.exporting.outputs import republish
from course.grading.marking.judgements import (
    Judgement,
    Judgements,
    Subject,
    parse_judgements,
)
from course.grading.marking.markingpage import share_out
from course.grading.marking.markingserver import MarkingServer, merge
from course.grading.reading.notebooks import LEFT_OUT, Cell, parse_notebook
from course.grading.reading.submissions import Submission
from course.grading.reading.written import read_prose
from course.grading.running.grader import Result
from lib.labs.judging import MISTAKE, WRONG, Verdict
from tests.grading.classroom import as_bytes, code, filled, master
from tests.grading.office import MARKS, give, grade, hand_in, own_master

SUBJECT = Subject("s", "q", 3, [(2, "first"), (1, "second")], "work")
RUBRIC = [
    marks for marks, _ in master("kmeans").lab.written_questions["interpretation"].rubric
]
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
PLOT = {"output_type": "display_data", "data": {"image/png": PIXEL + "\n"}}
MARKUP = (
    "**Bold** $x_1^2$ </script><img src=x onerror='document.title=1'> "
    "[a](javascript:1) ![b](b.png) $\\href{javascript:1}{c}$"
)


def judged(name, shares, *replaces, comment=""):
    return Judgement(
        name, "s", "work", name[0], ["first", "second"], shares, 0, comment, [*replaces]
    )


@pytest.fixture
def out(tmp_path, unrun, monkeypatch):
    """Three students, of whom Ann and Bo made the same known mistake, and Cy an unknown one."""
    plain = batch.mark

    def diagnosed(key, notebook, *rest):
        verdicts = plain(key, notebook, *rest).verdicts
        if "slip" in notebook.code[-1]:
            verdicts["absorb"] = Verdict(MISTAKE, "A slip.", "slip", share=0.25)
        else:
            verdicts["update"] = Verdict(WRONG, "Not right yet.")
        return Result(verdicts, [])

    monkeypatch.setattr(batch, "mark", diagnosed)
    notebooks = {
        name: filled(written=f"{MARKUP} Number {i}.", after=["slip"] * (i < 2))
        for i, name in enumerate(["annlee", "boross", "cywu"])
    }
    for cell in (cell for one in notebooks.values() for cell in one["cells"]):
        if "check.ready(" in "".join(cell["source"]):
            cell["outputs"] = [{"output_type": "stream", "text": ["<b>a table"]}, PLOT]
    grade(hand_in(tmp_path / "in", **notebooks), tmp_path / "out")
    return tmp_path / "out"


def current(out):
    return republish(own_master(out.parent), out)


def marks(out, question="interpretation"):
    return [one.marks[question] for one in current(out).grades]


@pytest.fixture
def server(out):
    with MarkingServer(current(out), out, "instructor") as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


def test_files_merge_in_any_order_and_an_old_one_undoes_nothing(tmp_path):
    first, second, other = (
        judged("a1", [1, 0]),
        judged("a2", [1, 1], "a1"),
        judged("b1", [0, 1]),
    )
    for number, order in enumerate(itertools.permutations([first, second, other])):
        marked = Judgements(tmp_path / str(number), "lab")
        for one in [*order, first]:
            marked.add([one])
        assert marked.ruling(SUBJECT).problem == "has conflicting marks from a and b"
    marked.add([judged("c1", [0.5, 1], "a1", "a2", "b1", comment="Fair.")])
    assert marked.add([first, second, other]) == 0
    marked.add([judged("d1", [0.5, 1], comment="Short.")])
    ruling = Judgements(marked.path.parent, "lab").ruling(SUBJECT)
    assert (ruling.mark, ruling.earned, ruling.comment) == (2, [1, 1], "Fair.\nShort.")


@pytest.mark.parametrize(
    ("change", "mark"),
    [
        ({"rubric": [(1.5, "first"), (1.5, "second")]}, 1.5),
        ({"rubric": [(1, "second"), (2, "first")]}, 2),
        ({"rubric": [(2, "reworded"), (1, "second")]}, 2),
        ({"rubric": [(1, "first"), (1, "second"), (1, "third")]}, None),
        ({"work": "another"}, None),
    ],
)
def test_a_mark_follows_the_rubric_but_not_a_new_answer(tmp_path, change, mark):
    marked = Judgements(tmp_path, "lab")
    marked.add([judged("a1", [1, 0])])
    assert marked.ruling(replace(SUBJECT, **change)).mark == mark


@pytest.mark.parametrize(
    "change",
    [
        {"shares": [9, 0]},
        {"shares": [1]},
        {"adjustment": float("nan")},
        {"comment": 1},
        {"x": 1},
    ],
)
def test_a_damaged_file_of_marks_is_refused(change):
    stored = {
        "format": 1,
        "lab": "lab",
        "judgements": [asdict(judged("a", [1, 0])) | change],
    }
    with pytest.raises(CourseError, match="damaged"):
        parse_judgements(json.dumps(stored).encode(), "lab", "file")


def test_the_server_answers_only_its_own_page(server):
    def status(method, path, **headers):
        connection = http.client.HTTPConnection(*server.server_address)
        connection.request(method, path, headers=headers)
        with connection.getresponse() as response:
            response.read()
            return response.status

    secret, own = server.secret_path, f"http://127.0.0.1:{server.server_port}"
    assert server.server_address[0] == "127.0.0.1" and status("GET", secret) == 200
    assert status("GET", "/") == status("GET", secret, Host="other.invalid") == 403
    assert status("POST", secret + "marks") == status("POST", "/marks", Origin=own) == 403
    assert status("POST", secret + "marks", Origin="http://other.invalid") == 403
    assert status("POST", secret + "marks", Origin=own) == 400  # let in, but empty


def test_an_instructor_and_an_assistant_mark_a_class(out, server, browser, tmp_path):
    from playwright.sync_api import expect

    share_out(current(out), out, ["alice"])
    copy = out / "assistants/alice.html"
    assert not any(name in copy.read_text("utf-8") for name in ("annlee", "boross", "cywu"))
    page = browser.new_page()
    page.set_default_timeout(120_000)
    expect.set_options(timeout=120_000)
    page.goto(copy.as_uri())
    expect(page.locator("#answer svg")).to_have_count(2)
    expect(page.locator("#answer strong")).to_have_text("Bold")
    assert not page.locator("#answer :is(a, img, script), #evidence b").count()
    assert (
        page.locator("#evidence img").evaluate("i => i.decode().then(() => i.width)") == 1
    )
    for key in ["1", "Shift+Digit2", "c", *"Why?", "Escape", "n", "0"]:
        page.keyboard.press(key)
    page.click("#comments >> text=Why?")
    page.reload()
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(tmp_path / "alice.json")

    page.goto(server.url)
    page.keyboard.press("f")
    expect(page.locator("#saved")).to_have_text("Saved")
    assert {*marks(out)} == {None, sum(RUBRIC)}
    merge(current(out), out, [tmp_path / "alice.json"])
    assert {*marks(out)} == {None, 0}
    assert "conflicting marks from alice and instructor" in "".join(current(out).remarks)

    page.reload()
    page.click("text=Use alice's mark")
    assert "def update(" in (out / "report.html").read_text("utf-8")
    for group, shown in [("1", "def update("), ("2", "this diagnosis: 2")]:
        page.select_option("#group", group)
        expect(page.locator("#answer")).to_contain_text(shown)
        page.fill("#adjustment", "0.5")
        page.keyboard.press("Enter")
    page.click("#finish")
    page.wait_for_selector("text=The marks are saved")
    assert marks(out, "absorb") == [0.5, 0.5, MARKS["absorb"]]
    assert marks(out, "update") == [MARKS["update"]] * 2 + [0.5]
    settled = RUBRIC[0] + RUBRIC[1] / 2
    assert {*marks(out)} == {None, 0, settled}
    student = current(out).grades[marks(out).index(settled)].student
    feedback = (out / f"feedback/{student}.html").read_text("utf-8")
    assert f">{RUBRIC[1] / 2:g} / {RUBRIC[1]:g}<" in feedback and "Why?" in feedback

    give(out, f"{student},interpretation,0.25,", "annlee,absorb,0,")
    assert 0.25 in marks(out) and marks(out, "absorb")[:2] == [0, 0.5]
    assert f"in place of the {settled:g} in marks.json" in "".join(current(out).remarks)


def test_a_plot_is_an_answer_to_a_question_that_asks_for_code():
    lab, blank = master("kmeans"), "figure = ..."
    cells = [
        Cell("code", "figure = plot(X)  # SOLUTION")
        if one.source.startswith("In the last row")
        else one
        for one in lab.notebook.cells
    ]
    lab = replace(lab, notebook=replace(lab.notebook, cells=cells))

    def answer(source, outputs):
        notebook = filled()
        for cell in notebook["cells"]:
            if "".join(cell["source"]).startswith("_Type your answer"):
                cell |= code(source) | {"metadata": cell["metadata"], "outputs": outputs}
        work = Submission("", "", notebook=parse_notebook(as_bytes(notebook)))
        return read_prose(lab, work).answers["interpretation"]

    assert not answer(blank, [])
    drawn = answer("# my plot\nfigure = plot(Y)", [PLOT, None, {"text": "x" * 10**6}])
    assert (drawn.code, drawn.text) == ("# my plot\nfigure = plot(Y)", "")
    picture, text = drawn.outputs
    assert picture == f"data:image/png;base64,{PIXEL}"
    assert text.endswith(LEFT_OUT) and len(text) < 10**4


def test_results_of_format_2_open_without_a_new_run(out):
    about = json.loads((out / "results/about.json").read_text())
    kept = {"format": 2, "lab": about["lab"], "seed": about["seed"]}
    (out / "results/about.json").write_text(json.dumps(kept))
    for path in out.glob("results/hand-ins/*.json"):
        stored = json.loads(path.read_text())
        for cell in stored["notebook"]["cells"]:
            del cell["outputs"]
        path.write_text(json.dumps(stored))
    assert marks(out, "absorb") == [MARKS["absorb"] / 4] * 2 + [MARKS["absorb"]]
