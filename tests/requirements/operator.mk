.PHONY: pytest-operator
setup: $(BUILD)/operator/.done

pytest-operator: $(DEMO_NEEDS) $(BUILD)/operator/.done
	$(BUILD)/operator/bin/pytest -m operator tests/integration/operator

$(BUILD)/operator/.done: requirements.txt $(PINS)/operator.txt $(PINS)/pytest.txt | $(call programs,python-oldest)
	$(BUILD)/programs/python-oldest/bin/python -m venv $(@D) && $(@D)/bin/python $(PIP) -r $(PINS)/operator.txt && touch $@
