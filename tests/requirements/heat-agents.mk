# heat-config, which runs the hooks, is a script in the source archive of heat-agents. The wheel leaves it out.
HEAT_AGENTS_VERSION := 13.0.0
TEST_NEEDS += $(BUILD)/judges/heat-config/.unpacked

$(BUILD)/judges/heat-config/.unpacked: $(PINS)/heat-agents.mk | $(BUILD)/judges/heat-agents/.done
	rm -rf $(@D)
	$(BUILD)/judges/heat-agents/bin/python -m pip download --quiet --disable-pip-version-check --no-deps \
		--no-binary heat-agents --dest $(@D) heat-agents==$(HEAT_AGENTS_VERSION)
	tar -xzf $(@D)/*.tar.gz -C $(@D) --strip-components=1 && touch $@
