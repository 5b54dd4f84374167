"""The in-process adapter cannot be told from the module."""

from __future__ import annotations

import os
import sys
import venv

import pytest
import urllib3
import yaml

from tests.support.cluster.manifests import config_map, secret, workload
from tests.support.harness.playbook import ADAPTERS, IN_PROCESS, run_playbook, task
from tests.support.harness.programs import BUILD, installed

pytestmark = pytest.mark.platform
VOLATILE = ("uid", "resourceVersion", "creationTimestamp", "managedFields", "exception")


def steady(value):
    if isinstance(value, dict):
        return {key: steady(item) for key, item in value.items() if key not in VOLATILE}
    return [steady(item) for item in value] if isinstance(value, list) else value


def in_process(run):
    """The names of the tasks that ran in-process, from the output of -vvv."""
    return [part.partition("]")[0] for part in run.output.split("TASK [")[1:] if "runs in-process" in part]


def test_both_adapters_give_the_same_results(cluster, namespace, play, tmp_path):
    (tmp_path / "files").mkdir()
    (tmp_path / "files/one.yaml").write_text(
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: file}, data: {a: '{{ 1 + 1 }}'}}"
    )
    token = cluster.tokens["admin"]
    as_nobody = {"KUBECONFIG": cluster.write_kubeconfig("nobody", {"token": cluster.tokens["nobody"]})}
    read = {"kind": "cm", "name": "file", "namespace": namespace}
    tasks = [
        task("relative", "k8s", {"src": "one.yaml"}),
        task("environment", "k8s_info", read, environment=as_nobody),
        task("looped", "k8s_info", read, environment={"K8S_AUTH_IMPERSONATE_USER": "{{ item }}"}, loop=["nobody", ""]),
        task("hidden", "k8s", {"definition": secret("s", a="hunter2")}, no_log=True),
        task(
            "aliases",
            "k8s",
            {"definition": config_map("file"), "api": "v1", "api_version": "v1"},
            check_mode=True,
            diff=True,
        ),
        task("masked", "k8s", {"definition": config_map("t", {"token": token}), "api_key": token}),
        task("unsupported", "k8s", {"nonsense": 1}),
        task("exclusive", "k8s", {"src": "a", "definition": {}}),
        task(
            "defaults",
            "k8s_info",
            {"kind": "Event"},
            module_defaults={"group/kindred.cluster.k8s": {"on_ambiguity": "fail"}},
        ),
    ]
    runs = []
    for adapter in ADAPTERS:
        runs.append(play(tasks, "-vvv", adapter=adapter))
        cluster.kubectl("delete", "-n", namespace, "cm/file", "cm/t", "secret/s")
    fast, slow = runs
    assert (in_process(fast), in_process(slow)) == ([one["name"] for one in tasks], [])
    assert steady(fast.records) == steady(slow.records)
    assert fast.ok("relative")["result"]["data"] == {"a": "{{ 1 + 1 }}"}
    assert 'User "nobody"' in fast.error("environment")
    assert ['User "nobody"' in one.get("msg", "") for one in fast["looped"]["results"]] == [True, False]
    assert "Both option api_version and its alias api are set." in fast["aliases"]["warnings"]
    assert "parameters are mutually exclusive" in fast.error("exclusive")
    assert "ambiguous" in fast.error("defaults")
    assert not any(text in run.output for run in runs for text in (token, "hunter2", "aHVudGVyMg", "DEPRECATION"))


def test_what_the_worker_cannot_imitate_falls_back_to_the_module(cluster, tmp_path):
    (tmp_path / "python").write_text(f'#!/bin/sh\nexec {sys.executable} "$@"\n')
    # Stands in for sudo, which would need rights: it runs the command that follows its options.
    (tmp_path / "sudo").write_text('#!/bin/sh\nwhile [ "$1" != /bin/sh ]; do shift; done\nexec "$@"\n')
    for name in ("python", "sudo"):
        os.chmod(tmp_path / name, 0o755)
    # Ansible polls an async task with the interpreter of the host that delegated it.
    (tmp_path / "hosts").write_text(
        f"elsewhere ansible_host=127.0.0.1 ansible_port=1 ansible_python_interpreter={tmp_path}/python"
    )
    read = {"kind": "Namespace", "name": "default", "kubeconfig": cluster.kubeconfig}
    local = {"delegate_to": "localhost"}
    tasks = [
        task("delegated", "k8s_info", read, **local),
        task("became", "k8s_info", read, become=True, become_exe=tmp_path / "sudo", **local),
        task("background", "k8s_info", read, poll=1, **{"async": 120}, **local),
        task("interpreter", "k8s_info", read, vars={"ansible_python_interpreter": tmp_path / "python"}, **local),
        task("switched_off", "k8s_info", read, vars={"kindred_cluster_in_process": False}, **local),
    ]
    plays = [{"hosts": "elsewhere", "gather_facts": False, "tasks": tasks}]
    done = run_playbook(tmp_path, plays, "-vvv", "-i", tmp_path / "hosts", env={"ANSIBLE_BECOME_ALLOW_SAME_USER": 1})
    assert in_process(done) == ["delegated"]
    assert [len(done.ok(one["name"])["resources"]) for one in tasks] == [1] * len(tasks)


@pytest.mark.once
def test_a_host_with_python_3_9_and_the_oldest_packages(cluster, namespace, play):
    web = workload("Deployment", "web")
    tasks = [
        task("written", "k8s", {"definition": web, "apply": True, "wait": True, "validate": {"fail_on_error": True}}),
        task("bundled", "k8s_bundle", {"name": "b", "namespace": namespace, "definition": [secret("s", a="b")]}),
        task("scaled", "k8s_scale", {"kind": "deploy", "name": "web", "replicas": 2}),
        task("locked", "k8s_lock", {"name": "lock", "namespace": namespace, "holder": "me"}),
        task("read", "k8s_info", {"kind": "Pod", "namespace": namespace}),
        task("stranger", "k8s_info", {"kind": "Pod", "host": cluster.url, "api_key": "none"}),
    ]
    done = play(tasks, play={"vars": {"ansible_python_interpreter": installed(BUILD / "host/bin/python")}})
    assert done.changed == ["written", "bundled", "scaled", "locked"], done.output
    assert all(done.ok(name) for name in done.changed)
    assert len(done.ok("read")["resources"]) == 2
    assert "certificate verify failed" in done.error("stranger")


def test_a_task_needs_only_the_packages_that_it_uses(play, tmp_path):
    for missing in ("kubernetes", "jsonschema"):
        (tmp_path / f"{missing}.py").write_text("raise ImportError('not installed')")
    done = play(
        [
            task("plain", "k8s", {"definition": config_map("b")}),
            task("write", "k8s", {"definition": config_map("a"), "validate": {}}),
        ],
        env={"PYTHONPATH": tmp_path},
        adapter=IN_PROCESS,
    )
    assert done.ok("plain")["changed"]
    assert done.error("write").startswith("Failed to import the required Python library (jsonschema)")


def test_a_host_needs_only_urllib3_and_pyyaml(namespace, play, tmp_path):
    def host_with(name, *packages):
        venv.create(tmp_path / name, symlinks=True)
        (folder,) = (tmp_path / name).glob("lib/*/site-packages")
        for package in packages:
            (folder / package.__name__).symlink_to(package.__path__[0])
        return {"vars": {"ansible_python_interpreter": tmp_path / name / "bin/python"}}

    host = host_with("enough", urllib3, yaml)
    bundle = {"name": "b", "namespace": namespace}
    write = {"definition": workload("Deployment", "web"), "apply": True, "wait": True}
    tasks = [
        task("written", "k8s", write, diff=True, **host),
        task("bundled", "k8s_bundle", {**bundle, "definition": [secret("s", a="b")]}, diff=True, **host),
        task("removed", "k8s_bundle", {**bundle, "state": "absent"}, **host),
        task("read", "k8s_info", {"kind": "deploy", "namespace": namespace}, **host),
        task("validated", "k8s", {**write, "validate": {}}, **host),
        task("no_yaml", "k8s_info", {"kind": "Pod"}, **host_with("bare")),
        task("no_urllib3", "k8s_info", {"kind": "Pod"}, **host_with("half", yaml)),
    ]
    done = play(tasks)
    assert done.changed == ["written", "bundled", "removed"] and all(map(done.ok, done.changed)), done.output
    assert len(done.ok("read")["resources"]) == 1
    for name, apt, dnf, pip in [
        ("validated", "jsonschema", "jsonschema", "jsonschema"),
        ("no_yaml", "yaml", "pyyaml", "PyYAML"),
        ("no_urllib3", "urllib3", "urllib3", "urllib3"),
    ]:
        assert done.error(name).startswith(f"Failed to import the required Python library ({pip})")
        commands = f"apt install python3-{apt}", f"dnf install python3-{dnf}", f"/bin/python -m pip install {pip}"
        assert all(command in done.error(name) for command in commands)
