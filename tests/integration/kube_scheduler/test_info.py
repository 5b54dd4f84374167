"""The presets, the lint rules' claims and kube_scheduler_info, against running schedulers."""

from __future__ import annotations

import shutil

import pytest
import yaml

from ansible_collections.kindred.cluster.plugins.module_utils._kube_scheduler import build, check
from ansible_collections.kindred.cluster.plugins.module_utils._kube_scheduler.release import Release
from tests.support.harness import programs
from tests.support.harness.examples import examples
from tests.support.harness.playbook import run_tasks, task
from tests.support.judges.kube_scheduler_configs import HEADER, sound
from tests.support.stand_ins.kube_scheduler_hosts import ServiceHost, placement

MOST_ALLOCATED = [{"name": "NodeResourcesFit", "args": {"scoringStrategy": {"type": "MostAllocated"}}}]
PROFILES = [
    {"name": "default-scheduler", "preset": "spread"},
    {"name": "packer", "preset": "binpack"},
    {"name": "half-packer", "overrides": {"pluginConfig": MOST_ALLOCATED}},
    {"name": "unused"},
]
PODS = "/api/v1/namespaces/default/pods"


def without_pre_steps(release):
    """A profile for each plugin that has a preFilter or preScore step, with that step off."""
    return [
        {"schedulerName": f"{name}-{point}".lower(), "plugins": {point: {"disabled": [{"name": name}]}}}
        for name, points in release.plugins.items()
        for point in ("preFilter", "preScore")
        if point in points
    ]


@pytest.fixture(
    scope="module", params=[("kubernetes", 34), pytest.param(("kubernetes-1_29", 29), marks=pytest.mark.once)], ids=str
)
def host(request, plane, tmp_path_factory):
    entry, minor = request.param
    # Generated profiles use every argument, so /configz has every field to be spelt back.
    varied = [{**sound(seed)["profiles"][0], "schedulerName": f"seed-{seed}"} for seed in range(8)]
    config = build.from_options({"profiles": varied + without_pre_steps(Release(minor))}, PROFILES)
    config["leaderElection"] = {"retryPeriod": "500ms"}
    config["extenders"] = [
        {"urlPrefix": "https://127.0.0.1:1", "httpTimeout": "90s", "tlsConfig": {"keyData": "c2VjcmV0"}}
    ]
    with ServiceHost(plane, tmp_path_factory.mktemp("info") / "host", entry, config) as running:
        running.release = Release(minor)
        yield running


def read(host, folder, **readings):
    tasks = [
        task(
            name,
            "kube_scheduler_info",
            ({"url": host.endpoint["url"]} if "token" in options else host.endpoint) | options,
        )
        for name, options in readings.items()
    ]
    interpreter = {"ansible_python_interpreter": host.variables["ansible_python_interpreter"]}
    return run_tasks(folder, tasks, play={"vars": interpreter})


def test_presets_place_pods_and_the_counters_show_it(plane, host, tmp_path):
    assert placement(plane, "default-scheduler") == [2, 2, 2]
    assert placement(plane, "half-packer") == [2, 2, 2]
    before = read(host, tmp_path, before={}).ok("before")
    assert placement(plane, "packer") == [6, 0, 0]
    run = read(host, tmp_path, after={"previous": before}, restarted={"previous": {**before, "started_at": 1}})

    after = run.ok("after")
    assert (after["healthy"], after["leader"], after["restarted"], after["drift"]) == (True, True, False, None)
    packer, spreader = after["evaluations"]["packer"], after["evaluations"]["default-scheduler"]
    assert packer["PreFilter"]["NodeResourcesFit"] == {"state": "evaluated", "count": 6, "change": 6}
    assert packer["Score"]["NodeResourcesFit"] == {"state": "evaluated", "count": 18, "change": 18}
    assert spreader["Score"]["NodeResourcesFit"] == {"state": "evaluated", "count": 18, "change": 0}
    assert packer["Filter"]["NodePorts"]["state"] == "skipped"
    assert packer["Score"]["NodeResourcesBalancedAllocation"]["state"] == "disabled"
    assert after["evaluations"]["unused"]["Filter"]["NodePorts"]["state"] == "idle"
    assert before["evaluations"]["packer"]["Filter"]["NodePorts"]["change"] is None
    assert run.ok("restarted")["evaluations"]["default-scheduler"]["Score"]["NodeResourcesFit"]["change"] == 18


def test_live_config_drift_and_bad_input(plane, host, tmp_path):
    text = host.config.read_text()
    other = yaml.safe_load(text.replace("MostAllocated", "LeastAllocated").replace("unused", "added"))
    run = read(
        host,
        tmp_path,
        same={"config": text},
        other={"config": other, "token": plane.tokens["admin"]},
        forbidden={"token": plane.tokens["nobody"]},
        down={"url": f"https://127.0.0.1:{programs.free_port()}"},
        verified={"validate_certs": True},
        plain={"url": f"http://127.0.0.1:{host.port}"},
        malformed={"config": {"profile": []}},
        no_reading={"previous": {"failed": True}},
    )

    live = run.ok("same")["config"]
    assert run["same"]["drift"] == []
    assert check.form_faults(live, host.release) == []
    assert live["clientConnection"]["qps"] == 50
    assert live["extenders"][0]["urlPrefix"] == "https://127.0.0.1:1"
    assert "c2VjcmV0" not in str(live)
    strategy = "pluginConfig[NodeResourcesFit].args.scoringStrategy.type"
    assert [tuple(one[key] for key in ("path", "wanted", "live")) for one in run.ok("other")["drift"]] == [
        (f"profiles[packer].{strategy}", "LeastAllocated", "MostAllocated"),
        (f"profiles[half-packer].{strategy}", "LeastAllocated", "MostAllocated"),
        ("profiles[added].schedulerName", "added", None),
        ("profiles[unused].schedulerName", None, "unused"),
    ]
    assert "status 403. Grant the user" in run.error("forbidden")
    assert "reachable" not in run["forbidden"]
    assert plane.tokens["nobody"] not in run.output
    assert "No scheduler answers" in run.error("down")
    assert run["down"]["reachable"] is False
    assert "certificate verify failed" in run.error("verified")
    assert "https://HOST:PORT" in run.error("plain")
    assert "Did you mean profiles?" in run.error("malformed")
    assert "`previous` is not a reading" in run.error("no_reading")


@pytest.mark.once
def test_the_missing_pre_steps_that_are_errors_are_those_that_stop_pods(plane, host):
    profiles = {profile["schedulerName"]: profile for profile in without_pre_steps(host.release)}
    for name in profiles:
        spec = {"schedulerName": name, "containers": [{"name": "app", "image": "app"}]}
        plane.request("POST", PODS, {"metadata": {"name": name}, "spec": spec})

    def outcomes():
        pods = plane.get(PODS)["items"]
        tried = {
            pod["metadata"]["name"]: pod["spec"].get("nodeName") for pod in pods if pod["status"].get("conditions")
        }
        return len(tried) == len(profiles) and tried

    stopped = {name for name, node in programs.eventually(outcomes, "every Pod to be tried").items() if not node}
    plane.request("DELETE", f"{PODS}?gracePeriodSeconds=0")
    findings = {name: check.check({**HEADER, "profiles": [one]}, host.release) for name, one in profiles.items()}
    assert stopped == {name for name, found in findings.items() if "missing-pre-step" in [one.rule for one in found]}


@pytest.mark.once
def test_the_examples_run(host, tmp_path):
    shutil.copy(host.config, tmp_path / "kube-scheduler.yaml")
    (tmp_path / "clean").mkdir()
    (tmp_path / "clean/kube-scheduler.yaml").write_text(yaml.safe_dump(HEADER))
    variables = {
        "scheduler_url": host.endpoint["url"],
        "admin_kubeconfig": host.admin_kubeconfig,
        "config_dir": tmp_path,
    }
    play = {"vars": variables, "environment": {"PATH": f"{host.binary.parent}:/usr/bin:/bin"}}
    for folder, module in ((tmp_path, "kube_scheduler_info"), (tmp_path / "clean", "kube_scheduler_config")):
        run = run_tasks(folder, examples(module), play=play)
        assert run.returncode == 0, run.output
        assert "undefined" not in run.output
    assert "nvidia.com/gpu" in (tmp_path / "kube-scheduler.yaml").read_text()
