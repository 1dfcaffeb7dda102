import pytest
import yaml
from filelock import FileLock
from playwright.sync_api import expect

from course.site.serving import start_server
from tests.site.visit import SUB_PATH, Visit
from tests.support import BOOK, ROOT, run

expect.set_options(timeout=30_000)  # for a loaded machine


@pytest.fixture(scope="session")
def site(request, tmp_path_factory, worker_id):
    """The real book, built once for all workers. When `-k` picks some pages, the others are not run."""
    chosen = [item.callspec for item in request.session.items if hasattr(item, "callspec")]
    pages = {call.params["page"] for call in chosen if "page" in call.params}
    pages |= {ROOT / "index.ipynb", ROOT / "chapters/kmeans/two-steps.ipynb"}
    only = [] if pages == set(BOOK.pages()) else [f"--only={page}" for page in pages]
    own = tmp_path_factory.getbasetemp()
    shared = own if worker_id == "master" else own.parent
    folder = shared / "www" / SUB_PATH
    # Some tests need a certain page, which an instructor may have dropped.
    contents = yaml.safe_load(BOOK.contents.read_bytes())
    if dropped := sorted(pages - set(BOOK.pages())):
        chapters = [{"file": BOOK.name(page)} for page in dropped]
        (contents.get("parts") or [contents])[-1]["chapters"] += chapters
    toc = tmp_path_factory.mktemp("contents") / "_toc.yml"
    toc.write_text(yaml.safe_dump(contents))
    with FileLock(shared / "www.lock"):
        if not folder.exists():
            result = run("course", "build", "--out", folder, "--toc", toc, *only)
            assert result.returncode == 0, result.stdout
    return folder


@pytest.fixture(scope="session")
def address(site):
    server = start_server(site.parents[1])
    yield f"http://127.0.0.1:{server.server_port}/{SUB_PATH}/"
    server.shutdown()


@pytest.fixture
def visit(browser, address):
    """Opens a page. The test fails afterwards if the browser complained or left the site."""
    visits = []

    def open_page(page, base=address, **options):
        visits.append(Visit(browser, base, page, **options))
        return visits[-1]

    yield open_page
    for one in visits:
        one.tab.context.close()
    assert [problem for one in visits for problem in one.problems] == []


@pytest.fixture(scope="module")
def shared_reader(browser, address):
    """One visit for a whole file of tests, so that Python starts only once."""
    reader = Visit(browser, address, "chapters/kmeans/two-steps.html")
    yield reader
    reader.tab.context.close()
    assert reader.problems == []
