PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin
TENSORFLOW := environments/tensorflow
SCRIPTS := --config course/site/browser/deno.json course/site/browser lib/widgets/playgrounds/playground.js \
	course/grading/marking/static/marking.js course/grading/running/chromium.js
SYNC := $(UV) sync --locked --python $(PYTHON)

.PHONY: benchmark book check pdf slides serve lab test test-tensorflow lint lock setup setup-all browser

book: setup
	$(BIN)/course build

serve: setup
	$(BIN)/course serve

pdf: browser
	$(BIN)/course pdf

slides: setup
	$(BIN)/course slides

lab: setup-all
	$(BIN)/jupyter lab index.ipynb

test: setup-all browser
	$(BIN)/pytest -n auto

# The linters, and the tests that run no page and grade no class.
check: lint
	$(BIN)/pytest -n auto tests/algorithms tests/widgets \
		tests/notebooks/test_page_form.py tests/notebooks/test_links.py tests/site/test_slides.py \
		$(patsubst %,tests/grading/test_%.py,credit intake own_questions policy questions self_check written)

test-tensorflow: $(UV)
	$(SYNC) --project $(TENSORFLOW)
	$(TENSORFLOW)/.venv/bin/python -c "import tensorflow"
	$(TENSORFLOW)/.venv/bin/pytest chapters/kmeans/tensorflow.ipynb

benchmark: setup-all
	$(SYNC) --inexact --group benchmark
	$(BIN)/python -m benchmarks

lint: setup-all
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/deno lint $(SCRIPTS)
	$(BIN)/deno fmt --check $(SCRIPTS)
	$(BIN)/deno check --frozen $(SCRIPTS)

# After a change to the dependencies: lock them, and export Binder's pins.
lock: $(UV)
	$(UV) lock --python $(PYTHON)
	$(UV) lock --python $(PYTHON) --project $(TENSORFLOW)
	$(UV) run --python $(PYTHON) deno install --config course/site/browser/deno.json
	$(UV) export --quiet --locked --extra lab --no-emit-project --no-hashes --no-annotate --no-header \
		--output-file .binder/requirements.txt

setup: $(UV)
	$(SYNC) --inexact

setup-all: $(UV)
	$(SYNC) --inexact --all-extras --group lint

# The browser tests use the Chromium on PATH, or else one that Playwright downloads.
browser: setup-all
	@command -v chromium || command -v chromium-browser || command -v google-chrome \
		|| $(BIN)/playwright install chromium \
		|| echo "No Chromium could be installed, so no PDF and no browser tests."

$(UV):
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'Python 3.11 or newer is needed. Try: make PYTHON=python3.12')"
	$(PYTHON) -m venv .tools
	.tools/bin/python -m pip install --quiet "uv>=0.9"
