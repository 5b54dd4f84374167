# Everything that these targets install goes under .build; `make clean` removes it.
PYTHON ?= python3
BUILD := $(CURDIR)/.build
OLDEST := $(BUILD)/oldest/bin
NEWEST := $(BUILD)/newest/bin
PLATFORM := $(BUILD)/platform/bin
QUICK := $(BUILD)/quick/bin
PINS := tests/requirements
PIP := -m pip install --quiet --disable-pip-version-check
LINK := $(BUILD)/collections/ansible_collections/kindred/cluster

.DEFAULT_GOAL := demo
export ANSIBLE_COLLECTIONS_PATH := $(BUILD)/collections
export PATH := $(OLDEST):$(PATH)
# The checks start hundreds of playbooks, each of which would compile the plugins anew.
unexport PYTHONDONTWRITEBYTECODE

programs = $(foreach name,$(1),$(BUILD)/programs/$(name)/.done)
DEMO_NEEDS := $(BUILD)/oldest/.done $(LINK) $(call programs,etcd kubernetes)
CHECK_NEEDS := $(BUILD)/oldest/.checks $(LINK)
TEST_NEEDS := $(DEMO_NEEDS) $(CHECK_NEEDS) $(BUILD)/newest/.done $(BUILD)/platform/.done $(BUILD)/host/.done $(BUILD)/peers/.done \
	$(BUILD)/judges/nova/.done $(BUILD)/judges/heat-agents/.done \
	$(call programs,kubernetes-1_29 kubernetes-1_25 clients openshift python-host)

# What one feature's tests need beyond that.
include $(wildcard $(PINS)/*.mk)

.PHONY: demo test quick setup lint ansible-lint docs-lint sanity pytest-oldest pytest-newest pytest-platform molecule bench clean

demo: $(DEMO_NEEDS)
	@$(OLDEST)/python -m tests.demo

# Many tests wait for a server, so the other checks run beside the longest one.
test:
	$(MAKE) --jobs=2 setup
	$(MAKE) --jobs=2 --output-sync=target pytest-oldest lint ansible-lint docs-lint sanity molecule pytest-newest pytest-platform pytest-operator

quick: $(BUILD)/quick/.done $(LINK)
	$(call lint_with,$(QUICK))
	$(QUICK)/pytest -n 2 tests/unit -m "not programs"

setup: $(TEST_NEEDS)

define lint_with
$(1)/ruff check .
$(1)/ruff format --check .
cd $(BUILD)/collections && $(1)/mypy --config-file $(CURDIR)/pyproject.toml -p ansible_collections.kindred.cluster.plugins
endef

lint: $(CHECK_NEEDS)
	$(call lint_with,$(OLDEST))
	$(OLDEST)/mypy --no-explicit-package-bases extensions/ansible-lint

ansible-lint: $(CHECK_NEEDS)
	$(OLDEST)/ansible-lint --offline

docs-lint sanity: $(CHECK_NEEDS)
	$(OLDEST)/python -m tests.support.harness.collection_checks $@

molecule: $(TEST_NEEDS)
	PATH=$(BUILD)/programs/etcd/bin:$$PATH KUBEBUILDER_ASSETS=$(BUILD)/programs/kubernetes/bin $(OLDEST)/molecule test --all

pytest-oldest: $(TEST_NEEDS)
	$(OLDEST)/pytest -n 2 tests/unit tests/integration

# The module adapter is the same for every module and slow to test, so here only a sample of the tests goes through it.
pytest-newest: $(TEST_NEEDS)
	$(NEWEST)/pytest -n 2 tests/unit tests/integration -m "not once and (platform or not as_module)"

pytest-platform: $(TEST_NEEDS)
	$(PLATFORM)/pytest -n 2 tests/integration -m "platform and not once"

bench: $(TEST_NEEDS)
	$(OLDEST)/python -m tests.benchmark $(ONLY)

clean:
	rm -rf $(BUILD)

$(LINK):
	@mkdir -p $(@D) && ln -sfn ../../../.. $@

$(BUILD)/installer/.done: $(PINS)/installer.txt
	@$(PYTHON) -m venv $(@D) && $(@D)/bin/python $(PIP) -r $< && touch $@

$(BUILD)/oldest/.done: requirements.txt $(PINS)/oldest.txt | $(call programs,python-oldest)
	@echo "Installing ansible-core and the collection's Python packages"
	@$(BUILD)/programs/python-oldest/bin/python -m venv $(@D) && $(OLDEST)/python $(PIP) -r $(PINS)/oldest.txt && touch $@

$(BUILD)/oldest/.checks: $(BUILD)/oldest/.done $(PINS)/checks.txt $(PINS)/quick.txt $(PINS)/pytest.txt
	$(OLDEST)/python $(PIP) -r $(PINS)/checks.txt && touch $@

$(BUILD)/quick/.done: requirements.txt $(PINS)/quick.txt $(PINS)/oldest.txt $(PINS)/pytest.txt
	$(PYTHON) -m venv $(@D) && $(QUICK)/python $(PIP) -r $(PINS)/quick.txt && touch $@

$(BUILD)/newest/.done: requirements.txt $(PINS)/newest.txt $(PINS)/pytest.txt | $(call programs,python-newest)
	$(BUILD)/programs/python-newest/bin/python -m venv $(@D) && $(NEWEST)/python $(PIP) -r $(PINS)/newest.txt && touch $@

$(BUILD)/platform/.done: requirements.txt $(PINS)/platform.txt $(PINS)/pytest.txt | $(call programs,python-oldest)
	$(BUILD)/programs/python-oldest/bin/python -m venv $(@D) && $(PLATFORM)/python $(PIP) -r $(PINS)/platform.txt && touch $@

$(BUILD)/host/.done: requirements.txt $(PINS)/host.txt | $(call programs,python-host)
	$(BUILD)/programs/python-host/bin/python -m venv $(@D) && $(@D)/bin/python $(PIP) -r $(PINS)/host.txt && touch $@

$(BUILD)/judges/%/.done: $(PINS)/%.txt
	$(PYTHON) -m venv $(@D) && $(@D)/bin/python $(PIP) -r $< && touch $@

# kubernetes.core and community.okd, for the differential tests and the benchmark.
$(BUILD)/peers/.done: $(PINS)/peers.txt | $(BUILD)/oldest/.done
	rm -rf $(@D) && $(OLDEST)/python $(PIP) --no-deps --ignore-requires-python --no-compile --upgrade --target $(@D) -r $< && touch $@

.PRECIOUS: $(BUILD)/programs/%/.done
$(BUILD)/programs/%/.done: $(wildcard $(PINS)/*.toml) | $(BUILD)/installer/.done
	@echo "Installing $* from conda-forge"
	@$(BUILD)/installer/bin/python tests/support/harness/install_programs.py $* $(@D) && touch $@
