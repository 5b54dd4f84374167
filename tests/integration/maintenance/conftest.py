from __future__ import annotations

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._client import retries
from tests.support.maintenance import Fleet


@pytest.fixture
def fleet(cluster, namespace):
    with Fleet(cluster, namespace) as nodes:
        yield nodes


@pytest.fixture
def no_pauses(monkeypatch):
    monkeypatch.setattr(retries, "pause", lambda error, tries: 0)
