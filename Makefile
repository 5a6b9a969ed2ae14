PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile
PROJECT := -c constraints.txt -e ".[chess,openspiel,s3,serve,dev]"

# Without stored bytecode, each process that a test starts would compile torch and Ray again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: setup demo test test-all lint

setup: .venv/.installed

# uv is much quicker, but only pip reads pip's settings, such as where to find a CPU build of torch.
.venv/.installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(PIP) -c constraints.txt uv torch
	$(BIN)/uv pip install --quiet --python $(BIN)/python $(PROJECT) || $(PIP) $(PROJECT)
	touch $@

demo: setup
	$(BIN)/league train connect-four --out runs/demo --minutes 2
	$(BIN)/league puzzles runs/demo
	$(BIN)/league advise runs/demo --moves 4453

test: setup
	$(BIN)/python -m pytest -n 2 --dist worksteal -m "not extended"

test-all: setup
	$(BIN)/python -m pytest -n 2 --dist worksteal

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
