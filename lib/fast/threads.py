"""Fork and join (Conway, 1963): share blocks of work among threads, which NumPy lets run side by side.

How the work is cut up never depends on the number of threads, and so neither does its result. There are as
many threads as NumPy's BLAS library would use: `OMP_NUM_THREADS=1` turns them all off.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from types import SimpleNamespace
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_THREADS = 8  # with more, they would mostly wait for Python's lock
CORES = 1 if sys.platform == "emscripten" else os.cpu_count() or 1

_is_shared = ContextVar("is_shared", default=False)


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """[work(item) for item in items]. It pays when each item takes 0.2 ms or more, in a few NumPy calls."""
    items = list(items)
    if len(items) < 2 or _is_shared.get():
        return [work(item) for item in items]
    results: list[Any] = [None] * len(items)
    waiting = iter(range(len(items)))

    def take_turns() -> None:
        _is_shared.set(True)
        try:
            for index in waiting:
                results[index] = work(items[index])
        finally:
            list(waiting)  # after an error or an interrupt, the others stop too

    with one_blas_thread() as threads:
        count = min(threads, MOST_THREADS, len(items)) - 1
        # A copy of the context carries np.errstate into each thread.
        others = [_team().pool.submit(copy_context().run, take_turns) for _ in range(count)]
        try:
            copy_context().run(take_turns)
        finally:
            for other in others:
                if not other.cancel():
                    other.result()
    return results


@contextmanager
def one_blas_thread() -> Iterator[int]:
    """Hold BLAS to one thread, and give the number that it had. It also works as a decorator.

    Idle BLAS threads spin, and take the cores from ours. NumPy and SciPy each bring a BLAS, whose threads
    also fight each other: a small job that calls both in turn can take twenty times as long.
    """
    team = _team()
    with team.lock:
        if team.holders == 0:
            libraries = _blas_libraries("scipy.linalg" in sys.modules)
            team.usual = {blas: blas.get_num_threads() or 1 for blas in libraries}
            for blas in libraries:
                blas.set_num_threads(1)
        team.holders += 1
    try:
        yield min(team.usual.values(), default=CORES)
    finally:
        with team.lock:
            team.holders -= 1
            if team.holders == 0:
                for blas, threads in team.usual.items():
                    blas.set_num_threads(threads)


@cache
def _blas_libraries(scipy_is_loaded: bool) -> list[Any]:
    """The search is slow, so it is repeated only once SciPy has added its library."""
    if sys.platform == "emscripten":  # a browser has neither BLAS nor threads
        return []
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas").lib_controllers


# The pool, and how many callers are holding BLAS to one thread.
_teams: dict[int, SimpleNamespace] = {}


def _team() -> SimpleNamespace:
    """One for each process, since a forked child inherits no threads."""
    if (process := os.getpid()) not in _teams:
        pool, lock = ThreadPoolExecutor(MOST_THREADS - 1), threading.Lock()
        _teams.setdefault(process, SimpleNamespace(pool=pool, lock=lock, holders=0))
    return _teams[process]
