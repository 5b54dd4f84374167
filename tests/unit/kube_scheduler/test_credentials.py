from __future__ import annotations

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._kube_scheduler import credentials
from ansible_collections.kindred.cluster.plugins.module_utils._kube_scheduler.findings import SchedulerError

pytestmark = pytest.mark.once

START = "current-context: c\npreferences: {}\ncontexts:\n- name: c\n  context:\n    user: u\nusers:\n"
PLAIN = "- name: u  # the admin\n  user:\n    token: 'abc'\n    as-groups:\n    - some:group\n"
BEYOND_PLAIN = {
    "folded": "- name: u\n  user:\n    token: >-\n      abc\n",
    "anchor": "- name: other\n  user: &shared\n    token: abc\n- name: u\n  user: *shared\n",
    "flow": "- name: u\n  user: {token: abc}\n",
    "next line": "- name: u\n  user:\n    token:\n      abc\n",
    "escape": '- name: u\n  user:\n    token: "\\x61bc"\n',
}


def token_of(tmp_path, users):
    (tmp_path / "config").write_text(START + users)
    return credentials.from_kubeconfig(str(tmp_path / "config")).token


@pytest.mark.parametrize("users", [PLAIN, *BEYOND_PLAIN.values()], ids=["plain", *BEYOND_PLAIN])
def test_any_yaml_is_read_with_pyyaml(tmp_path, users):
    assert token_of(tmp_path, users) == "abc"


def test_without_pyyaml_only_what_is_certain_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(credentials.importlib.util, "find_spec", lambda name: None)
    assert token_of(tmp_path, PLAIN) == "abc"
    for users in BEYOND_PLAIN.values():
        with pytest.raises(SchedulerError, match=r"line \d+, without PyYAML") as refusal:
            token_of(tmp_path, users)
        assert "abc" not in str(refusal.value)
