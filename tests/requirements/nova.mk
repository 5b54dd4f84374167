.PHONY: nova-table

# Run this after raising the pins in nova.txt.
nova-table: $(BUILD)/judges/nova/.done $(CHECK_NEEDS)
	$(OLDEST)/python -m tests.support.judges.nova_spec_table
	$(OLDEST)/ruff format plugins/module_utils/_nova/spec_table.py
