# Needs Python 3.11 or later and make. The first target that you run installs the rest in .venv.
ifeq ($(OS),Windows_NT)
$(error This Makefile needs Linux, macOS or WSL. README.md has the plain commands for Windows)
endif

PYTHON ?= python3
VENV ?= .venv
JOBS ?= 2

BIN := $(VENV)/bin
READY := $(VENV)/.installed
SITE := _build/html/index.html
CHAPTERS ?= $(sort $(wildcard book/*.ipynb))
IN_PARALLEL := -q -n $(JOBS) --dist loadfile
PYTEST := $(BIN)/pytest $(IN_PARALLEL)
QUICK := -m "not site and not slow"
LIBRARY := $(QUICK) --ignore tests/book --ignore tests/claims tests dtexplain
# An older dependency can break what calls pandas, scikit-learn, SciPy or matplotlib. Another Python
# can break what leans on the standard library: pickles, signatures, processes and SQLite.
# Neither repeats the searches by brute force, the studies or the judging of learners on noisy
# tables, but both run every doctest. scikit-learn's own checks turn on its version, not on Python's.
BOTH := dtexplain tests/course tests/datasets tests/io tests/released tests/experiments/test_command.py
OLDEST := $(BOTH) tests/columns tests/estimators tests/explain tests/plot \
	-k "not drifted and not test_noisy_tables"
OTHER_PYTHON := $(BOTH) tests/estimators/test_contract.py tests/explain/test_sql.py \
	-k "not test_scikit_learn_checks"
NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 11))'

# Each job has one core, so NumPy's own threads would only compete.
export OMP_NUM_THREADS := 1
export OPENBLAS_NUM_THREADS := 1
# Without bytecode, each of the many kernels would compile pandas and scikit-learn again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: help book lab edit handouts problem-sets slides pdf refresh test lint pytest test-library \
	test-site test-slow test-long test-on test-oldest lock clean

help: ## list the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "make %-12s %s\n", $$1, $$2}' Makefile

book: $(READY) ## run every chapter and build the site in _build/html
	$(BIN)/jupyter-book build --all --warningiserror --keep-going .

# plain_lab turns off the MyST renderer, which suits the sources but loses the copies' formulas.
lab: $(READY) ## open your own copy of the chapters, in notebooks/, in JupyterLab
	$(BIN)/python tools/handouts.py notebooks --solutions
	JUPYTER_CONFIG_PATH="$(CURDIR)/tools/plain_lab" $(BIN)/jupyter-lab notebooks/welcome.ipynb

edit: $(READY) ## open the chapters' sources in JupyterLab, to change the book itself
	$(BIN)/jupyter-lab book/welcome.ipynb

handouts: $(READY) ## write the chapters without solutions to _build/handouts
	$(BIN)/python tools/handouts.py _build/handouts

problem-sets: $(READY) ## write the marked work from a secret SEED=... to course/, or to COURSE=...
	PYTHONPATH=tools $(BIN)/python -m problem_sets "$(or $(COURSE),course)" --seed="$$SEED"

slides: $(READY) $(SITE) ## write a deck for each chapter to _build/slides
	$(BIN)/python tools/slides.py _build/html _build/slides

pdf: $(READY) $(SITE) ## print the site to _build/dtexplain.pdf (needs Chromium)
	$(BIN)/python tools/pdf.py _build/html _build/dtexplain.pdf

refresh: $(READY) ## rewrite the stored outputs of all chapters, or of CHAPTERS=...
	echo $(CHAPTERS) | xargs -n 1 -P $(JOBS) $(BIN)/python tools/refresh.py

# mypy uses one core, so the tests do not wait for it.
test: $(READY) ## ruff, mypy, the tests, the doctests and every chapter under strict nbval
	@$(MAKE) --no-print-directory -j 2 lint pytest

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

pytest: $(READY)
	$(PYTEST) $(QUICK) --nbval tests dtexplain $(CHAPTERS)

test-library: $(READY) ## the library's tests and doctests alone
	$(PYTEST) $(LIBRARY)

test-site: $(READY) $(SITE) ## check the site, the PDF and JupyterLab (needs Chromium)
	$(PYTEST) -m site tests/book

test-slow: $(READY) $(SITE) ## follow the set-up steps afresh, and run edited chapters (needs Chromium)
	$(PYTEST) -m slow tests

test-long: $(READY) $(SITE) ## test-site and test-slow in one run, which keeps every job busy
	$(PYTEST) -m "site or slow" tests

test-on: $(READY) ## test the library on another Python: make test-on PYTHON=python3.13
	$(BIN)/uv venv --quiet --clear --python $(PYTHON) .venv-other
	grep == requirements.txt > .venv-other/pins.txt
	$(BIN)/uv pip install --quiet --python .venv-other --constraints .venv-other/pins.txt \
		--requirements pyproject.toml --extra test --editable .
	.venv-other/bin/pytest $(IN_PARALLEL) $(QUICK) $(OTHER_PYTHON)

test-oldest: $(READY) ## test the library at the lower bounds of pyproject.toml (Python 3.11)
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-oldest
	$(BIN)/uv pip install --quiet --python .venv-oldest --resolution lowest-direct \
		--requirements pyproject.toml --extra test --editable .
	.venv-oldest/bin/pytest $(IN_PARALLEL) $(QUICK) $(OLDEST)

# "fewest" keeps one scikit-learn and one NumPy for all Pythons, so that stored outputs hold on each.
lock: $(READY) ## bring requirements.txt into line with pyproject.toml
	echo "-e .[dev]" | $(BIN)/uv pip compile - --quiet --universal --python-version 3.11 \
		--fork-strategy fewest --no-annotate --custom-compile-command "make lock" -o requirements.txt

clean: ## remove what was built
	rm -rf _build

$(SITE): _config.yml _toc.yml requirements.txt \
		$(shell find book dtexplain tools -type f -not -path '*/.*' -not -name '*.pyc')
	$(MAKE) book

# An environment whose Python is gone, too old or without pip is made again.
$(BIN)/python: ;
$(READY): requirements.txt pyproject.toml $(BIN)/python
	@if ! { $(BIN)/python $(NEW_ENOUGH) && $(BIN)/python -m pip --version; } >/dev/null 2>&1; then \
		$(PYTHON) $(NEW_ENOUGH) || { \
			echo "PYTHON must be 3.11 or later, and $(PYTHON) is not. Name one: make PYTHON=python3.12 ..." >&2; \
			exit 1; }; \
		$(PYTHON) -m venv $(if $(wildcard $(VENV)/pyvenv.cfg),--clear) $(VENV); \
	fi
	$(BIN)/python -m pip install --quiet $$(grep '^uv==' requirements.txt)
	$(BIN)/uv pip install --quiet --python $(BIN)/python -r requirements.txt
	touch $@
