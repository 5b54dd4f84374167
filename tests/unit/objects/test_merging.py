from __future__ import annotations

import json

from ansible_collections.kindred.cluster.plugins.module_utils._objects import comparison, merging
from ansible_collections.kindred.cluster.plugins.module_utils._operations.strategies import Patch
from tests.support.cluster.manifests import manifest


def service(*ports):
    return manifest("v1", "Service", "dns", spec={"ports": list(ports)})


def pod(*containers, **spec):
    return manifest("v1", "Pod", "p", spec={"containers": list(containers), **spec})


def rerun(body):
    return merging.three_way(json.loads(json.dumps(body)), body, body)


def test_an_empty_rule_survives_a_rerun():
    policy = manifest("networking.k8s.io/v1", "NetworkPolicy", "all", spec={"egress": [{}], "podSelector": {}})
    assert rerun(policy) == policy


def test_empty_text_and_zero_survive_in_lists():
    body = pod({"name": "c", "args": ["", "x", ""]}, securityContext={"supplementalGroups": [0, 1]})
    assert rerun(body) == body


def test_one_port_number_with_two_protocols_stays_two_ports():
    wanted = service({"name": "u", "port": 53, "protocol": "UDP"}, {"name": "t", "port": 53})
    live = service(
        {"name": "u", "port": 53, "protocol": "UDP", "nodePort": 1},
        {"name": "t", "port": 53, "protocol": "TCP", "nodePort": 2},
    )
    assert merging.three_way(live, wanted, wanted) == live
    only_tcp = service(wanted["spec"]["ports"][1])
    assert merging.three_way(live, only_tcp, wanted) == service(live["spec"]["ports"][1])


def test_what_others_added_stays_and_what_was_dropped_goes():
    last = pod({"name": "app", "env": [{"name": "A", "value": "1"}]}, {"name": "old"})
    last["metadata"]["labels"] = {"mine": "1"}
    live = pod(
        {"name": "injected"}, {"name": "app", "env": [{"name": "A", "value": "1"}, {"name": "THEIRS"}]}, {"name": "old"}
    )
    live["metadata"]["labels"] = {"mine": "1", "theirs": "1"}
    merged = merging.three_way(live, pod({"name": "app"}), last)
    assert merged["spec"]["containers"] == [{"name": "injected"}, {"name": "app", "env": [{"name": "THEIRS"}]}]
    assert merged["metadata"]["labels"] == {"theirs": "1"}


def test_a_new_strategy_drops_the_defaults_of_the_old_one():
    def deployment(**strategy):
        return manifest("apps/v1", "Deployment", "d", spec={"strategy": strategy})

    live = deployment(type="RollingUpdate", rollingUpdate={"maxSurge": "25%"})
    assert merging.three_way(live, deployment(type="Recreate"), {}) == deployment(type="Recreate")
    assert merging.three_way(live, deployment(type="RollingUpdate"), {}) == live


def test_a_custom_kinds_lists_are_replaced():
    def custom(*names):
        return manifest("a.io/v1", "App", "a", spec={"containers": [{"name": name} for name in names]})

    assert merging.three_way(custom("a", "b"), custom("a"), {}) == custom("a")


def test_a_custom_kind_with_repeated_ports_is_patched_as_written():
    live = manifest("a.io/v1", "App", "a", {"finalizers": ["a.io/hold"]}, spec={"ports": [{"port": 53}, {"port": 53}]})
    release = manifest("a.io/v1", "App", "a", {"finalizers": []})
    assert Patch().update(release, live).body == release


def test_true_is_not_one():
    assert not comparison.already_holds({"spec": {"on": 1}}, {"spec": {"on": True}})
    assert merging.merge_patch_between({"a": 1, "b": {"c": 1, "d": 1}}, {"a": True, "b": {"c": 1}}) == {
        "a": True,
        "b": {"d": None},
    }
