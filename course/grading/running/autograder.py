"""The program that runs on Gradescope, in /autograder: it grades one upload as `course grade` does."""

import base64
import json
import sys
import threading
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from course.files import write_whole
from course.grading.reading.notebooks import Cell, Notebook, Ungradable
from course.grading.reading.submissions import read_upload
from course.grading.reading.tables import simplified
from course.grading.running.grader import Key, Result, mark
from course.grading.running.sandbox import MB, Cancelled, Limits
from lib.labs.judging import BLANK, Verdict, section_link
from lib.labs.questions import pack, unpack

KEY_FILE = "key.json"
# Gradescope's defaults are 768 MB and 10 minutes, and bubblewrap cannot start there.
LIMITS = Limits(sandboxed=False, unprivileged=True, memory=640 * MB)
MOST_SECONDS = 9 * 60
UNFINISHED = "The grader did not finish, so this is not your mark. Tell your instructor."
NO_VARIANT = (
    "No variant was released under your student id, email or name, so only the questions "
    "that everyone shares were graded. Tell your instructor."
)

Variants = Sequence[tuple[list[str], Key]]
"""Each student's simplified ids and names, and their key."""


def key_text(name: str, key: Key, site: str, variants: Variants = ()) -> str:
    """The key as the package stores it. A variant holds only the questions that it adds."""

    def stored(one: Key, common: Collection[str] = ()) -> dict[str, Any]:
        practice, graded = (
            pack([question for question in questions if question.name not in common])
            for questions in (one.practice, one.graded)
        )
        return {"given": one.given, "practice": practice, "graded": graded}

    common = [question.name for question in key.practice]
    more = {
        "files": {file: base64.b64encode(x).decode() for file, x in key.files.items()},
        "variants": [{"aliases": names, **stored(one, common)} for names, one in variants],
    }
    return json.dumps({"lab": name, "site": site, **stored(key), **more})


def main() -> None:
    """Grade submission/, and write results/results.json."""
    stored = json.loads(Path("source", KEY_FILE).read_bytes())
    files = {name: base64.b64decode(data) for name, data in stored["files"].items()}
    key = Key(stored["given"], unpack(stored["practice"]), unpack(stored["graded"]), files)
    if "--rehearse" in sys.argv:
        _rehearse(key)
        return
    _write({"score": 0, "output": UNFINISHED})  # in case the container is stopped
    if own := _variant_of_sender(stored["variants"]):
        practice, graded = unpack(own["practice"]), unpack(own["graded"])
        key = Key(own["given"], key.practice + practice, key.graded + graded, files)
    names = [question.name for question in key.practice]
    upload = read_upload(Path("submission"), stored["lab"], names)
    try:
        if upload.notebook is None:
            raise Ungradable(upload.reason)
        result = _mark_in_time(key, upload.notebook)
    except Ungradable as error:
        advice = "Hand in this lab's .ipynb file again, or tell your instructor."
        _write({"score": 0, "output": f"Nothing was graded: {error}.\n{advice}"})
    else:
        if stored["variants"] and not own:
            result = replace(result, notes=[NO_VARIANT, *result.notes])
        _write(_report(key, result, upload.file, stored["site"]))


def _variant_of_sender(variants: list[dict[str, Any]]) -> dict[str, Any] | None:
    """Gradescope says who handed in, so a classmate's file does not bring their variant."""
    path = Path("submission_metadata.json")
    users = json.loads(path.read_bytes()).get("users") if path.exists() else None
    for user in users or []:
        sid, email, name = (str(user.get(key) or "") for key in ("sid", "email", "name"))
        for alias in filter(
            None, map(simplified, [sid, email, email.partition("@")[0], name])
        ):
            if len(found := [one for one in variants if alias in one["aliases"]]) == 1:
                return found[0]
    return None


def _rehearse(key: Key) -> None:
    """Fail unless students' code can run the lab's own cells, and cannot read the key."""
    path = str(Path("source", KEY_FILE).resolve())
    guard = f"import os; assert not os.access({path!r}, os.R_OK), 'the key is readable'"
    code = "\n".join([guard, "import scipy.stats", *key.given])
    notebook = Notebook([Cell("code", f"exec({code!r})")])
    if notes := mark(replace(key, given=[]), notebook, LIMITS).notes:
        sys.exit("\n".join(["The grader does not work in this image.", *notes]))


def _mark_in_time(key: Key, notebook: Notebook) -> Result:
    is_late = threading.Event()
    timer = threading.Timer(MOST_SECONDS, is_late.set)
    timer.start()
    try:
        return mark(key, notebook, LIMITS, is_late)
    except Cancelled:
        raise Ungradable(
            f"its code was still running after {MOST_SECONDS} seconds"
        ) from None
    finally:
        timer.cancel()


def _report(key: Key, result: Result, file: str, site: str) -> dict[str, Any]:
    """A student sees at once what was read, and sees the marks when they are published."""
    tests: list[dict[str, Any]] = [
        {
            "name": question.name,
            "score": verdict.marks(question.marks),
            "max_score": question.marks,
            "output": _feedback(verdict, site),
            "visibility": "after_published",
        }
        for question, verdict in zip(key.practice, result.verdicts.values(), strict=True)
    ]
    blank = [name for name, verdict in result.verdicts.items() if verdict.status == BLANK]
    lines = [f"{file} has answers to {len(tests) - len(blank)} of {len(tests)} questions."]
    if blank:
        lines.append(f"Not attempted: {', '.join(blank)}. Did you save your work first?")
    lines += [*result.notes, "Marks are shown when your instructor publishes them."]
    total = sum(test["score"] for test in tests)
    return {"score": total, "output": "\n".join(lines), "tests": tests}


def _feedback(verdict: Verdict, site: str) -> str:
    if not verdict.page:
        return verdict.message
    where = section_link(verdict.page, verdict.section, site) if site else verdict.page
    return f"{verdict.message}\nSee “{verdict.section}”: {where}"


def _write(results: dict[str, Any]) -> None:
    as_text = {"output_format": "text", "test_output_format": "text"}
    write_whole(Path("results/results.json"), json.dumps(results | as_text).encode())


if __name__ == "__main__":
    main()
