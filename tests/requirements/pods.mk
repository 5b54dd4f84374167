TEST_NEEDS += $(call programs,node-runtime openssh)

# conda-forge has no containerd, so the real node's runtime comes from Debian.
$(BUILD)/programs/node-runtime/.done: tests/support/node/runtime.py
	@echo "Installing containerd and its helpers"
	@$(PYTHON) -m tests.support.node.runtime $(@D) && touch $@
