"""Show timings on a page, while keeping them out of what nbval compares."""

import timeit
from collections.abc import Callable, Mapping
from html import escape

from ipywidgets import HTML

from lib.widgets.output import building_site, show, show_widget


def stopwatch(jobs: Mapping[str, Callable[[], object]]) -> None:
    """A table of each job's best time in three runs, and how many times faster it is than the first."""
    seconds = {
        name: min(timeit.repeat(job, number=1, repeat=3)) for name, job in jobs.items()
    }
    first = next(iter(seconds.values()))
    rows = "".join(
        f"<tr><td>{escape(name)}</td><td>{1000 * time:,.2f}</td><td>{first / time:,.1f}</td></tr>"
        for name, time in seconds.items()
    )
    header = "<tr><th>version</th><th>milliseconds</th><th>times faster</th></tr>"
    html = f'<table class="table"><thead>{header}</thead><tbody>{rows}</tbody></table>'
    if building_site():
        show({"text/html": html})
    else:
        show_widget(HTML(html), f"Run this cell to time: {', '.join(jobs)}.")
