PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile
PROJECT := -c constraints.txt -e ".[chess,openspiel,s3,serve,dev]"

# Without stored bytecode, each process that a test starts would compile torch and Ray again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: setup demo test test-all test-lowest lint

setup: .venv/.installed

# uv is much quicker, but only pip reads pip's settings, such as where to find a CPU build of torch.
.venv/.installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(PIP) -c constraints.txt uv torch
	$(BIN)/uv pip install --quiet --python $(BIN)/python $(PROJECT) || $(PIP) $(PROJECT)
	touch $@

# Two minutes from random weights, against an hour of tree search at about equal time a move.
demo: setup
	$(BIN)/league train chess --out runs/demo-chess --minutes 2
	$(BIN)/league match runs/demo-chess builtin:chess-alphazero --games 100 --simulations 300 --set-b simulations=1200
	$(BIN)/league advise runs/demo-chess --position "2rr3k/pp3pp1/1nnqbN1p/3pN3/2pP4/2P3Q1/PPB4P/R4RK1 w - - 0 1"

test: setup
	$(BIN)/python -m pytest -n 2 --dist worksteal -m "not extended"

test-all: setup
	$(BIN)/python -m pytest -n 2 --dist worksteal

# The lowest versions that pyproject.toml allows, and a few tests of each. PYTHON may be another
# Python. torch stays at its tested version, unless TORCH names one.
LOWEST ?= .venv-lowest
TORCH ?= -c constraints.txt torch
LOWEST_PIP := $(BIN)/uv pip install --python $(LOWEST)/bin/python
test-lowest: setup
	test -x $(LOWEST)/bin/python || $(PYTHON) -m venv $(LOWEST)
	$(LOWEST)/bin/python -m pip install --quiet --disable-pip-version-check --no-compile $(TORCH)
	$(LOWEST_PIP) --resolution lowest-direct --only-binary :all: --no-binary chess \
		--no-binary selfplay-league -e ".[chess,s3,serve]"
	$(LOWEST_PIP) httpx "moto[s3]" pytest pytest-timeout
	NUMBA_CACHE_DIR=$(abspath $(LOWEST))/kernels $(LOWEST)/bin/python -m pytest $$(cat tests/lowest.txt)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
