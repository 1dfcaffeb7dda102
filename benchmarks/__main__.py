"""Run each part's `cases()`, and print a Markdown table and how it stands against the goal."""

import argparse
import importlib
import statistics

from benchmarks.measuring import Case, Result, measure

PARTS = ["regularization", "kmeans", "clustering", "spectral", "anomaly"]
# Nobody waits for a job that the peer does this quickly. Ours may take as long, or SLACK times the peer.
SMALL_SECONDS, SLACK = 0.05, 3
GOAL = 5

Row = tuple[str, Result]


def main() -> None:
    """Print a row as each case finishes, then the summary, and then the other contenders."""
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("words", nargs="*", help=f"of {PARTS}, or that a row must contain")
    parser.add_argument(
        "--others", action="store_true", help="also time faiss, and the peer on one thread"
    )
    options = parser.parse_args()
    print("| job | input | peer | ours (ms) | peer (ms) | times faster ", end="")
    print("| MB, ours / peer | answer |", "|---|---|---|--:|--:|--:|--:|---|", sep="\n")
    rows: list[Row] = []
    beside: list[str] = []
    for part in [word for word in options.words if word in PARTS] or PARTS:
        for case in importlib.import_module(f"benchmarks.{part}").cases():
            name = f"{case.job} on {case.data}"
            if all(word in PARTS or word in name for word in options.words):
                rows.append((name, result := measure(case, options.others)))
                print(_row(case, result), flush=True)
                beside += _rows_of_others(case, result)
    if not rows:
        parser.error(f"No case matches. The parts are: {', '.join(PARTS)}.")
    print("", *_summary(rows), sep="\n")
    if beside:
        print("\n| job | input | other | ours (ms) | theirs (ms) | times faster | answer |")
        print("|---|---|---|--:|--:|--:|---|", *beside, sep="\n")


def _summary(rows: list[Row]) -> list[str]:
    large = [(name, r) for name, r in rows if r.peer_seconds >= SMALL_SECONDS]
    small = [(name, r) for name, r in rows if r.peer_seconds < SMALL_SECONDS]
    mean = statistics.geometric_mean([r.ratio for _, r in large]) if large else None
    too_slow = [
        (name, r)
        for name, r in small
        if r.our_seconds > max(SMALL_SECONDS, SLACK * r.peer_seconds)
    ]
    limit = f"{1000 * SMALL_SECONDS:.0f} ms"
    return [
        f"Jobs that take the peer {limit} or more: {len(large)}.",
        f"- Geometric mean: {f'{mean:.2f} times faster' if mean else 'none'}. The goal is {GOAL}.",
        f"- Slower than the peer: {_listed([(name, r) for name, r in large if r.ratio < 1])}",
        f"Smaller jobs: {len(small)}.",
        f"- Over {limit} and over {SLACK} times the peer's time: {_listed(too_slow)}",
        f"Worse answers: {_listed([(name, r) for name, r in rows if 'WORSE' in r.answer])}",
    ]


def _listed(rows: list[Row]) -> str:
    return (
        "; ".join(f"{name} ({r.ratio:.2f}, {r.answer})" for name, r in rows) or "none"
    ) + "."


def _row(case: Case, result: Result) -> str:
    times = _times(result.our_seconds, result.peer_seconds)
    memory = f"{result.our_megabytes:.1f} / {result.peer_megabytes:.1f}"
    cells = case.job, case.data, result.peer, times, memory, result.answer
    return f"| {' | '.join(cells)} |"


def _rows_of_others(case: Case, result: Result) -> list[str]:
    return [
        f"| {case.job} | {case.data} | {name} | {_times(result.our_seconds, seconds)} | {answer} |"
        for name, (seconds, answer) in result.others.items()
    ]


def _times(ours: float, theirs: float) -> str:
    return f"{1000 * ours:,.1f} | {1000 * theirs:,.1f} | {theirs / ours:.2f}"


main()
