PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL ?= $(BIN)/python -m pip install
EXTENSIONS := $(shell find ext -type f)
# Idle BLAS threads spin, and would take the cores from the other process.
PARALLEL_PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses=2 --dist=worksteal

.PHONY: install demo test test-downloads quick lint
install: $(VENV)/installed-demo

$(VENV)/installed-%: pyproject.toml setup.py $(EXTENSIONS)
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(INSTALL) --quiet --editable ".[$*]"
	touch $@

# A study that is there already is resumed, so the demo can be run again.
demo: install
	test -f demo/synonyms.txt || $(BIN)/python -m ctxopt.data.demo demo
	if $(BIN)/ctxopt study list | grep -q "^demo-auto "; then $(BIN)/ctxopt study run demo-auto; \
	else $(BIN)/ctxopt study create studies/demo-auto.toml; fi
	$(BIN)/ctxopt study export demo-auto -o demo/model/
	$(BIN)/ctxopt neighbours demo/model/ money --count 5
	$(BIN)/ctxopt search demo/model/ --corpus demo/speeches "the cost of health care" --count 3

test: $(VENV)/installed-test
	$(PARALLEL_PYTEST)

test-downloads: $(VENV)/installed-test
	$(BIN)/pytest -m downloads

# The tests that start no server and few studies.
QUICK := contexts corpus data embedder evaluation ingredients samplers training \
    study/test_create.py study/test_export.py study/test_leaks.py study/test_made_up_outcomes.py
quick: $(VENV)/installed-test
	$(PARALLEL_PYTEST) $(addprefix tests/,$(QUICK))

lint: $(VENV)/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(abspath $(BIN)):$$PATH" cython-lint $(filter %.pyx %.pxd,$(EXTENSIONS))
	$(BIN)/mypy
	$(BIN)/lint-imports
