.PHONY: docs

# The reference and the guides as HTML, in .build/html. Any warning, such as a broken link, fails it.
docs: $(BUILD)/docs/.done
	$(BUILD)/docs/bin/python -m tests.support.harness.collection_checks docs

$(BUILD)/docs/.done: $(PINS)/docs.txt
	$(PYTHON) -m venv $(@D) && $(@D)/bin/python $(PIP) -r $< && touch $@
