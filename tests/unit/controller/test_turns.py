from __future__ import annotations

import pytest
from ansible import constants

from ansible_collections.kindred.cluster.plugins.plugin_utils.ansible_core import WorkerTask
from ansible_collections.kindred.cluster.plugins.plugin_utils.turns import Turn


def turn(number, action="kindred.cluster.k8s", is_in_a_pod=False):
    return Turn(WorkerTask(number, "host", action, {}, repeats=False, is_local=True, keeps_step=True), is_in_a_pod)


@pytest.mark.parametrize(
    ("action", "is_in_a_pod", "is_harmless"),
    [
        ("kindred.cluster.helm", False, True),
        ("kubernetes.core.k8s_info", False, True),
        ("ansible.builtin.set_fact", False, True),
        ("ansible.builtin.shell", True, True),
        ("ansible.builtin.shell", False, False),
        ("ansible.builtin.fetch", True, False),
        ("kindred.cluster.kubeconfig", False, False),
        ("", False, False),
    ],
)
def test_which_task_leaves_a_login_alone(tmp_path, monkeypatch, action, is_in_a_pod, is_harmless):
    monkeypatch.setattr(constants, "DEFAULT_LOCAL_TMP", str(tmp_path))
    turn(1)
    turn(2, action, is_in_a_pod)
    last = turn(3)
    assert [last.follows_undisturbed(earlier) for earlier in (1, 2, 3)] == [is_harmless, is_harmless, True]
