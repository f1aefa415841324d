PYTHON ?= python3
# Passed on to Snakemake, such as ARGS="--config data_dir=/data offline=True".
ARGS ?=

.PHONY: all test test-oldest lint benchmark

all: .venv
	.venv/bin/snakemake all --cores all $(ARGS)

# Tests start hundreds of jobs, which would each compile the library where Python may not write bytecode.
test: .venv
	.venv/bin/python -m compileall -q scripts
	.venv/bin/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup

# On the lower bounds of pyproject.toml. They have wheels for Python 3.11.
test-oldest:
	$(PYTHON) -m venv --clear .venv/oldest
	sed -nE '/^dependencies/,/^]/s/ *"([a-z-]+).*>=([0-9.]+).*/\1==\2/p' pyproject.toml > .venv/oldest/bounds.txt
	.venv/oldest/bin/pip install --quiet --constraint .venv/oldest/bounds.txt --editable ".[dev]"
	.venv/oldest/bin/pytest

lint: .venv
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/snakefmt --check Snakefile rules
	.venv/bin/snakemake --lint

benchmark: .venv
	.venv/bin/python benchmarks/run.py $(ARGS)

# Needs Graphviz. `key` is an input of every rule, and would hide the rest.
docs/rules.svg: .venv Snakefile $(wildcard rules/*)
	.venv/bin/snakemake dct_dpa demo --rulegraph | dot -Gnodesep=0.15 -Granksep=0.25 | gvpr -c 'N[label=="key"]{delete($$G,$$)}' | dot -Tsvg >$@

.venv: .venv/installed

# A file of its own, so that an install that was cut short is done again. An environment keeps its first Python.
.venv/installed: pyproject.toml envs/constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("Subband needs Python 3.11 or newer: make PYTHON=python3.12" if sys.version_info < (3, 11) else 0)'
	test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --constraint envs/constraints.txt --editable ".[dev]"
	touch $@
