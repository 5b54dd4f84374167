from __future__ import annotations

import json

import pytest

from tests.support.harness.programs import SHARED


@pytest.fixture(scope="session")
def shared():
    """Load a JSON file of recorded cases that lies beside the checkout; skip the test where it does not."""

    def load(name):
        if not (SHARED / name).exists():
            pytest.skip(f"../shared/{name} is not beside this checkout")
        return json.loads((SHARED / name).read_text())

    return load
