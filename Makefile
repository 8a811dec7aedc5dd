# Needs only Python 3.11+, make and git. Everything else is installed under .venv and .tools.

PYTHON ?= python3
JOBS ?= $(shell nproc)
STARTED := $(shell date +%s)
export PATH := $(CURDIR)/.venv/bin:$(CURDIR)/.tools/bin:$(PATH)

PIP = .venv/bin/python -m pip install --quiet --disable-pip-version-check
PYTEST = .venv/bin/pytest -n $(JOBS) --dist worksteal
sources = $(shell find hw hls constraints examples host tests tools -name '$(1)' 2>/dev/null | sort)
c_sources = $(foreach kind,c h cpp hpp,$(call sources,*.$(kind)))

.DEFAULT_GOAL := help
.PHONY: help setup demo test quick sweep faults guest-test fuzz formal sage mutate soc
.PHONY: lint lint-python lint-others format registers wrappers answers host-bench report figures clean

help: ## List these targets
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | expand -t 12

demo: .venv/.demo ## Encrypt and decrypt a file on the simulated card, and check the result
	@.venv/bin/python tools/demo.py

test: lint ## Set up, lint, type-check and run the tests, and say where the time went
	STARTED=$(STARTED) $(PYTEST)

quick: setup ## The tests that need few builds
	$(PYTEST) -m 'not (slow or sweep or soak or formal)'

sweep: setup .venv/.soc ## The long tests: each legal value of each parameter, and the matrix of designs
	$(PYTEST) -m sweep

faults: setup ## Every injected fault, and the soak
	$(PYTEST) tests/faults tests/driver tests/checks/test_seeded_*.py -m ''

guest-test: setup ## The drivers under a real kernel, in QEMU: make guest-test [XDMA_MODULE=xdma.ko]
	XDMA_MODULE='$(XDMA_MODULE)' .venv/bin/pytest tests/guest -m ''

fuzz: setup ## Every parser, with its full count of inputs
	$(PYTEST) tests/fuzz -m ''

formal: setup ## Every proof
	$(PYTEST) tests/formal -m ''

sage: setup build/sage/.installed ## Judge PRESENT and Mini-AES by SageMath, which takes 1 GB to install
	.venv/bin/pytest tests/system/test_packages.py -m sage

mutate: setup ## Put 100 seeded faults into the RTL and the host, and count those caught: make mutate [SEED=N]
	.venv/bin/python tools/mutation/mutate.py $(if $(SEED),--seed=$(SEED))

soc: setup .venv/.soc ## Run ChaCha20-Poly1305 on a RISC-V system, in hardware and in C: make soc [RECORD=1]
	.venv/bin/python examples/soc/run.py $(if $(filter-out 0,$(RECORD)),--record)

lint: setup ## Verilator -Wall, Verible, ruff, mypy, import-linter, clang-format and tclint
	@$(MAKE) --no-print-directory -j $(JOBS) --output-sync lint-python lint-others

lint-python:
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	@# The ciphers' models all have one module name, so mypy takes them one at a time.
	printf '%s\n' hw/ciphers/*/model.py | xargs -n 1 .venv/bin/mypy
	.venv/bin/lint-imports --no-cache

lint-others:
	.venv/bin/clang-format --dry-run --Werror $(c_sources)
	.venv/bin/verible-verilog-lint $(call sources,*.sv)
	$(if $(call sources,*.tcl),.venv/bin/tclint $(call sources,*.tcl) $(call sources,*.xdc))
	.venv/bin/python tools/generate_registers.py --check
	.venv/bin/python tools/generate_wrappers.py --check
	.venv/bin/python tools/lint_rtl.py
	.venv/bin/python tools/lint_peripheral.py

format: setup ## Format the Python, the C and the C++
	.venv/bin/ruff format .
	.venv/bin/clang-format -i $(c_sources)

registers: setup ## Regenerate the RTL, Python, C and docs of the register maps
	.venv/bin/python tools/generate_registers.py

wrappers: setup ## Regenerate the AXI-Stream wrappers' table of ciphers, and their file lists
	.venv/bin/python tools/generate_wrappers.py

answers: setup ## Regenerate the known answers that every card is checked against
	cd tests && ../.venv/bin/python -m support.answers

host-bench: setup ## The host's ceiling, with a stand-in for the card: make host-bench [RECORD=1]
	.venv/bin/python tools/host_bench/host_bench.py $(if $(filter-out 0,$(RECORD)),--record)

report: setup ## Record the job-size sweep, and draw build/report and the pictures in docs/
	mkdir -p build
	.venv/bin/cipherpipe bench --device sim --sweep --json > build/bench.json \
	  $$(.venv/bin/cipherpipe pnr --list | grep -e -mixed | sed 's/^/--design /')
	mv build/bench.json bitstreams/results/bench/sweep.json
	.venv/bin/cipherpipe report -o build/report
	.venv/bin/python tools/update_figures.py

figures: setup ## Bring the pictures and the study's tables in docs/ up to date with the recorded results
	.venv/bin/python tools/update_figures.py

include tools/make/measure.mk tools/make/leakage.mk tools/make/vivado.mk hls/hls.mk

setup: .tools/.installed ## Install the development tools

clean: ## Remove builds and installed tools
	rm -rf build .venv .tools

.venv/.demo: pyproject.toml $(wildcard host/cipherpipe/native/*.[ch])
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
	  "cipherpipe needs Python 3.11 or later: run make PYTHON=/path/to/python3.11")'
	test -x .venv/bin/python || $(PYTHON) -m venv .venv
	$(PIP) --editable '.[demo]'
	@touch $@

.venv/.dev: .venv/.demo
	$(PIP) --editable '.[dev]'
	@touch $@

.venv/.soc: .venv/.dev
	$(PIP) --editable '.[soc]'
	@touch $@

build/sage/.installed:
	$(PYTHON) -m venv build/sage
	build/sage/bin/python -m pip install --quiet --disable-pip-version-check --no-compile \
	  $(foreach part,modules brial pari,passagemath-$(part)==10.8.13)
	@touch $@

.tools/.installed: tools/fetch_tools.py .venv/.dev
	.venv/bin/python tools/fetch_tools.py .tools
	@touch $@
