"""A pytest plugin that gives nbval a first and a last cell for each page, which test its live state.

They run in nbval's own kernel, so the page need not run again for them.
"""

import re
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell
from nbval.plugin import IPyNbCell

ROOT = Path(__file__).parents[2]
FIRST = "from tests.notebooks.tracing import Trace as _Trace\n_trace = _Trace({listings})"
LAST = """\
_trace.assert_that_the_listings_ran()
from tests.notebooks.sweep import examine as _examine
_examine({path!r}, globals())"""


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    report = yield
    is_page = collector.path.suffix == ".ipynb" and collector.path.is_relative_to(ROOT)
    if is_page and collector.path.parent.name != "instructor" and report.result:
        cells = report.result
        # Where some of the cells are deselected, these are too.
        tags = {tag for item in cells for tag in item.cell.metadata.get("tags", [])}

        def added(name, number, source):
            cell = new_code_cell(source, execution_count=1, metadata={"tags": list(tags)})
            return IPyNbCell.from_parent(
                collector, name=name, cell_num=number, cell=cell, options=cells[0].options
            )

        listings = sum(len(re.findall(r"\bsource\(", item.cell.source)) for item in cells)
        last = LAST.format(path=str(collector.path))
        cells.append(added("Listings, live figures and solutions", len(cells), last))
        cells.insert(0, added("Tracing", -1, FIRST.format(listings=listings)))
    return report
