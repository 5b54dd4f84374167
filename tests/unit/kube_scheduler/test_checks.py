"""Findings, presets, comparison and reading, with no binary."""

from __future__ import annotations

import base64
import json

import pytest
import yaml

from ansible_collections.kindred.cluster.plugins.module_utils._kube_scheduler import build, credentials, lint, text
from ansible_collections.kindred.cluster.plugins.module_utils._kube_scheduler.check import check
from ansible_collections.kindred.cluster.plugins.module_utils._kube_scheduler.drift import drift
from ansible_collections.kindred.cluster.plugins.module_utils._kube_scheduler.findings import SchedulerError
from ansible_collections.kindred.cluster.plugins.module_utils._kube_scheduler.release import Release, minor_of
from ansible_collections.kindred.cluster.plugins.modules import kube_scheduler_config
from tests.support.judges.kube_scheduler_configs import HEADER, damaged

pytestmark = pytest.mark.once


def plugins(point, verb, name, **fields):
    return {"profiles": [{"plugins": {point: {verb: [{"name": name, **fields}]}}}]}


def args(name, base=None, **values):
    profile = base["profiles"][0] if base else {}
    return {"profiles": [{**profile, "pluginConfig": [{"name": name, "args": values}]}]}


def scoring(base=None, **strategy):
    return args("NodeResourcesFit", base, scoringStrategy={"type": "LeastAllocated", **strategy})


BATCH = {"profiles": [{"schedulerName": "batch"}]}
OWN_LEASE = {"leaderElection": {"resourceName": "batch"}}
MISTAKES = [
    (args("NodeResourceFit"), None, "warning unknown-plugin", "Did you mean NodeResourcesFit?"),
    (plugins("score", "disabled", "imagelocality"), None, "warning unknown-plugin", "Did you mean ImageLocality?"),
    (plugins("filter", "disabled", "ImageLocality"), None, "warning no-effect", "has no filter step"),
    (plugins("filter", "enabled", "NodeAffinity", weight=5), None, "warning no-effect", "A weight counts only"),
    (plugins("multiPoint", "enabled", "ImageLocality", weight=-1), None, "warning negative-weight", "rates worst"),
    (scoring(resources=[{"name": "cpus"}]), None, "warning unknown-resource", "Did you mean cpu?"),
    (scoring(resources=[{"name": "nvidia.com/gpus"}]), None, "warning unknown-resource", "mean nvidia.com/gpu?"),
    (scoring(resources=[{"name": "gpu"}]), None, "warning unknown-resource", "such as nvidia.com/gpu"),
    (args("ImageLocality", size=1), None, "warning ignored-args", "takes no args"),
    (
        args("VolumeBinding", plugins("multiPoint", "disabled", "VolumeBinding")),
        None,
        "warning ignored-args",
        "is disabled",
    ),
    (scoring(plugins("score", "disabled", "NodeResourcesFit")), None, "warning ignored-args", "disabled at score"),
    (scoring(requestedToCapacityRatio={"shape": [{}]}), None, "warning ignored-args", "Only the type"),
    (scoring(type="MostAllocated"), None, "warning no-packing", "Use the binpack preset"),
    (plugins("multiPoint", "disabled", "NodeResourcesFit"), None, "warning unsafe-filter", "no room"),
    (plugins("preFilter", "disabled", "NodePorts"), None, "error missing-pre-step", "SchedulerError"),
    ({"leaderElection": {"retryPeriod": "8.4s"}}, None, "error retry-period", "Shorten retryPeriod"),
    ({"leaderElection": {"resourceName": "My_Lease"}}, None, "error lease", "No Lease can be made"),
    (BATCH, None, "warning default-profile", "stay Pending"),
    (BATCH | OWN_LEASE, "main", "error default-profile", "stay Pending"),
    (BATCH, "second", "error lease", "would schedule nothing"),
    (OWN_LEASE, "second", "error default-profile", "would race"),
    ({"extenders": [{"tlsConfig": {"keyData": "YQ=="}}]}, None, "error inline-key", "give keyFile"),
    ({"percentageOfNodesToScore": "50"}, None, "error refused", "a whole number, without quotes"),
    ({"leaderElection": {"leaseDuration": 30}}, None, "error refused", "a duration with its unit"),
    ({"Profiles": []}, None, "error refused", "Did you mean profiles?"),
    ({"kind": "Policy"}, None, "error refused", "Write it as the profiles"),
    (plugins("filter", "enabled", "EBSLimits"), None, "error refused", "NodeVolumeLimits does its work"),
]


@pytest.mark.parametrize(("config", "scheduler", "verdict", "message"), MISTAKES)
def test_a_mistake_is_one_finding_with_its_remedy(config, scheduler, verdict, message):
    (finding,) = check(HEADER | config, Release(), scheduler)
    assert f"{finding.severity} {finding.rule}" == verdict
    assert message in finding.message


def test_every_rule_is_tested_and_documented():
    tested = {verdict.split()[1] for _config, _scheduler, verdict, _message in MISTAKES}
    in_test_rollout_checks = {"absent-resource", "flag-conflict", "no-matching-node"}
    assert tested - {"refused"} | {check(HEADER, Release(99))[0].rule} == set(lint.RULES) - in_test_rollout_checks
    described = yaml.safe_load(kube_scheduler_config.DOCUMENTATION)["options"]["ignore"]["choices"]
    assert [rule for rule in lint.RULES if not described.get(rule)] == []


@pytest.mark.parametrize("scheduler", [None, "second"])
def test_a_second_scheduler_with_its_own_lease_is_sound(scheduler):
    assert check(HEADER | BATCH | OWN_LEASE, Release(), scheduler) == []


def test_what_is_written_reads_back_the_same():
    awkward = {"words": ["y", "N", "1e3", "0o17", "1_000", "", "~", ".inf", "12:30", "<<", "a: b", "\u00e9\n"]}
    for config in (awkward, *map(damaged, range(50))):
        assert text.load(text.dump(config)) == config


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a: 1\nb: 2\na: 3", "Line 3 gives 'a' a second time"),
        ('{\n\t"a": 1,\n\t"a": 2}', "Line 3 gives 'a' a second time"),
        ("a: 1\n---\nb: 2", "several YAML documents"),
        ("# nothing", "no YAML mapping"),
        ("- a", "no YAML mapping"),
    ],
)
def test_unreadable_text(content, message):
    with pytest.raises(SchedulerError, match=message):
        text.load(content)


def test_overrides_merge_into_a_preset():
    overrides = {
        "plugins": {"multiPoint": {"disabled": [{"name": "ImageLocality"}]}},
        "pluginConfig": [{"name": "NodeResourcesFit", "args": {"ignoredResources": ["example.com/a"]}}],
    }
    gpu = [{"name": "nvidia.com/gpu", "weight": 5}]
    option = {"name": "default-scheduler", "preset": "binpack", "resources": gpu, "overrides": overrides}
    config = build.from_options({}, [option])
    assert config["profiles"][0]["pluginConfig"][0]["args"] == {
        "scoringStrategy": {"type": "MostAllocated", "resources": gpu},
        "ignoredResources": ["example.com/a"],
    }
    disabled = config["profiles"][0]["plugins"]["multiPoint"]["disabled"]
    assert disabled == [{"name": "NodeResourcesBalancedAllocation"}, {"name": "ImageLocality"}]
    assert [check(config, Release(minor)) for minor in range(29, 35)] == [[]] * 6


@pytest.mark.parametrize(
    "config",
    [
        {"leaderElection": {"leaderElect": False}},
        {"profiles": [{"percentageOfNodesToScore": 0}]},
        {"enableContentionProfiling": False},
        args("InterPodAffinity", hardPodAffinityWeight=0),
        args("NodeAffinity", addedAffinity={"requiredDuringSchedulingIgnoredDuringExecution": {}}),
        plugins("multiPoint", "enabled", "TaintToleration"),
    ],
)
def test_a_zero_that_means_something_is_drift(config):
    assert len(drift(HEADER | config, HEADER, Release())) == 1


def test_on_a_newer_release_only_stated_settings_are_compared():
    live = HEADER | {"parallelism": 32, "podMaxBackoffSeconds": 20} | plugins("multiPoint", "enabled", "Newcomer")
    assert drift(HEADER | {"parallelism": 8}, live, Release(99)) == [{"path": "parallelism", "wanted": 8, "live": 32}]


@pytest.mark.parametrize("version", ["1.30", "v1.30.3", "v1.30.2-eks-1552ad0", "1.30+", "Kubernetes v1.30.1+k3s1"])
def test_versions(version):
    assert minor_of(version) == 30


KUBECONFIG = {
    "clusters": [{"cluster": {"server": "https://127.0.0.1:1"}, "name": "one"}],
    "contexts": [{"context": {"user": user}, "name": f"{user}@one"} for user in ("guest", "admin")],
    "current-context": "admin@one",
    "preferences": {},
    "users": [
        {"name": "guest", "user": {"exec": {"args": ["a"], "env": [{"name": "admin", "value": "b"}]}}},
        {
            "name": "admin",
            "user": {"client-certificate": "a.crt", "client-key-data": base64.b64encode(b"key").decode()},
        },
    ],
}


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(KUBECONFIG),
        yaml.safe_dump(KUBECONFIG),
        "\ufeff---\n" + yaml.safe_dump(KUBECONFIG).replace("\n", "  # note\r\n"),
        yaml.safe_dump(KUBECONFIG, indent=4).replace("admin@one", '"admin@one"'),
    ],
)
def test_credentials_of_the_current_user(tmp_path, content):
    (tmp_path / "a.crt").write_text("certificate")
    (tmp_path / "config").write_text(content)
    assert credentials.from_kubeconfig(str(tmp_path / "config")) == credentials.Credentials(
        None, b"certificate", b"key"
    )


@pytest.mark.parametrize(("context", "message"), [("guest@one", "exec plugins"), ("none", "Cannot find")])
def test_a_kubeconfig_without_usable_credentials(tmp_path, context, message):
    (tmp_path / "config").write_text(yaml.safe_dump(KUBECONFIG | {"current-context": context}))
    with pytest.raises(SchedulerError, match=message):
        credentials.from_kubeconfig(str(tmp_path / "config"))
