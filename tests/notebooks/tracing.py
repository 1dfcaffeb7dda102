"""Runs inside a page's kernel, from its first cell, and notes which functions of `lib` call which."""

import inspect
import sys
from collections import defaultdict
from itertools import chain
from pathlib import Path

from IPython import get_ipython

import lib
import lib.widgets

LIB = str(Path(lib.__file__).parent)
# A page that lists one of these steps must run it inside its fit, and not only call it directly.
STEPS = {
    "ridge": ["normal_equation"],
    "lasso": ["soft_threshold", "update", "coordinate_descent"],
    "logistic": ["hessian", "newton_step"],
    "lloyd": ["assign", "update", "lloyd_states"],
    "kmeans": ["search", "breaths", "new_centroids", "merge_cheapest"],
    "spectral_clustering": ["scaled_weights"],
    "fit_mixture": ["e_step", "m_step", "em"],
    "fit_robust_gaussian": ["concentrate", "reweight"],
    "log_density": ["log_kernel_sum"],
}
ALL_STEPS = {step for steps in STEPS.values() for step in steps}


class Trace:
    def __init__(self, listings):
        """`listings` is the number of calls to `source` on the page."""
        self.listed, self.callers = [], defaultdict(set)
        show = lib.widgets.source

        def source(*definitions):
            self.listed.append(definitions)
            show(*definitions)

        def stop_if_proved(_):  # tracing doubles a page's time
            if len(self.listed) == listings and not any(self._faults()):
                sys.settrace(None)

        lib.widgets.source = source
        get_ipython().events.register("post_run_cell", stop_if_proved)
        sys.settrace(self._enter)

    def _enter(self, frame, *_):
        if frame.f_code.co_filename.startswith(LIB):
            callers = self.callers[frame.f_code]
            if frame.f_code.co_name in ALL_STEPS:
                while (frame := frame.f_back) and frame.f_code.co_filename.startswith(LIB):
                    callers.add(frame.f_code.co_name)

    def assert_that_the_listings_ran(self):
        sys.settrace(None)
        faults = list(self._faults())
        assert not faults, faults

    def _faults(self):
        for definition in chain(*self.listed):
            name, ran = definition.__qualname__, _codes(definition) & self.callers.keys()
            callers = {caller for code in ran for caller in self.callers[code]}
            fits = {fit for fit, steps in STEPS.items() if name in steps}
            if not ran:
                yield f"{name} is listed, but never runs on this page."
            elif fits and not fits & callers:
                yield f"{min(fits)} does not run the listed {name}."


def _codes(definition):
    members = vars(definition).values() if inspect.isclass(definition) else [definition]
    return {inspect.unwrap(one).__code__ for one in members if inspect.isfunction(one)}
