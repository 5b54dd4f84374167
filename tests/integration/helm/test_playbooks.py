"""The Helm modules in real playbooks: their examples, their files, and their results beside kubernetes.core's."""

from __future__ import annotations

import json
import subprocess

import pytest

from tests.support.harness.examples import adapted, documented, examples
from tests.support.harness.playbook import BIN, MODULE, task
from tests.support.harness.programs import BUILD
from tests.support.judges.helm import HOOK, SECRET, WORKLOAD, only, write_chart, write_files
from tests.support.stand_ins.chart_servers import PASSWORD, USER, ChartRepository, Registry

PLUGIN = {"plugin.yaml": "name: hello\nversion: 1.0.0\ndescription: Says hello\ncommand: echo hi\n"}
MODULES = (
    *("helm", "helm_info", "helm_template", "helm_pull", "helm_repository", "helm_registry_auth"),
    *("helm_plugin", "helm_plugin_info", "kubeconfig"),
)


@pytest.fixture
def play_helm(play, helm, monkeypatch):
    """With helm on the PATH."""
    monkeypatch.setenv("PATH", str(helm.path.parent), prepend=":")
    return lambda tasks, *arguments, **options: play(tasks, *arguments, env=helm.variables, **options)


@only("helm-4")
@pytest.mark.once
def test_the_examples_run(play_helm, helm, chart, namespace, tmp_path):
    write_files(tmp_path / "plugins/hello", PLUGIN)
    write_files(tmp_path, {"shop-values.yml": "greeting: hi\n"})
    with (
        ChartRepository(tmp_path / "repository") as repository,
        Registry(tmp_path / "registry", [PASSWORD]) as registry,
    ):
        repository.publish(helm, chart)
        registry.publish(helm, chart)
        ours = {
            "https://charts.example.com": repository.url,
            '"host": "registry.example.com"': f'"host": "{registry.host}", "plain_http": true',
            '"oci://registry.example.com/charts/shop"': f'"oci://{registry.host}/charts/shop", "plain_http": true',
            'namespace": "shop"': f'namespace": "{namespace}"',
        }
        tasks = adapted([*examples(*MODULES, "helm_rollback"), *documented("docs/helm.md")], ours)
        secrets = {"registry_password": PASSWORD, "deployer_token": "a-token"}
        done = play_helm(tasks, play={"vars": secrets})
    assert (done.returncode, len(done.records)) == (0, len(tasks)), done.output
    assert done.ok("Apply the result as a bundle, which prunes what the chart no longer has")["changed"]


@only("helm-3")
@pytest.mark.platform
def test_a_roles_chart_and_vaulted_values(play_helm, adapter, helm, namespace, tmp_path, greeting):
    role = tmp_path / "roles/shop"
    write_chart(role / "files/shop", {"templates/secret.yaml": SECRET})
    arguments = {"name": "web", "namespace": namespace, "chart_ref": "shop", "values_files": ["secret.yml"]}
    tasks = [task("install", "helm", arguments), task("rest", "helm", arguments)]
    files = {"files/secret.yml": "greeting: decrypted\npassword: hunter2\n", "tasks/main.yml": json.dumps(tasks)}
    write_files(role, {**files, "vault": "key"})
    vault = f"--vault-password-file={role / 'vault'}"
    encrypt = [BIN / "ansible-vault", "encrypt", vault, role / "files/secret.yml"]
    subprocess.run(encrypt, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    done = play_helm([], vault, "--diff", play={"roles": ["shop"]}, adapter=adapter)
    assert (done.changed, done.ok("rest")["status"]["revision"], greeting()) == (["install"], "1", "decrypted")
    assert "Secret web-shop" in done.output and "hunter2" not in done.output + "".join(helm.calls())


@only("helm-4")
@pytest.mark.once
def test_the_other_modules_run_as_modules(play_helm, helm, chart, namespace, tmp_path):
    tasks = [
        task("info", "helm_info", {"name": "web", "namespace": namespace}),
        task("template", "helm_template", {"chart_ref": chart}),
        task("repository", "helm_repository", {"name": "none", "state": "absent"}),
        task("logout", "helm_registry_auth", {"host": "127.0.0.1:1", "state": "absent"}),
        task("plugin", "helm_plugin", {"plugin_name": "none", "state": "absent"}),
        task("plugins", "helm_plugin_info"),
        task("kubeconfig", "kubeconfig", {"path": tmp_path / "config"}),
    ]
    with ChartRepository(tmp_path / "repository", [PASSWORD]) as repository:
        repository.publish(helm, chart)
        source = {"chart_ref": "shop", "url": repository.url, "username": USER, "password": PASSWORD}
        tasks.append(task("pull", "helm_pull", {**source, "destination": tmp_path}))
        defaults = {"group/kindred.cluster.helm": {"context": "test"}}
        done = play_helm(tasks, adapter=MODULE, play={"module_defaults": defaults})
    assert [one["name"] for one in tasks if done.ok(one["name"])["changed"]] == ["kubeconfig", "pull"]


@pytest.mark.once
def test_results_are_those_of_kubernetes_core(play_helm, helm, chart, namespace, tmp_path):
    write_files(chart, {"templates/hook.yaml": HOOK, "templates/NOTES.txt": "Welcome\n"})

    def both(name, module, arguments):
        """Each collection makes a release of its own."""
        return [
            task(f"{who}_{name}", f"{collection}.{module}", adapted(arguments, {"WHO": who}))
            for who, collection in (("theirs", "kubernetes.core"), ("ours", "kindred.cluster"))
        ]

    place, theirs = {"name": "WHO", "namespace": namespace}, {"name": "theirs", "namespace": namespace}
    given = {"chart_ref": chart, "values": {"a": {"b": [1]}}, "set_values": [{"value": "a.c=2"}]}
    steps = [
        ("install", "helm", {**place, **given}),
        ("info", "helm_info", {**theirs, "get_all_values": True}),
        ("upgrade", "helm", {**place, "chart_ref": chart, "values": {"greeting": "hi"}}),
        ("rest", "helm", {**theirs, "chart_ref": chart, "values": {"greeting": "hi"}}),
        ("remove", "helm", {**place, "state": "absent", "purge": False}),
        ("template", "helm_template", given),
    ]
    done = play_helm([one for step in steps for one in both(*step)])
    for name, module, arguments in steps:
        expected, found = done.ok(f"theirs_{name}"), done.ok(f"ours_{name}")
        assert expected.keys() - {"invocation", "deprecations"} <= found.keys(), name
        if module == "helm_template":
            assert found["stdout"] == expected["stdout"]
            continue
        own = ("name", "updated") if arguments["name"] == "WHO" else ()
        shared = {key: value for key, value in expected["status"].items() if key not in own}
        assert {key: found["status"][key] for key in shared} == shared, name
        assert found["changed"] == expected["changed"], name


@only("helm-4")
@pytest.mark.once
def test_the_redirect_routes_every_name(play, helm, chart, namespace, tmp_path):
    """kubernetes.core is not on the path, so no task can have reached it."""
    place = {"name": "web", "namespace": namespace}
    arguments = {
        "helm": {**place, "chart_ref": chart},
        "helm_info": place,
        "helm_template": {"chart_ref": chart, "binary_path": helm.path},
        "helm_pull": {"chart_ref": "nowhere/shop", "destination": tmp_path, "binary_path": helm.path},
        "helm_repository": {"name": "none", "state": "absent"},
        "helm_registry_auth": {"host": "127.0.0.1:1", "state": "absent", "binary_path": helm.path},
        "helm_plugin": {"plugin_name": "none", "state": "absent"},
        "helm_plugin_info": {},
        "kubeconfig": {"path": tmp_path / "config"},
    }
    ours = {"ANSIBLE_COLLECTIONS_PATH": BUILD / "collections"}
    play([task("redirect", "redirect", {"dest": tmp_path / "routes"})], env=ours).ok("redirect")
    done = play(
        [task(name, f"kubernetes.core.{name}", arguments[name]) for name in MODULES],
        env={**helm.variables, "ANSIBLE_COLLECTIONS_PATH": f"{tmp_path / 'routes'}:{BUILD / 'collections'}"},
        play={"module_defaults": {"group/kubernetes.core.helm": {"binary_path": helm.path}}},
    )
    assert [name for name in MODULES if done[name]["failed"]] == ["helm_pull"], done.output
    assert "Add the repository with helm_repository" in done.error("helm_pull")
    assert done.changed == ["helm", "kubeconfig"] and done["helm_info"]["status"]["status"] == "deployed"


@pytest.mark.once
def test_group_defaults_reach_all_and_a_timeout_leaves_no_release_pending(play, helm, chart, namespace, tmp_path):
    write_files(chart, {"templates/web.yaml": WORKLOAD})
    place = {"name": "web", "namespace": namespace}
    stuck = {**place, "chart_ref": chart, "values": {"image": "never-ready"}, "wait": True}
    tasks = [
        task("template", "helm_template", {"chart_ref": chart}),
        task("logout", "helm_registry_auth", {"host": "127.0.0.1:1", "state": "absent"}),
        task("install", "helm", {**place, "chart_ref": chart}),
        task("cut", "helm", stuck, timeout=5),
        task("info", "helm_info", {**place, "release_state": ["all"]}),
        task("back", "helm_rollback", place),
    ]
    defaults = {"group/kindred.cluster.helm": {"binary_path": helm.path, "context": "test"}}
    done = play(tasks, env=helm.variables, play={"module_defaults": defaults})
    assert done["cut"]["failed"] and done.ok("info")["status"]["status"] == "failed"
    assert "hello" in done.ok("template")["stdout"] and not done.ok("logout")["changed"] and done.ok("back")["changed"]
