from __future__ import annotations

import pytest

from tests.support.stand_ins.nova_hosts import Host


@pytest.fixture
def host(tmp_path, monkeypatch):
    return Host(tmp_path, monkeypatch)
