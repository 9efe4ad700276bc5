PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL ?= $(BIN)/python -m pip install
EXTENSIONS := $(shell find ext -type f)

.PHONY: install demo test lint
install: $(VENV)/installed-demo

$(VENV)/installed-%: pyproject.toml setup.py $(EXTENSIONS)
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(INSTALL) --quiet --editable ".[$*]"
	touch $@

# A study that is there already is resumed, so the demo can be run again.
demo: install
	test -f demo/simlex999.txt || $(BIN)/python -m ctxopt.data.demo demo
	for name in demo-windows demo-bags; do \
	    if $(BIN)/ctxopt study list | grep -q "^$$name "; then $(BIN)/ctxopt study run $$name; \
	    else $(BIN)/ctxopt study create studies/$$name.toml; fi || exit; \
	done

test: $(VENV)/installed-test
	$(BIN)/pytest --numprocesses=2 --dist=worksteal

lint: $(VENV)/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(abspath $(BIN)):$$PATH" cython-lint $(filter %.pyx %.pxd,$(EXTENSIONS))
	$(BIN)/mypy
	$(BIN)/lint-imports
