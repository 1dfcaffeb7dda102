import re

from nbformat.v4 import new_code_cell

from course.book import code_cells, read_notebook
from course.execution import needs_tensorflow, run_notebook, tensorflow_python
from lib.widgets.output import SUMMARY_TYPE
from tests.support import BOOK, every_page

SOLVED = "from tests.notebooks.sweep import assert_solved as _solved\n_solved(globals())"


@every_page
def test_listings_run_live_controls_move_and_solutions_run(page):
    notebook = read_notebook(page)
    outputs = [
        output.get("data", {}) for cell in code_cells(notebook) for output in cell.outputs
    ]
    summaries = [data[SUMMARY_TYPE] for data in outputs if SUMMARY_TYPE in data]
    prose = "\n".join(
        cell.source for cell in notebook.cells if cell.cell_type == "markdown"
    )
    folded = "\n".join(re.findall("<details>.*?</details>", prose, re.DOTALL))
    solutions = re.findall("```python\n(.*?)```", folded, re.DOTALL)
    sweep = f"from tests.notebooks.sweep import sweep as _sweep\n_sweep({summaries!r})"
    start = "from tests.notebooks.tracing import Trace as _Trace\n_trace = _Trace()"
    notebook.cells.insert(0, new_code_cell(start))
    listings = "_trace.assert_that_the_listings_ran()"
    notebook.cells += map(
        new_code_cell, [listings, sweep, *solutions, SOLVED, "print('finished')"]
    )

    python = tensorflow_python(BOOK) if any(map(needs_tensorflow, notebook.cells)) else None
    ran = run_notebook(BOOK, page, notebook, tensorflow=python)
    assert ran.cells[-1].outputs[0].text == "finished\n"
