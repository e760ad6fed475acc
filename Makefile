PYTHON ?= python3
BIN := .venv/bin
# Processes that run the tests. Each holds its own models in memory.
WORKERS ?= 2

.PHONY: run test quick lint

run: .venv/installed
	$(BIN)/clozeplaus

test: lint
	$(BIN)/pytest --numprocesses $(WORKERS) --dist loadfile

quick: .venv/installed-dev
	$(BIN)/pytest --quick

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	sh scripts/install-cpu-torch.sh $(BIN)/python
	$(BIN)/pip install --requirement requirements.txt --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --requirement requirements.txt --editable '.[dev]'
	touch $@
