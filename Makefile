VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
BIN := .venv/bin
export DVC_NO_ANALYTICS := 1

.PHONY: demo test lint docs builtin bench lock image cluster-check

demo: .venv/installed  ## Run the main job on simulated volumes
	$(BIN)/dvc repro
	@echo "The report is reports/index.html."

test: .venv/installed
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed  ## Write the manual's generated page and picture
	$(BIN)/python docs/tools/settings_page.py > docs/settings.md
	$(BIN)/python docs/tools/angles_picture.py docs/images/angles.png

builtin: .venv/installed  ## Train the package's own 2D model anew, on simulation alone
	test -d build/builtin || $(BIN)/coxa init build/builtin --profile frames
	cd build/builtin && ../../$(BIN)/dvc repro
	rm -rf src/coxa/builtin && cp -r build/builtin/models src/coxa/builtin

bench: .venv/installed  ## Time coxa beside its baselines; BENCH=gpu runs one part
	$(BIN)/python -m benchmarks $(BENCH)

ENGINE ?= docker
COMMIT = $(shell git describe --always --dirty --abbrev=40 --exclude='*')
TAG ?= $(shell git describe --always --dirty --exclude='*')

image:  ## Build, tag and push the three images: make image REGISTRY=registry.example/team
	@test -n "$(REGISTRY)" || { echo "Name your registry: make image REGISTRY=..." >&2; exit 2; }
	set -e; for target in cpu cuda mlflow; do \
		$(ENGINE) build --target $$target --build-arg COMMIT=$(COMMIT) -t $(REGISTRY)/coxa:$(TAG)-$$target .; \
		$(ENGINE) push $(REGISTRY)/coxa:$(TAG)-$$target; \
	done
	@echo "Now: coxa submit --image $(REGISTRY)/coxa:$(TAG)"

TOOLS ?= $(CURDIR)/.tools/conda

# Needs micromamba; the image also needs root, buildah and debootstrap.
cluster-check: .venv/installed  ## Try the cluster's parts on this machine
	test -x $(TOOLS)/bin/weed || micromamba create --yes --quiet -p $(TOOLS) -c conda-forge \
		kubernetes-server=1.34 kubernetes-client=1.34 etcd postgresql seaweedfs=4.18
	PATH="$(CURDIR)/$(BIN):$$PATH:$(TOOLS)/bin" pytest -m "" tests/cluster tests/workflow
	tests/cluster/build-image.sh cuda

lock: .venv/installed  ## Pin the latest versions that pyproject.toml allows
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version $(VERSION) \
		--upgrade --no-header --no-annotate --quiet -o requirements.txt

# An environment of another Python is made anew.
.venv/installed: requirements.txt pyproject.toml .python-version
	@$(BIN)/python --version 2>/dev/null | grep -qF " $(VERSION)." \
		|| { $(PYTHON) --version 2>/dev/null | grep -qF " $(VERSION)." && $(PYTHON) -m venv --clear .venv; } \
		|| uv venv --quiet --clear --seed --python $(VERSION) .venv 2>/dev/null \
		|| { echo "coxa needs Python $(VERSION) with venv: install python$(VERSION), or uv, which fetches it." >&2; exit 2; }
	$(BIN)/python -m pip install --quiet --constraint requirements.txt uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --no-deps --compile-bytecode \
		--requirement requirements.txt --editable .
	touch $@
