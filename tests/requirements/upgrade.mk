# `make catalogs` asks a real kube-apiserver of each release what it serves. `make test` needs none of the extra servers.
SERVERS := $(shell sed -n 's/^\([a-z0-9_-]*\) = \["kubernetes-server==.*/\1/p' $(PINS)/programs.toml $(PINS)/upgrade.toml)

.PHONY: catalogs
catalogs: $(SERVERS:%=$(BUILD)/catalogs/%.json)
	$(OLDEST)/python -m tests.support.catalogs.generate $^

$(BUILD)/catalogs/%.json: $(BUILD)/programs/%/.done tests/support/catalogs/observe.py | $(DEMO_NEEDS)
	@mkdir -p $(@D)
	$(OLDEST)/python -m tests.support.catalogs.observe $* $@
