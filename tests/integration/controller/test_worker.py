"""What a task gains, and must not lose, by running in Ansible's worker."""

from __future__ import annotations

import json
import sys
from pathlib import Path

import pytest

from tests.support.cluster.identities import plugin, user, who
from tests.support.cluster.manifests import config_map, crd
from tests.support.harness import programs
from tests.support.harness.playbook import BIN, environment, run_playbook, task
from tests.support.stand_ins.proxies import Tunnel

pytestmark = pytest.mark.platform
# Counts its runs, and logs in as whoever the file `user` names. It ends only once its prompt has been seen.
LOGIN = """
import pathlib, time
folder = pathlib.Path(sys.argv[0]).parent
with open(folder / "runs", "a") as runs:
    print(*sys.argv[1:], file=runs)
print("Enter the code ABCD-1234:", end="", file=sys.stderr, flush=True)
while "ABCD-1234" not in (folder / "output").read_text():
    time.sleep(0.05)
expiry = {"expirationTimestamp": os.environ["EXPIRY"]} if "EXPIRY" in os.environ else {}
print(json.dumps({"status": {"token": TOKENS[(folder / "user").read_text()], **expiry}}))
"""


def start(folder, tasks, *arguments, hosts="localhost", **variables):
    (folder / "play.yml").write_text(json.dumps([{"hosts": hosts, "gather_facts": False, "tasks": tasks}], default=str))
    command = [BIN / "ansible-playbook", folder / "play.yml", *arguments]
    return programs.start(command, folder / "output", env={**environment(folder), **variables})


def test_a_credential_plugin_runs_once_for_each_run_and_expiry(cluster, tmp_path):
    login = plugin(tmp_path, "login", f"TOKENS = {cluster.tokens}{LOGIN}")
    (tmp_path / "user").write_text("admin")

    def ask(argument, expected="admin", variables=None, **keywords):
        config = cluster.kubeconfig_data({"exec": {**login["exec"], "args": [argument]}})
        wrong = f"me.result.status.userInfo.username != '{expected}'"
        asking = who("me", variables, kubeconfig=config)
        return {
            **asking,
            "ignore_errors": False,
            "failed_when": wrong,
            "delegate_to": "localhost",
            "run_once": True,
            **keywords,
        }

    def local(module, **arguments):
        return {f"ansible.builtin.{module}": arguments, "delegate_to": "localhost", "run_once": True}

    config = cluster.kubeconfig_data({"exec": {**login["exec"], "args": ["shared"]}})
    looked_up = "{{ lookup('kindred.cluster.k8s', kind='ns', resource_name='default', kubeconfig=config).kind }}"
    tasks = [
        ask("shared", run_once=False),
        {**local("debug", msg=looked_up), "vars": {"config": config}},
        ask("shared", variables={"PROFILE": "other"}),
        *[ask("lasting", variables={"EXPIRY": "2999-01-01T00:00:00.123456789Z"})] * 2,
        *[ask("expired", variables={"EXPIRY": "2001-01-01T01:00:00+01:00"})] * 2,
        local("shell", cmd=f"printf limited > {tmp_path}/user; cp -r {tmp_path}/.ansible/tmp {tmp_path}/copy"),
        ask("shared", "limited", loop=[1, 2]),
        ask("shared", "limited"),
        ask("shared", "limited", vars={"kindred_cluster_cache_credentials": False}),
    ]
    assert start(tmp_path, tasks, "-i", "a,b,c", hosts="all").wait(300) == 0, (tmp_path / "output").read_text()
    assert (tmp_path / "runs").read_text().split() == ["shared"] * 2 + ["lasting"] + ["expired"] * 2 + ["shared"] * 2
    stored = [path.read_bytes() for path in (tmp_path / "copy").rglob("kindred-*")]
    assert any(stored) and not any(cluster.tokens["admin"].encode() in content for content in stored)
    assert not list((tmp_path / ".ansible").rglob("kindred-*"))


def test_a_loop_shares_its_connection_and_its_kinds(cluster, namespace, play, proxy):
    group = f"{namespace}.example.com"
    thing = {"apiVersion": f"{group}/v1", "kind": "Thing", "metadata": {"name": "one"}}
    items = [{"definition": thing}, {"definition": crd(group, "Thing")}, {"definition": thing}]
    items += [{"definition": crd(group, "Thing"), "state": "absent", "wait": True}, {"definition": thing}]
    options = {key: f"{{{{ item.{key} | default(omit) }}}}" for key in ("definition", "state", "wait")}
    numbered = {"definition": config_map("n{{ item }}"), "namespace": namespace}
    with Tunnel(cluster.port) as tunnel:
        tasks = [
            task("connection", "k8s", {**numbered, "proxy": tunnel.url}, loop=[1, 2, 3]),
            task("kinds", "k8s", {**numbered, **proxy.options}, loop=[4, 5]),
            task(
                "users", "k8s", {**numbered, "proxy": tunnel.url, "impersonate_user": "{{ item }}"}, loop=["", "nobody"]
            ),
            task("crd", "k8s", options, loop=items),
        ]
        done = play(tasks)
    assert done.ok("connection")["changed"] and done.ok("kinds")["changed"]
    assert len(tunnel.asked) == 2
    assert [seen.path for seen in proxy.seen if seen.is_discovery] == ["/api/v1"]
    assert ['User "nobody"' in one.get("msg", "") for one in done["users"]["results"]] == [False, True]
    results = done["crd"]["results"]
    assert [one["changed"] for one in results] == [False, True, True, True, False]
    assert results[0]["msg"] == results[4]["msg"]


def test_a_task_whose_playbook_was_killed_starts_no_more_writes(namespace, proxy, tmp_path):
    def kill_at_the_first_write(seen):
        if seen.is_write and not workers:
            workers.extend(Path(f"/proc/{playbook.pid}/task/{playbook.pid}/children").read_text().split())
            programs.stop(playbook)

    def has_ended(worker):
        try:
            return Path(f"/proc/{worker}/stat").read_text().rpartition(") ")[2].startswith("Z")
        except OSError:
            return True

    workers, proxy.rule = [], kill_at_the_first_write
    maps = [config_map(f"n{number}") for number in range(5)]
    playbook = start(tmp_path, [task("write", "k8s", {"definition": maps, "namespace": namespace, **proxy.options})])
    programs.eventually(lambda: workers and all(map(has_ended, workers)), "the worker's end", timeout=120)
    assert sum(seen.is_write for seen in proxy.seen) == 1


def test_localhost_in_an_inventory(cluster, tmp_path):
    (tmp_path / "hosts").write_text("localhost ansible_connection=local")
    # Only the controller lacks jsonschema: the host's interpreter ignores PYTHONPATH.
    (tmp_path / "jsonschema.py").write_text("raise ImportError('not installed')")
    (python := tmp_path / "python").write_text(f'#!/bin/sh\nexec {sys.executable} -E "$@"\n')
    python.chmod(0o755)
    write = {"definition": config_map("a"), "namespace": "default", "kubeconfig": cluster.kubeconfig}
    tasks = [
        task("plain", "k8s", write),
        task("facts", "ansible.builtin.set_fact", {"discovered_interpreter_python": python, "cacheable": True}),
        task("discovered", "k8s", write),
        task("by_name", "k8s", write, vars={"ansible_python_interpreter": "/usr/bin/env python3"}),
        task("chosen", "k8s", write, vars={"ansible_python_interpreter": python}),
        task("lacking", "k8s", {**write, "validate": {}}),
    ]
    plays = [{"hosts": "localhost", "gather_facts": False, "tasks": tasks}]
    done = run_playbook(tmp_path, plays, "-v", "--check", "-i", tmp_path / "hosts", env={"PYTHONPATH": tmp_path})
    assert all(done.ok(one["name"]) for one in tasks)
    assert [line.partition(" because ")[2] for line in done.output.splitlines() if "runs as a module" in line] == [
        f"the interpreter is set to {python}, and the controller's is {sys.executable}",
        "the controller's Python lacks a package that it needs",
    ]


def test_a_host_that_overtakes_another_starts_no_second_login(cluster, tmp_path):
    answer = {"status": {"token": cluster.tokens["admin"]}}
    login = plugin(tmp_path, "login", f"open('{tmp_path}/runs', 'a').write('x')\nprint(json.dumps({answer}))")
    ask = {**who("ask", kubeconfig=cluster.kubeconfig_data(login)), "delegate_to": "localhost", "ignore_errors": False}
    # Host b starts its task only once c has finished.
    held = (
        f"inventory_hostname != 'b' or lookup('pipe', 'until [ -e {tmp_path}/c ]; do sleep 0.1; done; echo y') == 'y'"
    )
    release = f"lookup('pipe', 'touch {tmp_path}/' ~ inventory_hostname) == 'never'"
    tasks = [{**ask, "run_once": True}, {**ask, "when": held, "failed_when": release}]
    done = run_playbook(tmp_path, [{"hosts": "all", "gather_facts": False, "tasks": tasks}], "-i", "a,b,c")
    assert (done.returncode, (tmp_path / "runs").read_text()) == (0, "x"), done.output


def test_a_task_that_logs_in_gets_no_kept_credential_for_its_lookups(cluster, play, tmp_path):
    source = f"print(json.dumps({{'status': {{'token': {cluster.tokens}[open('{tmp_path}/user').read()]}}}}))"
    config = cluster.kubeconfig_data(plugin(tmp_path, "login", source))
    (tmp_path / "user").write_text("admin")
    look = "{{ lookup('kindred.cluster.k8s', kind='ns', resource_name='default', kubeconfig=config).kind }}"
    log_in = {"cmd": f"printf nobody > {tmp_path}/user # {look}"}
    done = play(
        [task("login", "ansible.builtin.shell", log_in, loop=[1, 2]), who("after", kubeconfig=config)],
        play={"vars": {"config": config}},
    )
    assert "cannot get resource" in json.dumps(done["login"]) and user(done.ok("after")) == "nobody"


def test_a_lookup_reads_the_cluster_of_its_task_as_the_same_user(cluster, play):
    nobody = cluster.write_kubeconfig("nobody", {"token": cluster.tokens["nobody"]})
    closed = f"127.0.0.1:{programs.free_port()}"
    other = cluster.write_kubeconfig("elsewhere", {}, f"https://{closed}")

    def lookup(more=""):
        return f"lookup('kindred.cluster.k8s', kind='ns', resource_name='default'{more}).kind"

    def look(name, variables=None, more="", **keywords):
        message = {"msg": f"{{{{ {lookup(more)} }}}}"}
        return task(name, "ansible.builtin.debug", message, environment=variables or {}, **keywords)

    told = f", kubeconfig='{cluster.kubeconfig}'"
    defaults = {"group/kindred.cluster.k8s": {"kubeconfig": "{{ paths.other }}", "namespace": "other"}}
    made_by_a_lookup = {"K8S_AUTH_IMPERSONATE_USER": f"{{{{ {lookup()} }}}}"}
    tasks = [
        {"block": [look("user")], "environment": {"KUBECONFIG": "{{ paths.nobody }}"}},
        look("other", "{{ {'KUBECONFIG': paths.other} }}"),
        look("defaults", module_defaults=defaults),
        look("unknown", {"KUBECONFIG": "{{ item }}"}) | {"when": f"{lookup()} == 'no'"},
        look("told", {"KUBECONFIG": "{{ paths.other }}"}, told, module_defaults=defaults),
        look("omitted", {"KUBECONFIG": "{{ omit }}"}),
        look("unrelated", {"ITEM": "{{ item }}"}, loop=f"{{{{ [{lookup()}] }}}}"),
        look("remote", {"K8S_AUTH_CONTEXT": "test", "HOME": "/none"}, f", kubeconfig='~/{nobody.name}'")
        | {"vars": {"ansible_connection": "ssh"}},
        who("circular", made_by_a_lookup),
    ]
    home = {"HOME": nobody.parent}
    done = play(tasks, play={"vars": {"paths": {"nobody": nobody, "other": other}}}, env=home)
    assert 'User "nobody"' in done.error("user") and 'User "nobody"' in done.error("remote")
    assert closed in done.error("other") and closed in done.error("defaults")
    assert "cannot tell which cluster to read" in done.error("unknown")
    assert [done.ok(name)["msg"] for name in ("told", "omitted")] == ["Namespace"] * 2 and done.ok("unrelated")
    assert user(done.ok("circular")) == "Namespace"


def test_a_renamed_task_keeps_its_module_defaults(cluster, namespace, play):
    nobody, limited = (
        cluster.write_kubeconfig(name, {"token": cluster.tokens[name]}) for name in ("nobody", "limited")
    )
    theirs, ours, okd = "group/kubernetes.core.k8s", "group/kindred.cluster.k8s", "group/community.okd.okd"
    as_nobody = {"kubeconfig": "{{ nobody }}", "context": "{{ omit }}"}
    cases = [
        ("nobody", {theirs: as_nobody}, {}),
        ("nobody", {"group/k8s": "{{ {'kubeconfig': nobody} }}"}, {}),
        ("nobody", {okd: as_nobody}, {}),
        ("nobody", {theirs: {"kubeconfig": limited}, "kubernetes.core.k8s": as_nobody}, {}),
        ("nobody", {theirs: as_nobody, ours: {"request_timeout": 30}}, {}),
        ("limited", {theirs: {"kubeconfig": nobody, "context": "theirs"}, ours: {"kubeconfig": limited}}, {}),
        ("limited", {theirs: {"kubeconfig": nobody}}, {"kubeconfig": limited}),
        ("admin", {theirs: {"ca_cert": "/no/such/file"}}, {"ssl_ca_cert": cluster.authority.path}),
        ("admin", {"group/kubernetes.core.helm": as_nobody}, {}),
    ]
    tasks = [
        {**who(f"case{n}", **options), "module_defaults": given} for n, (_name, given, options) in enumerate(cases)
    ]
    lock = {"name": "lock", "holder": "me", "namespace": namespace}
    release = {"name": "none", "namespace": namespace}
    tasks += [
        {**who("both"), "module_defaults": {theirs: as_nobody, okd: {"kubeconfig": limited}}},
        task("new", "k8s_lock", lock, module_defaults={theirs: {**as_nobody, "state": "patched"}}),
        task("helm", "helm_info", release, module_defaults={"group/kubernetes.core.helm": as_nobody}),
    ]
    done = play(tasks, play={"vars": {"nobody": nobody}})
    assert [user(done.ok(f"case{number}")) for number in range(len(cases))] == [case[0] for case in cases]
    assert "group/community.okd.okd" in done.error("both")
    assert 'User "nobody"' in done.error("new") and 'User "nobody"' in done.error("helm")


def test_text_from_a_cluster_is_never_a_template(cluster, namespace, play, tmp_path, adapter):
    text = "{{ 6 * 7 }}"
    cluster.request("POST", f"/api/v1/namespaces/{namespace}/configmaps", config_map("trap", {"a": text}))
    (tmp_path / "copy.j2").write_text("kind: ConfigMap\nmetadata: {name: copy}\ndata: {{ indirect | to_json }}\n")
    find = f"'kindred.cluster.k8s', kind='cm', namespace='{namespace}', resource_name='trap'"
    indirect = {"read": "{{ read.resources[0].data.a }}", "lookup": f"{{{{ lookup({find}).data.a }}}}"}
    indirect |= {"query": f"{{{{ query({find})[0].data.a }}}}", "fact": "{{ fact }}", "item": "{{ item.data.a }}"}
    tasks = [
        task("read", "k8s_info", {"kind": "cm", "namespace": namespace, "name": "trap"}),
        task("kept", "ansible.builtin.set_fact", {"fact": "{{ read.resources[0].data.a }}"}),
        task("copy", "k8s", {"template": "copy.j2"}, vars={"indirect": indirect}, loop="{{ read.resources }}"),
        task("shown", "ansible.builtin.debug", {"var": "copy.results[0].result.data"}),
    ]
    assert play(tasks, adapter=adapter).ok("shown")["copy.results[0].result.data"] == dict.fromkeys(indirect, text)


def test_omit_in_a_template(play, tmp_path):
    (tmp_path / "omit.j2").write_text(
        "kind: ConfigMap\nmetadata:\n  name: a\n  finalizers:\n  - {{ x | default(omit) }}\n  - a.example/b\ndata:\n"
        "  bare: {{ x | default(omit) }}\n  quoted: '{{ x | default(omit) }}'\n  indirect: {{ indirect }}\n"
        "  {{ x | default(omit) }}\n  within: a{{ x | default(omit) }}b\n  kept: '{{ 1 | default(omit) }}'\n"
    )
    (tmp_path / "whole.j2").write_text(
        "{{ {'kind': 'cm', 'metadata': {'name': 'b'}, 'immutable': true, 'data': omit} }}\n"
    )
    (tmp_path / "wrong.j2").write_text("kind: cm\nmetadata: {name: c}\ndata: {{ omit }}\n---\n\n- text\n")
    tasks = [task(name, "k8s", {"template": f"{name}.j2"}) for name in ("omit", "whole", "wrong")]
    done = play(tasks, "--check", play={"vars": {"indirect": "{{ x | default(omit) }}"}})
    assert done.ok("omit")["result"]["data"] == {"within": "ab", "kept": "1"}
    assert done["omit"]["result"]["metadata"]["finalizers"] == ["a.example/b"]
    assert done.ok("whole")["result"]["immutable"] and "data" not in done["whole"]["result"]
    assert "wrong.j2, line 6" in done.error("wrong")
