PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
SAMPLE := _build/sample-course

# Many tests wait for a browser or a time limit, so three workers keep two cores busy.
WORKERS ?= 3
PYTEST := "$(BIN)/pytest" --numprocesses=$(WORKERS) --dist=loadfile --no-loadscope-reorder

.PHONY: all book sample quick test firefox clean

all: book sample
	@echo
	@echo "The book:         _build/html/index.html"
	@echo "Sample grades:    $(SAMPLE)/grades.csv"
	@echo "Sample feedback:  $(SAMPLE)/feedback/sample-partly-right/cost/cost.html"

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	"$(BIN)/python" -m pip install --quiet --editable ".[book,dev]"
	touch $@

book: .venv/installed
	"$(BIN)/jupyter-book" build . --warningiserror --keep-going

sample: .venv/installed
	rm -rf $(SAMPLE)
	"$(BIN)/backprop" init $(SAMPLE)
	"$(BIN)/python" -m autograder.sample $(SAMPLE)
	cd $(SAMPLE) && "$(BIN)/nbgrader" autograde cost
	cd $(SAMPLE) && "$(BIN)/nbgrader" generate_feedback cost --log-level=WARN
	cd $(SAMPLE) && "$(BIN)/nbgrader" export --assignment cost && cut -d, -f4,10- grades.csv

quick: .venv/installed
	$(PYTEST) --quiet -m "not slow"

test: .venv/installed
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	@if command -v npx >/dev/null; then npx --yes @biomejs/biome@2.6.12 ci --error-on-warnings; \
	else echo "The JavaScript lint was skipped, because npm is not installed."; fi
	$(PYTEST)

# Needs Firefox, so it is no part of `make test`.
firefox: book
	"$(BIN)/python" -m pip install --quiet marionette-driver
	BOOK_HTML=_build/html "$(BIN)/pytest" tests/in_firefox.py

clean:
	rm -rf _build

.PHONY: test-wasm test-windows

test-wasm: .venv/installed
	"$(BIN)/python" -m pip install --quiet --editable ".[wasm]"
	$(PYTEST) -m wasm

test-windows: .venv/installed
	tests/platforms/wine.sh "$(BIN)/python"
