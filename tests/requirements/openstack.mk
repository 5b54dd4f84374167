.PHONY: services services-setup
SERVICE_NEEDS := $(DEMO_NEEDS) $(CHECK_NEEDS) $(BUILD)/peers/.done $(BUILD)/judges/openstack/.done $(BUILD)/judges/heat-config/.unpacked \
	$(call programs,python-host openssh rabbitmq server)

# The host roles over SSH and sudo, against systemd, Heat and nova-scheduler. It needs root and Debian's packages.
services:
	$(MAKE) --jobs=2 services-setup
	$(OLDEST)/pytest -n 2 tests/services

services-setup: $(SERVICE_NEEDS)

# From a Python under .build, because the test server sees little else of this machine.
$(BUILD)/judges/openstack/.done: $(addprefix $(PINS)/,openstack.txt nova.txt heat-agents.txt) | $(call programs,python-oldest)
	$(BUILD)/programs/python-oldest/bin/python -m venv $(@D) && $(@D)/bin/python $(PIP) -r $< && touch $@

$(BUILD)/programs/server/.done: tests/support/server/packages.py
	@echo "Unpacking systemd, sudo and sshd"
	@$(PYTHON) -m tests.support.server.packages $(@D) && touch $@
