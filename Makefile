# Each target makes the virtual environment and installs what it needs. `make help` lists them.

PYTHON ?= python3
VENV ?= .venv
FUZZ_SECONDS ?= 600
BIN := $(abspath $(VENV))/bin
export PATH := $(BIN):$(PATH)
MAKEFLAGS += --no-print-directory

CORE := pyproject.toml CMakeLists.txt $(shell find kernels_c widgets/lab/prebuilt widgets/voila -type f)
C_FILES := $(shell find kernels_c tests/c -name '*.[ch]')
NOTEBOOKS := $(wildcard notebooks/*.ipynb)
NODE_MODULES := widgets/node_modules widgets/lab/node_modules
PARALLEL := --numprocesses=auto --maxprocesses=4
ROOT_FLAG := $(if $(filter 0,$(shell id -u)),--allow-root)

# Stored outputs have to hold on any processor.
PINNED := WORKBENCH_ISA=baseline WORKBENCH_PROGRESS=0
NBVAL := $(PINNED) $(BIN)/pytest --nbval --nbval-current-env

.PHONY: help lab dashboard demo docs test test-all test-course test-browser test-c test-arm \
	test-torch test-models test-wheel test-binder coverage lint format widgets notebooks bench fuzz clean
.PRECIOUS: $(VENV)/installed-%

help:
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-12s %s\n", $$1, $$2 }' Makefile

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"Python 3.11 or newer is needed; name one with make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed-%: $(CORE) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@

%/node_modules: %/package-lock.json
	cd $* && npm ci
	@touch $@

lab: $(VENV)/installed-course ## Open the tour in JupyterLab; FLAGS go to the server
	$(BIN)/jupyter lab $(ROOT_FLAG) $(FLAGS) notebooks/tour.ipynb

dashboard: $(VENV)/installed-demo ## Serve the dashboards; FLAGS go to the server
	$(BIN)/workbench dashboard $(FLAGS)

demo: $(VENV)/installed-demo ## Profile, train and write a report, with no browser
	$(BIN)/workbench demo

docs: $(VENV)/installed-dev ## Test the manual's examples and links, and build it in build/docs
	$(BIN)/pytest tests/manual
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env --builder html \
		--doctree-dir build/doctrees docs build/docs

test: $(VENV)/installed-test ## Run the Python tests and the tour
	$(BIN)/pytest -m "not torch and not models" $(PARALLEL) --dist=loadfile
	$(NBVAL) notebooks/tour.ipynb

test-all: test test-course test-browser ## Also run the course and the browser tests

test-course: $(VENV)/installed-test ## Compare what each lesson and solution prints with what is stored
	$(BIN)/pytest tests/course -m "not models"

test-browser: $(VENV)/installed-test ## Drive JupyterLab and Voila; FLAGS go to pytest
	$(BIN)/pytest tests/browser $(FLAGS)

test-torch: $(VENV)/installed-torch ## Run the tests that compare with PyTorch
	$(BIN)/pytest -m "torch and not models"

test-models: $(VENV)/installed-torch ## Download two text models; compare them with transformers, and run their lesson
	$(BIN)/pytest -m models tests/text tests/course

coverage: $(VENV)/installed-dev ## Fail unless the tests cover the autodiff and its C kernels
	$(BIN)/python tests/coverage_gate.py

test-c: $(VENV)/installed-dev ## Build the C core strictly, and test it under sanitizers
	$(BIN)/cmake -S . -B build/strict -DCMAKE_BUILD_TYPE=Release -DWB_WERROR=ON
	$(BIN)/cmake -S . -B build/sanitized -DCMAKE_BUILD_TYPE=RelWithDebInfo -DWB_WERROR=ON \
		-DWB_SANITIZE=ON -DWB_EMULATE_AVX512=ON
	for kind in strict sanitized; do \
		$(BIN)/cmake --build build/$$kind --parallel 4 && \
		$(BIN)/ctest --test-dir build/$$kind --output-on-failure || exit 1; \
	done

test-arm: $(VENV)/installed-dev ## Cross-compile the C core for aarch64, and test it under QEMU
	@command -v aarch64-linux-gnu-gcc >/dev/null && command -v qemu-aarch64 >/dev/null || \
		{ echo "This needs Debian's gcc-aarch64-linux-gnu, libc6-dev-arm64-cross and qemu-user"; exit 1; }
	$(BIN)/cmake -S . -B build/aarch64 --toolchain tests/c/aarch64.cmake -DCMAKE_BUILD_TYPE=Release \
		-DWB_WERROR=ON
	$(BIN)/cmake --build build/aarch64 --parallel 4
	$(BIN)/ctest --test-dir build/aarch64 --output-on-failure

fuzz: $(VENV)/installed-dev ## Fuzz the CSV parser under sanitizers for FUZZ_SECONDS
	@command -v clang >/dev/null || { echo "Fuzzing needs Clang and its libFuzzer"; exit 1; }
	$(BIN)/cmake -S . -B build/fuzz -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=RelWithDebInfo \
		-DWB_WERROR=ON -DWB_SANITIZE=ON -DWB_FUZZ=ON
	$(BIN)/cmake --build build/fuzz --parallel 4 --target fuzz_csv
	mkdir -p build/fuzz/corpus
	build/fuzz/tests/c/fuzz_csv build/fuzz/corpus -dict=tests/c/fuzz_csv.dict -max_len=600 \
		-max_total_time=$(FUZZ_SECONDS) -artifact_prefix=build/fuzz/

test-wheel: $(VENV)/installed-dev ## Install a wheel and the last commit anew, and use them
	PYTHON=$(BIN)/python bash tests/install.sh

test-binder: $(VENV)/installed-dev ## Replay Binder's steps on the last commit, and open its links
	PYTHON=$(BIN)/python bash tests/binder.sh

lint: $(VENV)/installed-dev $(NODE_MODULES) ## Check style, types, imports and built files
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/clang-format --dry-run --Werror $(C_FILES)
	cd widgets && npm run --silent check && node build.js ../build/static
	diff -r build/static workbench/widgets/static --brief || { echo "Run make widgets"; exit 1; }
	cd widgets/lab && npm run --silent check && npm run --silent build ../../build/lab
	diff -r build/lab widgets/lab/prebuilt --brief || { echo "Run make widgets"; exit 1; }

format: $(VENV)/installed-dev widgets/node_modules ## Format the Python, C and TypeScript
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(BIN)/clang-format -i $(C_FILES)
	cd widgets && npm run --silent format

widgets: $(NODE_MODULES) ## Rebuild the committed front end, which needs Node
	cd widgets && npm run --silent build
	cd widgets/lab && npm run --silent build

notebooks: $(VENV)/installed-test ## Rerun the notebooks and store their outputs
	$(PINNED) $(BIN)/python -m tests.refresh_notebooks $(NOTEBOOKS)

bench: $(VENV)/installed-bench ## Time the workbench beside its peers; ONLY=name runs one workload
	$(BIN)/python -m tests.benchmarks $(ONLY)

clean: ## Remove the environment and everything built
	rm -rf $(VENV) build $(NODE_MODULES)
