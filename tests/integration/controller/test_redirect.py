"""Playbooks written for kubernetes.core and community.okd, run unedited."""

from __future__ import annotations

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.cluster.identities import REVIEW, user
from tests.support.harness.playbook import BIN, environment, run_tasks, task
from tests.support.harness.programs import BUILD, ROOT

pytestmark = pytest.mark.platform
WRITTEN_FOR_THE_PEER = Path(__file__).parent / "written_for_the_peer"
OURS, PEERS = BUILD / "collections", BUILD / "peers"


def redirect(folder, *arguments, paths=(OURS, PEERS)):
    return subprocess.run(
        [BIN / "ansible-playbook", "kindred.cluster.redirect", *arguments],
        cwd=folder,
        env={**environment(folder), "ANSIBLE_COLLECTIONS_PATH": ":".join(map(str, paths))},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )


@pytest.fixture(scope="module")
def routed(tmp_path_factory):
    """The collections path that the playbook tells the user to set."""
    folder = tmp_path_factory.mktemp("redirect")
    done = redirect(folder, "-e", "redirect_dest=routes")
    path = f"{folder / 'routes'}:{OURS}:{PEERS}"
    assert done.returncode == 0 and f"export ANSIBLE_COLLECTIONS_PATH={path}" in done.stdout, done.stdout
    return path


def test_a_playbook_and_a_role_run_unedited(cluster, namespace, routed, tmp_path):
    shutil.copytree(WRITTEN_FOR_THE_PEER, tmp_path, dirs_exist_ok=True)
    variables = json.dumps({"shop_namespace": namespace, "shop_kubeconfig": str(cluster.kubeconfig)})
    done = subprocess.run(
        [BIN / "ansible-playbook", "-vvv", "-i", tmp_path / "hosts", tmp_path / "site.yml", "-e", variables],
        env={**environment(tmp_path), "ANSIBLE_COLLECTIONS_PATH": routed},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    assert (done.stdout.count("runs in-process"), done.stdout.count("runs as a module")) == (8, 1)
    maps = cluster.get(f"/api/v1/namespaces/{namespace}/configmaps")["items"]
    assert {one["metadata"]["name"]: one["data"] for one in maps if one["metadata"]["name"] != "kube-root-ca.crt"} == {
        "from-template": {"greeting": "hello"},
        "from-file": {"text": "{{ 6 * 7 }}"},
        "from-okd": {"copied": "{{ 6 * 7 }}"},
        "as-a-module": {"greeting": "hello"},
    }


def test_a_routed_task_gets_the_defaults_that_were_meant_for_it(cluster, namespace, play, routed):
    as_nobody = {"kubeconfig": cluster.write_kubeconfig("nobody", {"token": cluster.tokens["nobody"]})}
    release = {"name": "none", "namespace": namespace}
    tasks = [
        task("ours", "kubernetes.core.k8s", REVIEW, module_defaults={"group/kindred.cluster.k8s": as_nobody}),
        task("okd", "kubernetes.core.k8s", REVIEW, module_defaults={"group/community.okd.okd": as_nobody}),
        task("renamed", "k8s", REVIEW, module_defaults={"kubernetes.core.k8s": as_nobody}),
        task("helm", "kubernetes.core.helm_info", release, module_defaults={"group/kubernetes.core.k8s": as_nobody}),
    ]
    done = play(tasks, env={"ANSIBLE_COLLECTIONS_PATH": routed})
    assert [user(done.ok(name)) for name in ("ours", "okd", "renamed")] == ["nobody", "admin", "nobody"]
    assert done.ok("helm")


def test_what_is_not_offered_comes_from_the_original(cluster, namespace, play, routed, tmp_path):
    """A collection of someone else's that imports the peer's code and borrows its action, as kubevirt.core does."""
    other = tmp_path / "other/ansible_collections/some/one"
    files = {
        "meta/runtime.yml": "plugin_routing: {action: {own: {redirect: kubernetes.core.k8s_info}}}",
        "plugins/modules/own.py": (
            "from ansible.module_utils.basic import AnsibleModule\n"
            "from ansible_collections.kubernetes.core.plugins.module_utils.args_common import AUTH_ARG_SPEC\n"
            "AnsibleModule({}).exit_json(options=sorted(AUTH_ARG_SPEC))\n"
        ),
    }
    for name, text in files.items():
        (other / name).parent.mkdir(parents=True, exist_ok=True)
        (other / name).write_text(text)
    tasks = [
        task("borrower", "some.one.own"),
        task("theirs", "community.okd.openshift_adm_prune_auth"),
        task("retired", "ansible.legacy.k8s_auth", {"host": cluster.url, "username": "a:b", "password": "unused"}),
    ]
    done = play(tasks, env={"ANSIBLE_COLLECTIONS_PATH": f"{routed}:{tmp_path / 'other'}"})
    assert "kubeconfig" in done.ok("borrower")["options"]
    assert "missing required arguments: resource" in done.error("theirs")
    assert 'username may not hold ":"' in done.error("retired")


@pytest.mark.once
def test_it_finds_new_plugins_by_itself_and_needs_no_original(tmp_path):
    ours = tmp_path / "ours/ansible_collections/kindred/cluster"
    for name in ("plugins", "meta"):
        shutil.copytree(ROOT / name, ours / name)
    write = task("write", "redirect", {"dest": tmp_path / "routes"}, diff=True)
    env = {"ANSIBLE_COLLECTIONS_PATH": f"{tmp_path / 'routes'}:{tmp_path / 'ours'}"}
    look = {"name": "look", "ansible.builtin.stat": {"path": tmp_path / "routes"}}
    first = run_tasks(
        tmp_path, [{**write, "name": "check", "check_mode": True}, look, write, {**write, "name": "again"}], env=env
    )
    assert first.changed == ["check", "write"] and not first["look"]["stat"]["exists"]
    assert "plugins/modules/k8s.py\n" in first["check"]["diff"][0]["after"]
    assert first["write"]["originals"] == dict.fromkeys(["kubernetes.core", "community.okd", "operator_sdk.util"])

    (ours / "plugins/modules/k8s_later.py").write_text(
        "from ansible.module_utils.basic import AnsibleModule\nfrom ..module_utils._base.wording import some\n"
        "AnsibleModule({}).exit_json(said=some(['a', 'b']))\n"
    )
    (ours / "plugins/filter/later.py").write_text("class FilterModule:\n    filters = lambda self: {'later': len}\n")
    assert run_tasks(tmp_path, [write], env=env).changed == ["write"]
    tasks = [
        task("module", "kubernetes.core.k8s_later"),
        task("filter", "ansible.builtin.debug", {"msg": "{{ 'abc' | kubernetes.core.later }}"}),
    ]
    done = run_tasks(tmp_path, tasks, env=env)
    assert (done.ok("module")["said"], done.ok("filter")["msg"]) == ("a, b", 3)
    routes = json.loads((tmp_path / "routes/ansible_collections/kubernetes/core/meta/runtime.yml").read_text())
    for path in (ROOT / "plugins").glob("[cflt]*/[!_]*.py"):
        assert routes["plugin_routing"][path.parent.name][path.stem] == {"redirect": f"kindred.cluster.{path.stem}"}


@pytest.mark.once
def test_it_overwrites_nothing_of_anyone_else(tmp_path):
    theirs = tmp_path / "used/ansible_collections/community/okd"
    theirs.mkdir(parents=True)
    (theirs / "MANIFEST.json").write_text("{}")
    (tmp_path / "file").touch()
    version_1 = tmp_path / "earlier/ansible_collections/kubernetes/core/kindred-redirect.json"
    version_1.parent.mkdir(parents=True)
    version_1.write_text(json.dumps({"format": 1, "original": str(PEERS / "ansible_collections/kubernetes/core")}))
    names = ("used", "file", "a:b", "earlier")
    tasks = [task(f"to_{number}", "redirect", {"dest": tmp_path / name}) for number, name in enumerate(names)]
    done = run_tasks(tmp_path, tasks, env={"ANSIBLE_COLLECTIONS_PATH": OURS})
    assert "holds a community.okd that this version of the redirect did not write" in done.error("to_0")
    assert [path.name for path in (tmp_path / "used").rglob("*")] == [
        "ansible_collections",
        "community",
        "okd",
        "MANIFEST.json",
    ]
    assert "Not a directory" in done.error("to_1")
    assert 'no ":"' in done.error("to_2")
    assert done.ok("to_3")["originals"]["kubernetes.core"] == str(PEERS / "ansible_collections/kubernetes/core")
    assert "-e redirect_dest=DIR" in redirect(tmp_path).stdout
