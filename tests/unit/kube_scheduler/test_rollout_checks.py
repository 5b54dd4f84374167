"""What a rollout works out before it changes anything."""

from __future__ import annotations

import json
import subprocess

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._kube_scheduler import build, nodes, text
from ansible_collections.kindred.cluster.plugins.module_utils._kube_scheduler.drift import drift
from ansible_collections.kindred.cluster.plugins.module_utils._kube_scheduler.release import Release
from ansible_collections.kindred.cluster.plugins.module_utils._kube_scheduler.rollout import flags
from ansible_collections.kindred.cluster.plugins.module_utils._kube_scheduler.rollout.second_objects import (
    SecondObjects,
)
from ansible_collections.kindred.cluster.plugins.module_utils._kube_scheduler.rollout.static_pod import StaticPod
from ansible_collections.kindred.cluster.plugins.module_utils._kube_scheduler.rollout.summary import summary
from tests.support.harness import programs
from tests.support.judges.kube_scheduler_configs import HEADER

pytestmark = pytest.mark.once
NODES = [
    {
        "metadata": {"name": "a", "labels": {"pool": "gpu", "cores": "8"}},
        "status": {"allocatable": {"cpu": "500m", "hugepages-1Gi": "0", "nvidia.com/gpu": "1"}},
    },
    {"metadata": {"name": "b"}},
]


def rules(plugin, args):
    config = {**HEADER, "profiles": [{"pluginConfig": [{"name": plugin, "args": args}]}]}
    assert nodes.depends_on_nodes(config, Release())
    return [finding.rule for finding in nodes.mismatches(config, Release(), NODES)]


def rule(key, operator, *values):
    return {"key": key, "operator": operator, "values": list(values)}


@pytest.mark.parametrize(
    ("term", "matches"),
    [
        ({"matchExpressions": [rule("pool", "In", "cpu", "gpu")]}, True),
        ({"matchExpressions": [rule("pool", "In", "gpus")]}, False),
        ({"matchExpressions": [rule("pool", "NotIn", "gpu")]}, True),
        ({"matchExpressions": [rule("cores", "Gt", "7")]}, True),
        ({"matchExpressions": [rule("cores", "Lt", "8")]}, False),
        ({"matchExpressions": [rule("pool", "Exists"), rule("cores", "DoesNotExist")]}, False),
        ({"matchFields": [rule("metadata.name", "In", "b")]}, True),
        ({"matchFields": [rule("metadata.name", "In", "b")], "matchExpressions": [rule("pool", "Exists")]}, False),
        ({}, False),
    ],
)
def test_an_affinity_that_matches_no_node(term, matches):
    affinity = {
        "requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [{}, term]},
        "preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 1, "preference": term}],
    }
    assert rules("NodeAffinity", {"addedAffinity": affinity}) == ([] if matches else ["no-matching-node"] * 2)


@pytest.mark.parametrize(
    ("name", "offered"), [("cpu", True), ("nvidia.com/gpu", True), ("hugepages-1Gi", False), ("amd.com/gpu", False)]
)
def test_a_scored_resource_that_no_node_offers(name, offered):
    resources, expected = {"resources": [{"name": name}]}, [] if offered else ["absent-resource"]
    assert rules("NodeResourcesFit", {"scoringStrategy": resources}) == expected
    assert rules("NodeResourcesBalancedAllocation", resources) == expected


@pytest.mark.parametrize("release", ["kubernetes-1_29", "kubernetes"])
@pytest.mark.programs
def test_the_binary_agrees_on_which_flags_win(release, tmp_path):
    words = ["--profiling=false", "--kube-api-qps", "7", "--kube-api-burst=100", "--leader-elect"]
    words += ["--leader-elect-lease-duration=1m", "--leader_elect_resource_name", "other"]
    config, given = {**HEADER, "leaderElection": {"resourceName": "mine"}}, flags.parse(words)
    (tmp_path / "given").write_text(text.dump(config))
    command = [programs.program(release, "kube-scheduler"), f"--config={tmp_path}/given", "--secure-port=0", *words]
    command += [f"--write-config-to={tmp_path}/full", f"--master=https://127.0.0.1:{programs.free_port()}"]
    subprocess.run(command, capture_output=True, check=True)
    known = Release(29 if "29" in release else 34)
    assert drift(flags.as_overridden(config, given), text.load((tmp_path / "full").read_text()), known) == []
    assert {one.path: one.severity for one in flags.conflicts(config, known, given, "It")} == {
        "clientConnection.qps": "warning",
        "enableProfiling": "warning",
        "leaderElection.leaseDuration": "warning",
        "leaderElection.resourceName": "error",
    }
    kept = build.with_defaults(config, flags.as_defaults(given))
    assert (kept["enableProfiling"], kept["clientConnection"]) == (False, {"qps": 7, "burst": 100})


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"command": ["k", "--v=2"]}, {"command": ["k", "--v=2", "--config=/c"]}),
        ({"command": ["k", "--config", "/old"]}, {"command": ["k", "--config", "/c"]}),
        ({"command": ["k"], "args": ["--config=/old"]}, {"command": ["k"], "args": ["--config=/c"]}),
        ({"command": ["k"], "args": ["--v=2"]}, {"command": ["k"], "args": ["--v=2", "--config=/c"]}),
    ],
)
def test_the_manifest_gets_the_flag_and_the_mount_once(given, expected):
    def edited(pod):
        return StaticPod(json.dumps(pod).encode(), "manifest").with_config("/c")

    pod = edited({"spec": {"containers": [{"name": "sidecar"}, {"name": "kube-scheduler", **given}]}})
    mount = {"name": "kindred-scheduler-config", "mountPath": "/c", "readOnly": True}
    assert pod["spec"]["containers"] == [
        {"name": "sidecar"},
        {"name": "kube-scheduler", **expected, "volumeMounts": [mount]},
    ]
    assert edited(pod) == pod


def test_the_config_map_has_the_name_that_release_0_1_gave_it():
    config = build.from_options({"parallelism": 4}, [{"name": "packer"}])
    assert SecondObjects({"name": "s"}, config, Release(), "").config_map == "s-config-949a9385c5"


def test_the_summary_of_a_lost_host_and_a_failed_rollback():
    plan = {"due": True, "config_path": "/c", "profiles": ["default-scheduler", "new", "old"]}
    failure = {"task": "Restart", "result": {"failed": True, "msg": "No such unit."}}
    found = summary(
        [
            {
                "name": "a",
                "plan": {**plan, "served_profiles": ["old", "default-scheduler"]},
                "passed": True,
                "rollback_failure": failure,
            },
            {"name": "b", "plan": {**plan, "served_profiles": None}},
        ]
    )
    assert (found["turn"], found["common_profiles"]) == ("b", ["default-scheduler", "old"])
    assert "failed on b.\nThe host was lost" in found["report"]
    assert 'a: THE ROLLBACK FAILED TOO. Step "Restart": No such unit.' in found["report"]
