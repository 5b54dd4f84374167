"""The modules and the connection plugins in playbooks."""

from __future__ import annotations

import json
import os
import random

import pytest

from tests.support.harness.examples import documented, examples
from tests.support.harness.playbook import run_playbook, task
from tests.support.harness.programs import BUILD
from tests.support.node import workloads
from tests.support.node.ssh import ssh_host

RAW, COMMAND = "ansible.builtin.raw", "ansible.builtin.command"


def in_pod(toolbox, plugin="kubectl", **variables):
    given = {"pod": "toolbox", "namespace": toolbox.namespace, **variables}
    named = {f"ansible_{plugin}_{name}": value for name, value in given.items()}
    return {
        "ansible_connection": f"kindred.cluster.{plugin}",
        "ansible_python_interpreter": "/python/bin/python3",
        **named,
    }


def test_examples(ok, play, tmp_path):
    ok("k8s", definition=[workloads.pod("toolbox"), workloads.deployment("web")], wait=True)
    (tmp_path / "files/site").mkdir(parents=True)
    (tmp_path / "files/site/index.html").write_text("hello")
    skipped = task("skipped", "k8s_exec", {"pod": "toolbox", "command": "false"}, check_mode=True)
    done = play([*examples("k8s_exec", "k8s_cp"), *documented("docs/pods.md"), skipped])
    assert done.returncode == 0 and not any(record["result"]["warnings"] for record in done.records), done.output
    assert done["Feed text to a command in one Pod of a Deployment"]["stdout"] == "2\n"
    assert (
        done["Read a file into a variable"]["content"]
        == (tmp_path / "backup/motd").read_text()
        == "Closed on Sunday.\n"
    )
    assert ok("k8s_exec", kind="deploy", name="web", command="cat /srv/www/index.html")["stdout"] == "hello"
    assert done["skipped"]["skipped"]


def test_examples_of_the_connections(real_node, toolbox, tmp_path):
    kubeconfig = real_node.write_kubeconfig("box", {"token": real_node.tokens["admin"]}, namespace=toolbox.namespace)
    done = run_playbook(tmp_path, examples("connection.kubectl", "connection.oc"), env={"KUBECONFIG": kubeconfig})
    assert [record["result"].get("stdout") for record in done.records] == ["toolbox\n"] * 2, done.output


def test_modules_over_ssh_on_the_oldest_python(real_node, toolbox, remote, tmp_path):
    # The node does not see the controller's files, so these paths can only be its own.
    folder, token = f"/tmp{remote}", real_node.tokens["admin"]
    real_node.write(f"{folder}/sent/file", data := random.randbytes(300_000))
    where = {
        **toolbox.options,
        "kubeconfig": real_node.kubeconfig_data({"token": token}, f"https://{real_node.address}"),
    }
    tasks = [
        task("there", "k8s_cp", {**where, "local_path": f"{folder}/sent", "remote_path": remote, "no_preserve": True}),
        task("back", "k8s_cp", {**where, "local_path": f"{folder}/back", "remote_path": remote, "state": "from_pod"}),
        task(
            "exec",
            "k8s_exec",
            {**where, "command": "sh -c 'cat; false'", "stdin": "é"},
            vars={"ansible_pipelining": False},
        ),
    ]
    variables = {**ssh_host(real_node, tmp_path), "ansible_python_interpreter": BUILD / "host/bin/python"}
    plays = [{"hosts": "far", "gather_facts": False, "vars": variables, "tasks": tasks}]
    done = run_playbook(tmp_path, plays, "-i", "far,", "-vvv")
    assert done.ok("there")["changed"] and done.ok("back")["changed"]
    assert real_node.run("cat", f"{folder}/back/file", stdin=b"").stdout == data
    assert (done["exec"]["stdout"], done["exec"]["rc"]) == ("é", 1)
    assert token not in done.output


def test_tasks_in_a_pod(real_node, toolbox, remote, tmp_path, proxy):
    (tmp_path / "sent").write_bytes(data := random.randbytes(2_000_000))
    path = f"{remote} it's *"
    tasks = [
        task("piped", COMMAND, {"cmd": "sh -c 'echo $WORD'"}, environment={"WORD": "s3cret"}),
        task("filed", COMMAND, {"cmd": "cat", "stdin": "é"}, vars={"ansible_pipelining": False}),
        task("copy", "ansible.builtin.copy", {"src": tmp_path / "sent", "dest": path, "mode": "600"}),
        task("fetch", "ansible.builtin.fetch", {"src": path, "dest": tmp_path / "back", "flat": True}),
        task("raw", RAW, "cat; echo out; echo err >&2; exit 5 # a comment"),
    ]
    variables = in_pod(toolbox, container="python", host=proxy.url, token=real_node.tokens["admin"])
    plays = [{"hosts": "all", "gather_facts": False, "vars": variables, "tasks": tasks}]
    done = run_playbook(tmp_path, plays, "-i", "pod,", "-vvv", env={"PATH": "/nowhere"})
    assert (done.ok("piped")["stdout"], done.ok("filed")["stdout"]) == ("s3cret", "é")
    assert done.ok("fetch")["changed"] and (tmp_path / "back").read_bytes() == data
    assert [done["raw"][key] for key in ("rc", "stdout", "stderr")] == [5, "out\n", "err\n"]
    assert "s3cret" not in repr(proxy.seen) and real_node.tokens["admin"] not in done.output


def test_an_inventorys_user_does_not_count_in_a_pod(ok, real_node, toolbox, namespace, tmp_path):
    # Started by another user than root, the node has a single id.
    context = {"runAsUser": 1234 if os.geteuid() == 0 else 0}
    home = [{"name": "HOME", "value": "/tmp"}]
    one = workloads.container(image="localhost/python:1", securityContext=context, env=home)
    ok("k8s", definition=workloads.pod("plain", one), wait=True)
    copy = task("copy", "ansible.builtin.copy", {"content": "a", "dest": "~/file", "mode": "600"})
    # The image has no sudo, and root needs none.
    as_root = task("root", RAW, "id -u", become=True, vars=in_pod(toolbox))
    variables = {**in_pod(toolbox, pod="plain", namespace=namespace), "ansible_user": "root"}
    plays = [{"hosts": "all", "gather_facts": False, "vars": variables, "tasks": [copy, as_root]}]
    done = run_playbook(tmp_path, plays, "-i", "pod,", env={"KUBECONFIG": real_node.kubeconfig})
    assert done.returncode == 0, done.output
    assert done.ok("copy")["dest"] == "/tmp/file" and done.ok("root")["stdout"] == "0\n"


def test_many_hosts_and_their_variables(real_node, toolbox, tmp_path):
    kubeconfig, names = str(real_node.kubeconfig), ["gnu", "python", "main"]
    answer = {"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential"}
    answer["status"] = {"token": real_node.tokens["admin"]}
    login = ["-c", 'echo run >>"$0"; echo "$1"', str(tmp_path / "logins"), json.dumps(answer)]
    with_plugin = real_node.kubeconfig_data(
        {"exec": {"apiVersion": answer["apiVersion"], "command": "sh", "args": login}}
    )
    hosts = {f"host-{number}": in_pod(toolbox, kubeconfig=with_plugin) for number in range(12)}
    hosts["toolbox"] = in_pod(toolbox, "oc", pod="", config=json.loads(real_node.kubeconfig.read_text()))
    hosts["by-address"] = in_pod(toolbox, pod="", local_env_vars={"KUBECONFIG": kubeconfig}) | {
        "ansible_host": "toolbox"
    }
    hosts["by-flags"] = in_pod(toolbox, namespace="x", extra_args=f"-n {toolbox.namespace} --kubeconfig={kubeconfig}")
    unreachable = {
        'There is no Pod "gone"': {"pod": "gone"},
        'no program "/bin/sh"': {"container": "no-sh"},
        "kubectl_extra_args: --tty is not supported": {"extra_args": "--tty=s3cret"},
        'User "nobody" cannot': {"extra_args": "--as nobody --as-group a --request-timeout=1m30s"},
        "must be true or false": {"verify_ssl": "perhaps"},
    }
    failing = {
        f"bad-{number}": in_pod(toolbox, kubeconfig=kubeconfig, **one)
        for number, one in enumerate(unreachable.values())
    }
    (tmp_path / "hosts.json").write_text(json.dumps({"all": {"hosts": {**hosts, **failing}}}))
    each = task(
        "each",
        RAW,
        "test -e /python && echo yes || echo no",
        loop=names,
        vars={"ansible_kubectl_container": "{{ item }}"},
    )
    plays = [
        {"hosts": "all", "gather_facts": False, "tasks": [task("name", RAW, "hostname")]},
        {"hosts": "host-0", "gather_facts": False, "tasks": [each]},
    ]
    done = run_playbook(tmp_path, plays, "-i", tmp_path / "hosts.json", "--forks=10")
    answered = {record["host"] for record in done.records if record["result"].get("stdout") == "toolbox\n"}
    assert answered == hosts.keys(), done.output
    assert [one["stdout"] for one in done["each"]["results"]] == ["no\n", "yes\n", "no\n"]
    assert (tmp_path / "logins").read_text() == "run\n"
    for said in unreachable:
        assert said in done.output
    assert done.output.count("UNREACHABLE!") == len(unreachable) and "s3cret" not in done.output


@pytest.mark.once
def test_same_results_as_kubernetes_core(toolbox, play, remote, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/a").write_text("a")
    tasks = []
    for who, collection in ("ours", "kindred.cluster"), ("theirs", "kubernetes.core"):
        toolbox.run(f"mkdir -p {remote}/{who}")
        where = {**toolbox.options, "container": "limited"}
        command = {**where, "command": "sh -c 'echo $0 \"a  b\"; echo c >&2; exit 3' $HOME"}
        copy = {**where, "local_path": tmp_path / "site", "remote_path": f"{remote}/{who}", "no_preserve": True}
        tasks += [
            task(f"{who}_exec", f"{collection}.k8s_exec", command),
            task(f"{who}_cp", f"{collection}.k8s_cp", copy),
        ]
    done = play(tasks)
    for key in ("changed", "failed", "rc", "return_code", "stdout", "stdout_lines", "stderr", "stderr_lines"):
        assert done["ours_exec"][key] == done["theirs_exec"][key]
    assert done.ok("ours_cp")["result"].replace("ours", "theirs") == done.ok("theirs_cp")["result"]
    assert toolbox.run(f"cd {remote}; diff -r ours theirs; cat ours/site/a") == "a"
