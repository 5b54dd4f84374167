"""The checker against the real binaries."""

from __future__ import annotations

import subprocess

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._kube_scheduler import binary, text
from ansible_collections.kindred.cluster.plugins.module_utils._kube_scheduler.check import check
from ansible_collections.kindred.cluster.plugins.module_utils._kube_scheduler.drift import drift
from ansible_collections.kindred.cluster.plugins.module_utils._kube_scheduler.findings import SchedulerError
from ansible_collections.kindred.cluster.plugins.module_utils._kube_scheduler.release import NEWEST, Release, minor_of
from tests.support.harness import programs
from tests.support.judges.kube_scheduler_configs import HEADER, damaged, sound

pytestmark = [pytest.mark.once, pytest.mark.programs]


@pytest.fixture(params=["kubernetes-1_29", "kubernetes"])
def judge(request):
    path = str(programs.program(request.param, "kube-scheduler"))
    return path, Release(minor_of(binary.version(path)))


def rules(content, release):
    try:
        return {finding.rule for finding in check(text.load(content), release)}
    except SchedulerError:
        return {"refused"}


def test_the_newest_known_release_is_the_newest_binary():
    assert minor_of(binary.version(str(programs.program("kubernetes", "kube-scheduler")))) == NEWEST


def test_recorded_configs(judge, shared):
    path, release = judge
    for case in shared("scheduler/configs-1.34.json"):
        found = rules(case["config"], release)
        assert ("refused" in found) == bool(binary.refusal(path, case["config"], {})), case["name"]
        if release.minor == 34 and not case["binary_exit"]:
            # Two are recorded as sound, but one does not pack (see test_info.py) and one has no default profile.
            assert bool(found) == (case["accepted_but_wrong"] or case["name"] in ("ok_most", "bad_profile_name")), case[
                "name"
            ]


def test_damaged_configs(judge):
    path, release = judge
    # The later seeds once showed a difference: weights that overflow, and an entry without a name.
    contents = {seed: text.dump(damaged(seed)) for seed in (*range(release.minor, 120, 2), 799, 801)}
    by_binary = {seed for seed, content in contents.items() if binary.refusal(path, content, {})}
    assert {seed for seed, content in contents.items() if "refused" in rules(content, release)} == by_binary
    assert 10 < len(by_binary) < len(contents) - 10


def test_sound_configs_have_no_finding_and_the_defaults_of_the_binary(judge, tmp_path):
    path, release = judge
    left_to_extender = [{"managedResources": [{"name": "example.com/fpga", "ignoredByScheduler": True}]}]
    assert not [seed for seed in range(200) if check(sound(seed), release)]
    for config in (HEADER, {**HEADER, "extenders": left_to_extender}, *map(sound, range(6))):
        (tmp_path / "given").write_text(text.dump(config))
        command = [path, f"--config={tmp_path / 'given'}", f"--write-config-to={tmp_path / 'full'}", "--secure-port=0"]
        subprocess.run(
            [*command, f"--master=https://127.0.0.1:{programs.free_port()}"], capture_output=True, check=True
        )
        assert drift(config, text.load((tmp_path / "full").read_text()), release) == []


def test_every_extension_point_in_the_table_exists(judge):
    path, release = judge
    plugins = {}
    for name, points in release.plugins.items():
        for point in points:
            plugins.setdefault(point, {"enabled": []})["enabled"].append({"name": name})
    assert binary.refusal(path, text.dump({**HEADER, "profiles": [{"plugins": plugins}]}), {}) is None


def test_a_feature_gate_opens_a_field(judge):
    path, release = judge
    args = {"shape": [{"utilization": 0, "score": 3}]}
    content = text.dump({**HEADER, "profiles": [{"pluginConfig": [{"name": "VolumeBinding", "args": args}]}]})
    gates = {release.volume_shape_gate: True}
    assert release.volume_shape_gate in binary.refusal(path, content, {})
    assert binary.refusal(path, content, gates) is None
    assert (rules(content, release), rules(content, Release(release.minor, gates))) == ({"refused"}, set())
