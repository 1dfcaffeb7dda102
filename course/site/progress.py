"""List what there is to solve on each page, for the contents and the review page."""

import re
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

from course.site.data import key_of, write_data

# As lib.widgets.questions writes them.
QUESTION = re.compile(r"<fieldset><legend>\d+\. (.*?)</legend>(.*?)</fieldset>", re.DOTALL)
OPTION = re.compile(r'(<input type="radio")([^>]*><span>(.*?)</span></label>)', re.DOTALL)
STYLE = re.compile(r"<style>(.*?)</style>", re.DOTALL)


class Tasks:
    """Gathers the quizzes and the checked answers while Sphinx reads the pages."""

    def __init__(self) -> None:
        self.outline: dict[str, dict[str, Any]] = {}
        self.questions: list[dict[str, str]] = []
        self.style = ""

    def gather(self, app: Sphinx, doctree: nodes.document) -> None:
        """Give each question and each option a key, and note the page's tasks."""
        page, keys = app.env.docname, list[str]()

        def keyed(question: re.Match[str]) -> str:
            text, options = question[1], OPTION.sub(_with_value, question[2])
            keys.append(key := key_of(text, keys))
            self.questions.append(
                {"page": page, "key": key, "text": text, "options": options}
            )
            whole = question[0].replace(question[2], options)
            return whole.replace("<fieldset>", f'<fieldset data-key="{key}">', 1)

        for raw in doctree.findall(nodes.raw):
            if 'class="course-quiz"' in (html := raw.astext()):
                self.style = "".join(STYLE.findall(html))
                raw[:] = [nodes.Text(QUESTION.sub(keyed, html))]
        checks = {
            name
            for cell in doctree.findall(nodes.container)
            if "runnable" in cell["classes"]
            for name in cell["cell_metadata"]["in_browser"]["checks"]
        }
        self.outline[page] = {
            "title": next((title.astext() for title in doctree.findall(nodes.title)), page),
            "questions": keys,
            "checks": sorted(checks),
            "hasWritten": any(
                'data-key="written"' in raw.astext() for raw in doctree.findall(nodes.raw)
            ),
        }

    def publish(self, app: Sphinx, error: Exception | None) -> None:
        """The outline has the pages with tasks, in the order of the book."""
        if error is None:
            pages = {page: self.outline[page] for page in app.env.collect_relations()}
            outline = {
                k: page for k, page in pages.items() if page["questions"] or page["checks"]
            }
            write_data(app, "outline", outline)
            write_data(app, "quizzes", {"style": self.style, "questions": self.questions})


def _with_value(option: re.Match[str]) -> str:
    return f'{option[1]} value="{key_of(option[3])}"{option[2]}'


def setup(app: Sphinx) -> None:
    """Register with Sphinx, after the cells have their buttons."""
    tasks = Tasks()
    app.connect("doctree-read", tasks.gather, priority=600)
    app.connect("build-finished", tasks.publish)
