# `make catalogs` asks a real kube-apiserver of each release what it serves. `make test` needs none of the extra servers.
SERVERS := $(shell sed -n 's/^\([a-z0-9_-]*\) = \["kubernetes-server==.*/\1/p' $(PINS)/programs.toml $(PINS)/upgrade.toml)
# The Python client of each release, whose models tell which fields it added.
CLIENTS := 29.0.0 30.1.0 31.0.0 32.0.1 33.1.0 34.1.0 35.0.0 36.0.3 37.0.3

.PHONY: catalogs field-table
catalogs: $(SERVERS:%=$(BUILD)/catalogs/%.json) | field-table
	$(OLDEST)/python -m tests.support.catalogs.generate $^

field-table: $(CLIENTS:%=$(BUILD)/catalogs/clients/%)
	$(OLDEST)/python -m tests.support.catalogs.fields $^

$(BUILD)/catalogs/clients/%:
	$(OLDEST)/python $(PIP) --no-deps --no-compile --target $@ kubernetes==$*

$(BUILD)/catalogs/%.json: $(BUILD)/programs/%/.done tests/support/catalogs/observe.py | $(DEMO_NEEDS)
	@mkdir -p $(@D)
	$(OLDEST)/python -m tests.support.catalogs.observe $* $@
