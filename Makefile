PORT ?= 8501
PYTHON ?= python3
BIN := .venv/bin
QUICK := tests/test_imports.py tests/engine/test_contract.py tests/lessons tests/pages/test_projects.py \
	tests/kernels --ignore tests/kernels/test_cache.py

.PHONY: run test lint quick lowest bench chromium

run: .venv/.for-running
	$(BIN)/em-explorer --server.port $(PORT)

test: lint chromium
	$(BIN)/mypy
	$(BIN)/python -m pytest

lint: .venv/.for-developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	DENO_NO_UPDATE_CHECK=1 $(BIN)/deno lint --quiet

# Under a minute once the kernels are compiled, and no browser.
quick: lint
	$(BIN)/python -m pytest --quiet $(QUICK)

# The main job, from reading each kind of file to the pages, with the lowest versions that requirements.txt allows.
lowest:
	$(PYTHON) -m venv --clear .venv-lowest
	sed -E 's/>=([^,]*).*/==\1/' requirements.txt > .venv-lowest/pins.txt
	.venv-lowest/bin/python -m pip install --quiet --constraint .venv-lowest/pins.txt '.[dev]'
	.venv-lowest/bin/python -m pytest tests/reading tests/test_manual.py tests/pages/test_segments_page.py

# These two variables would hold the peers' BLAS below its best speed.
bench: .venv/.for-developing chromium
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python -m benchmarks

# Debian's own package where we may install it, as in a container; otherwise Playwright's download.
chromium: .venv/.for-developing
	@if command -v chromium >/dev/null; then :; \
	elif [ "$$(id -u)" = 0 ] && grep -qsx ID=debian /etc/os-release; then apt-get update && apt-get install -y chromium; \
	else $(BIN)/playwright install chromium; fi

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.for-running: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.for-developing: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/.for-running
