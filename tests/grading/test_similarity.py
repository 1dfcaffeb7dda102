"""Copies are found, whatever was renamed, and work that only shares the lab is not."""

import html
import random
import re

from course.grading.marking.passages import Comparison, code_work, prose_work
from course.grading.marking.similarity import write_similarity
from tests.grading.classroom import filled, master, solution
from tests.grading.office import grade, hand_in, own_master

CALLS = ["sum", "mean", "argmin", "reshape", "dot", "max", "copy", "ravel", "clip"]
WORDS = [
    "the",
    "a",
    "birds",
    "row",
    "gap",
    "mean",
    "table",
    "fills",
    "drops",
    "shows",
    "few",
    "most",
    "score",
    "species",
    "is",
    "not",
]


def program(seed, names="abcd", ending=""):
    rng = random.Random(seed)
    lines = (
        f"    {rng.choice(names)} = {rng.choice(names)}.{rng.choice(CALLS)}({rng.randrange(3)})"
        f" {rng.choice('+-*/')} {rng.choice(names)}.{rng.choice(CALLS)}(){ending}"
        for _ in range(20)
    )
    return f"def absorb({', '.join(names)}):\n" + "\n".join(lines)


def essay(seed):
    return " ".join(random.Random(seed).choices(WORDS, k=150))


def test_planted_copies_are_the_only_pairs(tmp_path, unrun):
    names = master("kmeans").lab.practice

    def notebook(code, text):
        return filled(way=1, absorb=code, written=text)

    notebooks = {f"s{i:02}": notebook(program(i), essay(i)) for i in range(24)}
    renamed = program(3, ["total", "max", "n", "점"], "  # step\n")
    notebooks |= {
        "renamer": notebook(renamed, essay(100)),
        "<b>quoter": notebook(program(101), f"{essay(101)} {essay(5).upper()}"),
        "heir": notebook(program(200), essay(102)),
        "insider": filled(**{name: solution("kmeans", name) for name in names}),
        "blank1": filled(**dict.fromkeys(names), written="I ran out of time, sorry."),
        "blank2": filled(**dict.fromkeys(names), written="I ran out of time, sorry."),
    }
    out = tmp_path / "out"
    grade(hand_in(tmp_path / "in", **notebooks), out)
    twins = dict.fromkeys(["twin1", "twin2"], notebook(program(300), essay(300)))
    old = hand_in(tmp_path / "old", graduate=notebook(program(200), essay(200)), **twins)
    write_similarity(own_master(tmp_path), out, [old])
    page = (out / "similarity.html").read_text("utf-8")
    pairs = re.findall(r'href="#pair-\d+">([^<]*)', page)
    assert {frozenset(html.unescape(pair).split(" and ")) for pair in pairs} == {
        frozenset(pair)
        for pair in [
            ("s03", "renamer"),
            ("s05", "<b>quoter"),
            ("heir", f"graduate (in {old})"),
            ("insider", "The lab's solution"),
        ]
    }
    assert "<b>" not in page and essay(5).upper() + "</mark>" in page


def test_a_group_takes_one_pair_for_each_further_member():
    works = [prose_work(essay(max(seed, 9))) for seed in range(60)]
    pairs = Comparison(works, prose_work("")).closest_pairs(60, 0.1)
    assert len(pairs) == 9 and {i for pair in pairs for i in pair} == {*range(10)}
    assert Comparison([code_work("")] * 2, code_work("")).closest_pairs(2, 0.1) == []
