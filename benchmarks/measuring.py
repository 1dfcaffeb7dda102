"""Time ours and its peers in turn, and judge each answer by the same yardstick."""

import math
import statistics
import time
import tracemalloc
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from threadpoolctl import threadpool_limits

Job = Callable[[], Any]

ROUNDS, BURST_SECONDS = 3, 0.05
# A run this long varies little, and hardly gains from warming up, so its first time stands.
LONG_SECONDS = 0.5
# Idle BLAS and OpenMP threads spin for a while, and would be charged to whoever runs next.
SETTLING_SECONDS = 0.12


@dataclass(frozen=True)
class Case:
    """One job on one input. Every contender returns an answer in the form that `loss` takes."""

    job: str
    data: str
    ours: Job
    peers: Mapping[str, Job]
    loss: Callable[[Any], float]
    """Lower is better."""
    tolerance: float = 1e-6
    """Losses within this share of each other are equally good."""
    others: Mapping[str, Job] = field(default_factory=dict)
    """Other libraries, which on request are listed beside the peer whatever their answer."""


@dataclass(frozen=True)
class Result:
    """Ours against the fastest peer whose answer is as good, or else against the one with the best answer."""

    peer: str
    our_seconds: float
    peer_seconds: float
    our_megabytes: float
    peer_megabytes: float
    answer: str
    others: dict[str, tuple[float, str]]
    """For each other contender: its seconds, and how our answer compares with its own."""

    @property
    def ratio(self) -> float:
        """How many times faster ours is."""
        return self.peer_seconds / self.our_seconds


def measure(case: Case, with_others: bool = False) -> Result:
    """Medians over interleaved rounds. A first run warms up, and gives the answer."""
    others = dict(case.others) if with_others else {}
    jobs = {"ours": case.ours, **case.peers, **others}
    losses, first = {}, {}
    for name, job in jobs.items():
        start = time.perf_counter()
        answer = job()
        first[name], losses[name] = time.perf_counter() - start, case.loss(answer)
    margin = case.tolerance * abs(losses["ours"])
    good_enough = max(losses["ours"], min(losses[name] for name in case.peers)) + margin
    rivals = [name for name in case.peers if losses[name] <= good_enough]
    quickest = min(first[name] for name in rivals)
    rivals = [name for name in rivals if first[name] < 2 * quickest + 0.05]

    times: dict[str, list[float]] = {name: [] for name in ["ours", *rivals, *others]}
    for _ in range(ROUNDS):
        for name, runs in times.items():
            is_long = name != "ours" and first[name] > LONG_SECONDS
            runs.append(first[name] if is_long else seconds_of(jobs[name]))
    medians = {name: statistics.median(values) for name, values in times.items()}
    peer = min(rivals, key=medians.__getitem__)
    _, _, our_megabytes = first_run(case.ours)
    _, traced, peer_megabytes = first_run(jobs[peer])
    if first[peer] > LONG_SECONDS:  # in case its one run was disturbed
        medians[peer] = min(medians[peer], traced)
    verdicts = {name: _verdict(losses["ours"], losses[name], margin) for name in jobs}
    beside = {name: (medians[name], verdicts[name]) for name in others}
    if with_others:
        # This can be quicker, because the peer's thread pools may get in each other's way.
        with threadpool_limits(1):
            lone = statistics.median(seconds_of(jobs[peer]) for _ in range(ROUNDS))
        beside[f"{peer}, on one thread"] = lone, verdicts[peer]
    times_taken = medians["ours"], medians[peer]
    return Result(peer, *times_taken, our_megabytes, peer_megabytes, verdicts[peer], beside)


def seconds_of(job: Job) -> float:
    """The median of as many runs as fit in a short burst, and at least one."""
    time.sleep(SETTLING_SECONDS)
    runs: list[float] = []
    while sum(runs) < BURST_SECONDS:
        start = time.perf_counter()
        job()
        runs.append(time.perf_counter() - start)
    return statistics.median(runs)


def first_run(job: Job) -> tuple[Any, float, float]:
    """The answer, rough seconds, and peak megabytes. Buffers private to compiled code are not seen."""
    tracemalloc.start()
    start = time.perf_counter()
    answer = job()
    seconds, peak = time.perf_counter() - start, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return answer, seconds, peak / 1e6


def _verdict(ours: float, theirs: float, margin: float) -> str:
    if abs(ours - theirs) <= margin:
        return "same"
    share = abs(ours - theirs) / abs(theirs) if theirs else math.inf
    return f"{'better' if ours < theirs else 'WORSE'} by {share:.1%}"
