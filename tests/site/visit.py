"""One reader's visit to one page."""

from pathlib import Path

from tests.support import BOOK

SUB_PATH = "some/sub-path"
PHONE = {"viewport": {"width": 375, "height": 720}, "has_touch": True, "is_mobile": True}


def html_name(page):
    return BOOK.name(page.with_suffix(".html")) if isinstance(page, Path) else page


class Visit:
    def __init__(self, browser, base, page, **options):
        self.base, self.problems, self.requested = base, [], []
        context = browser.new_context(
            **{"viewport": {"width": 1280, "height": 900}, **options}
        )
        self.tab = context.new_page()
        self.tab.route("**/*", self._stay_on_site)
        self.tab.on(
            "console", lambda message: self._note(message.type == "error", message.text)
        )
        self.tab.on("pageerror", lambda error: self._note(True, error))
        self.tab.on(
            "response", lambda response: self._note(response.status >= 400, response.url)
        )
        self.tab.goto(base + html_name(page))
        if options.get("java_script_enabled", True):
            self.tab.evaluate("window.mathsReady?.then(() => document.fonts.ready)")
            waiting = (
                ".prediction:empty, .bd-article .review:not(:has(form[aria-busy=false]))"
            )
            self.tab.wait_for_function(f"!document.querySelector('{waiting}')")
            if base.startswith("http"):
                self.tab.wait_for_function(
                    "!document.querySelector('.runnable:not([data-ready])')"
                )

    def unfold(self):
        """Open the solutions and proofs, and reveal every answer and every option's feedback."""
        self.tab.locator("[hidden=until-found]").evaluate_all(
            "all => all.forEach(one => one.dispatchEvent(new Event('beforematch')))"
        )
        self.tab.add_style_tag(content=".course-quiz .feedback {display: block !important}")
        folded = self.tab.locator("article details:not([class])")
        folded.evaluate_all("all => all.forEach(one => one.open = true)")

    def wider_than_their_box(self, selector):
        return self.tab.locator(selector).evaluate_all(
            """all => all.filter(box => box.checkVisibility() && box.scrollWidth > box.clientWidth + 2)
                         .map(box => box.textContent.slice(0, 4000).split("\\n")
                                        .sort((a, b) => b.length - a.length)[0])"""
        )

    def _stay_on_site(self, route):
        url = route.request.url
        self._note(not url.startswith(self.base), f"outside request: {url}")
        if url.startswith(self.base):
            self.requested.append(url)
            route.continue_()
        else:
            route.abort()

    def _note(self, is_problem, text):
        if is_problem:
            self.problems.append(str(text))
