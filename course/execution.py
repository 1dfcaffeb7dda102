"""Run notebooks, each in a fresh kernel, on every core."""

import copy
import json
import os
import re
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from course.book import Book, code_cells
from course.cores import usable_cores
from course.errors import CourseError
from course.slide_comments import FieldValues, evaluating, fields_of

TENSORFLOW_TAG = "needs-tensorflow"
FIELDS_AFTER = "fields_after"  # in the metadata of a cell that evaluates fields
CELL_SECONDS = 900
FILES_PER_KERNEL = 40  # its sockets and pipes hold about 30 open
KERNEL_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}
# Kernels run side by side, so a second thread in each would only compete with the others.
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"
)


def needs_tensorflow(cell: NotebookNode) -> bool:
    """Whether a cell can only run in the TensorFlow environment."""
    return TENSORFLOW_TAG in cell.metadata.get("tags", [])


def tensorflow_python(book: Book) -> Path | None:
    """The TensorFlow environment's Python, if `make test-tensorflow` has set it up."""
    program = "Scripts/python.exe" if os.name == "nt" else "bin/python"
    python = book.root / "environments/tensorflow/.venv" / program
    return python if python.exists() else None


def page_environment(book: Book) -> dict[str, str]:
    """The environment variables for a process that runs one of the book's pages."""
    folders = filter(None, [str(book.lib.parent), os.environ.get("PYTHONPATH")])
    return {**os.environ, **ONE_THREAD, "PYTHONPATH": os.pathsep.join(folders)}


def run_notebook(
    book: Book,
    page: Path,
    notebook: NotebookNode,
    variables: Mapping[str, str] | None = None,
    tensorflow: Path | None = None,
) -> NotebookNode:
    """A copy of the notebook with new outputs. A cell that raises or warns is an error.

    Unless `tensorflow` names a Python that has it, the cells that need it keep
    their stored outputs.
    """
    import matplotlib.font_manager  # noqa: F401  (builds the font cache, which a kernel would warn about)

    notebook = copy.deepcopy(notebook)
    environment = {**page_environment(book), **(variables or {})}
    with tempfile.TemporaryDirectory() as scratch:
        client = NotebookClient(
            notebook,
            km=_kernel(tensorflow or Path(sys.executable), Path(scratch)),
            timeout=CELL_SECONDS,
            record_timing=False,
            iopub_timeout=CELL_SECONDS,  # after its own 4 s, it would go on without the outputs
            raise_on_iopub_timeout=True,
            coalesce_streams=True,
            skip_cells_with_tag="" if tensorflow else TENSORFLOW_TAG,
        )
        try:
            client.execute(env=environment, cwd=str(page.parent), cleanup_kc=True)
        except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
            plain = re.sub(r"\x1b\[[\d;]*m", "", str(error))
            raise CourseError(f"{book.name(page)} failed.\n{plain}") from None
    own = [cell for cell in code_cells(notebook) if FIELDS_AFTER not in cell.metadata]
    for number, cell in enumerate(own, 1):
        for output in cell.outputs:
            if output.get("name") == "stderr":
                raise CourseError(
                    f"{book.name(page)}: code cell {number} gave a warning.\n{output.text}"
                )
    return notebook


def run_with_fields(
    book: Book,
    page: Path,
    notebook: NotebookNode,
    variables: Mapping[str, str] | None = None,
) -> tuple[NotebookNode, FieldValues]:
    """The page's code cells with new outputs, and the values of the fields on its slides."""
    cells = code_cells(notebook)
    for after, fields in sorted(fields_of(notebook.cells).items(), reverse=True):
        cells.insert(
            after, new_code_cell(evaluating(fields), metadata={FIELDS_AFTER: after})
        )
    ran = run_notebook(book, page, NotebookNode(notebook, cells=cells), variables)
    values = {
        str(cell.metadata[FIELDS_AFTER]): json.loads(cell.outputs[-1].text.splitlines()[-1])
        for cell in ran.cells
        if FIELDS_AFTER in cell.metadata
    }
    ran.cells = [cell for cell in ran.cells if FIELDS_AFTER not in cell.metadata]
    return ran, values


def for_each_page(book: Book, pages: Sequence[Path], work: Callable[[Path], None]) -> None:
    """Do `work` on the pages in parallel. One failure does not stop the rest; all are reported together."""
    failures = []
    console = Console()
    columns = *Progress.get_default_columns()[:2], MofNCompleteColumn()
    pool = ThreadPoolExecutor(_kernels_at_once())
    try:
        with Progress(
            *columns, console=console, transient=True, disable=not console.is_terminal
        ) as progress:
            jobs = {pool.submit(work, page): page for page in pages}
            for job in progress.track(
                as_completed(jobs), len(jobs), description="Running pages"
            ):
                try:
                    job.result()
                    console.print(
                        f"ran {book.name(jobs[job])}",
                        markup=False,
                        highlight=False,
                        soft_wrap=True,
                    )
                except CourseError as error:
                    failures.append(str(error))
    finally:
        pool.shutdown(cancel_futures=True)
    if failures:
        raise CourseError("\n\n".join(failures))


def _kernels_at_once() -> int:
    """One for each core, within the limit on open files, which is 256 on macOS."""
    files = os.sysconf("SC_OPEN_MAX") if os.name == "posix" else -1
    return (
        usable_cores()
        if files < 0
        else max(1, min(usable_cores(), files // FILES_PER_KERNEL))
    )


def _kernel(python: Path, scratch: Path) -> AsyncKernelManager:
    """A kernel of this Python, whatever kernels the user has registered."""
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    assert manager.kernel_spec is not None
    manager.kernel_spec.argv[0] = str(python)
    if os.name == "posix":  # kernels that start together can pick the same TCP port
        manager.transport, manager.ip = "ipc", str(scratch / "kernel")
    return manager
