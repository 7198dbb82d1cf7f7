PYTHON ?= python3
BIN := .venv/bin
DATA = $(or $(FAIRVEIL_DATA),$(error Set FAIRVEIL_DATA to the folder of public data sets))

.PHONY: demo test lint check-install benchmark models

demo: .venv/.base
	cat examples/tickets.csv
	$(BIN)/fairveil deidentify examples/tickets.csv

# One thread for each process, or they fight over the cores.
test: .venv/.dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check-install:
	PYTHON=$(PYTHON) scripts/check_install.sh

benchmark: .venv/.dev
	$(BIN)/pip install -q presidio-analyzer spacy-pkuseg
	$(BIN)/python benchmarks/peers.py
	$(BIN)/python benchmarks/accuracy.py $(DATA)
	$(BIN)/python benchmarks/speed.py $(DATA)
	$(BIN)/python benchmarks/service.py $(DATA)

models: .venv/.dev
	$(BIN)/python -m recipes.models $(DATA) build/models

.venv/.base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	touch $@

.venv/.dev: .venv/.base constraints.txt
	$(BIN)/pip install -q -c constraints.txt -e ".[train,ray,serve,pdf,dev]"
	touch $@
