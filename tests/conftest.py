from __future__ import annotations

import json

import pytest

from tests.support.harness.playbook import MODULE
from tests.support.harness.programs import SHARED


def pytest_itemcollected(item):
    if hasattr(item, "callspec") and item.callspec.params.get("adapter") == MODULE:
        item.add_marker("as_module")


def pytest_collection_modifyitems(items):
    """Files that need the real node go last: once started, it takes a tenth of a core until the run ends."""
    on_the_node = {item.path for item in items if "real_node" in item.fixturenames}
    items.sort(key=lambda item: item.path in on_the_node)


@pytest.fixture(scope="session")
def shared():
    """Load a JSON file of recorded cases that lies beside the checkout; skip the test where it does not."""

    def load(name):
        if not (SHARED / name).exists():
            pytest.skip(f"../shared/{name} is not beside this checkout")
        return json.loads((SHARED / name).read_text())

    return load
