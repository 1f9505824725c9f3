# Each target makes the virtual environment and installs what it needs. `make help` lists them.

PYTHON ?= python3
VENV ?= .venv
FUZZ_SECONDS ?= 600
BIN := $(abspath $(VENV))/bin
export PATH := $(BIN):$(PATH)
MAKEFLAGS += --no-print-directory

CORE := pyproject.toml CMakeLists.txt $(shell find kernels_c widgets/voila -type f)
C_FILES := $(shell find kernels_c tests/c -name '*.[ch]')
NOTEBOOKS := $(wildcard notebooks/*.ipynb)
LESSONS := $(filter-out notebooks/tour.ipynb,$(NOTEBOOKS))
ROOT_FLAG := $(if $(filter 0,$(shell id -u)),--allow-root)

# Stored outputs have to hold on any processor.
PINNED := WORKBENCH_ISA=baseline WORKBENCH_PROGRESS=0
NBVAL := $(PINNED) $(BIN)/pytest --nbval --nbval-current-env

.PHONY: help lab dashboard demo test test-all test-rest test-c test-wheel lint format widgets \
	notebooks bench fuzz clean
.PRECIOUS: $(VENV)/installed-%

help:
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-11s %s\n", $$1, $$2 }' Makefile

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"Python 3.11 or newer is needed; name one with make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed-%: $(CORE) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@

widgets/node_modules: widgets/package-lock.json
	cd widgets && npm ci
	@touch $@

lab: $(VENV)/installed-demo ## Open the tour in JupyterLab; FLAGS go to the server
	$(BIN)/jupyter lab $(ROOT_FLAG) $(FLAGS) notebooks/tour.ipynb

dashboard: $(VENV)/installed-demo ## Open the tour in Voila; FLAGS go to the server
	$(BIN)/voila --template=workbench $(FLAGS) notebooks/tour.ipynb

demo: $(VENV)/installed-demo ## Profile, train and write a report, with no browser
	$(BIN)/workbench demo

test: $(VENV)/installed-test ## Run the Python tests and the tour
	$(BIN)/pytest
	$(NBVAL) notebooks/tour.ipynb

test-all: test test-rest ## Also run the other notebooks and the browser tests

test-rest: $(VENV)/installed-test
	$(if $(LESSONS),$(NBVAL) $(LESSONS))
	$(BIN)/pytest tests/browser

test-c: $(VENV)/installed-dev ## Build the C core strictly, and test it under sanitizers
	$(BIN)/cmake -S . -B build/strict -DCMAKE_BUILD_TYPE=Release -DWB_WERROR=ON
	$(BIN)/cmake -S . -B build/sanitized -DCMAKE_BUILD_TYPE=RelWithDebInfo -DWB_WERROR=ON \
		-DWB_SANITIZE=ON -DWB_EMULATE_AVX512=ON
	for kind in strict sanitized; do \
		$(BIN)/cmake --build build/$$kind --parallel 4 && \
		$(BIN)/ctest --test-dir build/$$kind --output-on-failure || exit 1; \
	done

fuzz: $(VENV)/installed-dev ## Fuzz the CSV parser under sanitizers for FUZZ_SECONDS
	@command -v clang >/dev/null || { echo "Fuzzing needs Clang and its libFuzzer"; exit 1; }
	$(BIN)/cmake -S . -B build/fuzz -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=RelWithDebInfo \
		-DWB_WERROR=ON -DWB_SANITIZE=ON -DWB_FUZZ=ON
	$(BIN)/cmake --build build/fuzz --parallel 4 --target fuzz_csv
	mkdir -p build/fuzz/corpus
	build/fuzz/tests/c/fuzz_csv build/fuzz/corpus -dict=tests/c/fuzz_csv.dict -max_len=600 \
		-max_total_time=$(FUZZ_SECONDS) -artifact_prefix=build/fuzz/

test-wheel: $(VENV)/installed-dev ## Install a wheel, and the last commit, in new environments
	PYTHON=$(BIN)/python bash tests/install.sh

lint: $(VENV)/installed-dev widgets/node_modules ## Check style, types, imports and built files
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/clang-format --dry-run --Werror $(C_FILES)
	cd widgets && npm run --silent check && node build.js ../build/static
	diff -r build/static workbench/widgets/static --brief || { echo "Run make widgets"; exit 1; }

format: $(VENV)/installed-dev widgets/node_modules ## Format the Python, C and TypeScript
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(BIN)/clang-format -i $(C_FILES)
	cd widgets && npm run --silent format

widgets: widgets/node_modules ## Rebuild the committed front end, which needs Node
	cd widgets && npm run --silent build

notebooks: $(VENV)/installed-test ## Rerun the notebooks and store their outputs
	$(PINNED) $(BIN)/python tests/refresh_notebooks.py $(NOTEBOOKS)

bench: $(VENV)/installed-bench ## Time the workbench beside its peers; ONLY=name runs one workload
	$(BIN)/python -m tests.benchmarks $(ONLY)

clean: ## Remove the environment and everything built
	rm -rf $(VENV) build widgets/node_modules
