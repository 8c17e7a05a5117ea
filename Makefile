# `make report` and `make test` each install all they need into .venv/ first.

CONDA := $(shell command -v micromamba || command -v mamba || command -v conda)
READY := .venv/.ready
PEERS := .venv/.peers

# conda's Quarto works only in an activated environment.
ifeq ($(CONDA),)
RUN = env PATH="$(CURDIR)/.venv/bin:$$PATH"
else
RUN = "$(CONDA)" run $(if $(filter conda,$(notdir $(CONDA))),--no-capture-output) -p "$(CURDIR)/.venv"
endif

.PHONY: report test lint bench accuracy install pins

report: $(READY)
	$(RUN) env QUARTO_PYTHON="$(CURDIR)/.venv/bin/python" quarto render

test: $(READY)
	$(RUN) python -m pytest --numprocesses auto --dist loadgroup

lint: $(READY)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports

bench: $(PEERS)
	$(RUN) python benchmarks/speed.py $(ONLY)

accuracy: $(PEERS)
	$(RUN) python benchmarks/accuracy.py
	$(RUN) python benchmarks/verdicts.py
	$(RUN) python benchmarks/planted.py
	$(RUN) python benchmarks/planted_shapes.py
	$(RUN) python benchmarks/planted_market.py

install: $(READY)

$(READY): .python-version environment.yml requirements.txt pyproject.toml assets/kernel/kernel.json
ifeq ($(CONDA),)
	test -x .venv/bin/python || python$$(cat .python-version) -m venv .venv
	$(RUN) sh -c 'command -v quarto || python -m pip install quarto-cli'
else
	rm -rf .venv
	"$(CONDA)" env create --yes --quiet --prefix "$(CURDIR)/.venv" --file environment.yml
endif
	$(RUN) python -m pip install --quiet --requirement requirements.txt
	$(RUN) python -m pip install --quiet --no-deps --editable .
	touch $@

$(PEERS): $(READY)
	$(RUN) python -m pip install --quiet --constraint requirements.txt --editable ".[bench]"
	touch $@

# Needs uv. Run it after changing the dependencies in pyproject.toml.
pins:
	uv pip compile pyproject.toml --extra dev --universal --upgrade --python-version $$(cat .python-version) \
		--no-header --no-annotate --quiet --output-file requirements.txt
