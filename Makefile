PYTHON ?= python3
BIN := .venv/bin

.PHONY: verify test lint bench coq

verify: .venv/.product
	$(BIN)/verify check --tables tables

test: .venv/.tools
	$(BIN)/pytest -q -n auto

lint: .venv/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

coq: .venv/.tools
	MAKEFLAGS=-j2 $(BIN)/pytest -q tests/coq/confirm_*.py

bench: .venv/.tools
	for benchmark in tests/bench/bench_*.py; do $(BIN)/python $$benchmark || missed=1; done; test -z "$$missed"

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.tools: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/.product
