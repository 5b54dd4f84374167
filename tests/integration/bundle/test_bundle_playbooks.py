"""k8s_bundle in real playbooks."""

from __future__ import annotations

import base64
import json
import random

import pytest
import yaml
from ansible.parsing.vault import VaultLib, VaultSecret

from tests.support.cluster import bundles
from tests.support.cluster.bundles import Driver, actions, removed
from tests.support.cluster.manifests import CRDS, config_map, secret
from tests.support.harness.examples import adapted, documented, examples
from tests.support.harness.playbook import task
from tests.support.harness.programs import ROOT


def test_an_operators_life(cluster, play, tmp_path):
    name = bundles.unique()
    first = bundles.operator(name)
    random.Random(8).shuffle(first)
    replacements = {"Secret": secret("login", user="administrator"), "ConfigMap": config_map("settings", {"mode": "x"})}
    second = [replacements.get(one["kind"], one) for one in first if one["kind"] != "Widget"]

    def step(label, definition=None, **keywords):
        wanted = {"definition": definition} if definition else {"state": "absent"}
        return task(label, "k8s_bundle", {"name": "operator", "namespace": name, **wanted}, **keywords)

    def judge(label, definition, more=""):
        (tmp_path / f"{label}.yaml").write_text(yaml.safe_dump_all(definition))
        command = f"kubectl diff --server-side {more} --namespace {name} -f {tmp_path / label}.yaml"
        return task(label, "ansible.builtin.command", {"cmd": command}, changed_when=False)

    run = play(
        [
            step("plan", first, check_mode=True),
            task("after_plan", "k8s_info", {"kind": "Namespace", "name": name}),
            step("install", first),
            judge("installed", first),
            judge("differs", second, "--force-conflicts"),
            step("again", first),
            step("plan_drop", second, check_mode=True),
            step("drop", second),
            judge("dropped", second),
            task("login", "k8s_info", {"kind": "Secret", "name": "login", "namespace": name}),
            step("plan_remove", check_mode=True),
            step("remove"),
            step("remove_again"),
        ],
        "--diff",
    )

    labels = [f"{one['kind']}/{one['metadata']['name']}" for one in first]
    assert list(actions(run.ok("install")).items()) == [(label, "created") for label in labels]
    assert run.ok("plan")["objects"] == run["install"]["objects"]
    assert len(run["plan"]["diff"]) == len(first)
    assert run.ok("after_plan")["resources"] == []
    assert (run.ok("installed")["stdout"], run.ok("dropped")["stdout"], run["differs"]["rc"]) == ("", "", 1)
    assert set(actions(run.ok("again")).values()) == {"unchanged"}
    assert {label: action for label, action in actions(run.ok("drop")).items() if action != "unchanged"} == {
        "Secret/login": "updated",
        "ConfigMap/settings": "updated",
        "Widget/first": "deleted",
    }
    assert removed(run["drop"]) == {"login": ["data.password"], "settings": ["data.debug"]}
    assert (run.ok("plan_drop")["objects"], run["plan_drop"]["diff"]) == (run["drop"]["objects"], run["drop"]["diff"])
    assert list(run.ok("login")["resources"][0]["data"]) == ["user"]
    assert actions(run.ok("remove")) == {label: "deleted" for label in labels if label != "Widget/first"}
    assert run.ok("plan_remove")["objects"] == run["remove"]["objects"]
    assert run.ok("remove_again")["objects"] == []
    assert run.changed == ["plan", "install", "plan_drop", "drop", "plan_remove", "remove"]
    for path in (f"/api/v1/namespaces/{name}", f"{CRDS}/widgets.{name}.example.com"):
        assert cluster.get(path) is None
    assert not [one["result"]["warnings"] for one in run.records if one["result"]["warnings"]]
    for spelling in (bundles.PASSWORD, base64.b64encode(bundles.PASSWORD.encode()).decode()):
        assert spelling not in run.output + json.dumps(run.records)


def write_kustomization(folder, objects, **fields):
    folder.mkdir(parents=True)
    (folder / "objects.yaml").write_text(yaml.safe_dump_all(objects))
    (folder / "kustomization.yaml").write_text(yaml.safe_dump({"resources": ["objects.yaml"], **fields}))


def test_each_input_through_each_adapter(cluster, namespace, play, tmp_path, adapter):
    write_kustomization(tmp_path / "files/overlay", [config_map("built")], namePrefix="my-")
    (tmp_path / "one.j2").write_text(yaml.safe_dump(config_map("{{ 'ren' ~ 'dered' }}"), default_style='"'))
    (tmp_path / "blank.j2").write_text("{# nothing #}")
    for name in ("one", "two"):
        (tmp_path / f"files/{name}.yaml").write_text(yaml.safe_dump(config_map(name)))
    (tmp_path / "templates/app").mkdir(parents=True)
    (tmp_path / "templates/app/_name.j2").write_text("{% macro name() %}from-folder{% endmacro %}no manifest")
    (tmp_path / "templates/app/off.yml.j2").write_text("{% if false %}off{% endif %}")
    page = yaml.safe_dump(config_map("{{ name() }}"), default_style='"')
    (tmp_path / "templates/app/map.yml.j2").write_text("{% from '_name.j2' import name %}" + page)
    (tmp_path / "password").write_text("open")
    vault = VaultLib([("default", VaultSecret(b"open"))])
    (tmp_path / "files/two.yaml").write_bytes(vault.encrypt((tmp_path / "files/two.yaml").read_bytes()))
    steps = {
        "listed": {"name": "listed", "src": ["one.yaml", "two.yaml"]},
        "mixed": {"name": "listed", "src": "two.yaml", "template": "app"},
        "built": {"kustomize": "overlay"},
        "rendered": {"template": "one.j2"},
        "blank": {"template": "blank.j2"},
        "both": {"kustomize": "overlay", "template": "one.j2"},
        "unbuildable": {"kustomize": "nowhere"},
        "gone": {"state": "absent", "template": "deleted-long-ago.j2"},
    }
    tasks = [task(label, "k8s_bundle", {"name": "app", **more}) for label, more in steps.items()]
    run = play(tasks, f"--vault-password-file={tmp_path / 'password'}", adapter=adapter)

    assert actions(run.ok("listed")) == {"ConfigMap/one": "created", "ConfigMap/two": "created"}
    assert actions(run.ok("mixed")) == {
        "ConfigMap/two": "unchanged",
        "ConfigMap/from-folder": "created",
        "ConfigMap/one": "deleted",
    }
    assert actions(run.ok("built")) == {"ConfigMap/my-built": "created"}
    assert run["built"]["objects"][0]["namespace"] == namespace
    assert actions(run.ok("rendered")) == {"ConfigMap/rendered": "created", "ConfigMap/my-built": "deleted"}
    assert "The input holds no object" in run.error("blank")
    assert "parameters are mutually exclusive" in run.error("both")
    assert "cannot build nowhere" in run.error("unbuildable")
    assert [run[label]["objects"] for label in ("blank", "both", "unbuildable")] == [[], [], []]
    assert actions(run.ok("gone")) == {"ConfigMap/rendered": "deleted"}
    assert Driver(cluster, namespace).record is None


def test_the_diff_of_a_refused_plan_is_printed_unless_no_log(cluster, namespace, play):
    bundle = Driver(cluster, namespace)
    bundle.ok([config_map("a", {"key": "ours"})])
    cluster.request("PATCH", bundle.path("a"), {"data": {"key": "hotfix"}})

    def plan(value, **keywords):
        arguments = {"name": "app", "definition": config_map("a", {"key": value})}
        return task(value, "k8s_bundle", arguments, check_mode=True, **keywords)

    run = play([plan("shown"), plan("hidden", no_log=True)], "--diff")

    assert "Conflict on" in run.error("shown")
    assert "-  key: hotfix\n+  key: shown" in run.output and "key: hidden" not in run.output


@pytest.mark.once
def test_adoption_from_other_modules(cluster, namespace, play):
    def made(name):
        return config_map(name, {"stays": "1", "goes": "2"}, namespace=namespace)

    names = ("core", "core-applied", "ours", "ours-applied")
    arguments = {"name": "app", "definition": [config_map(name, {"stays": "3"}) for name in names]}
    run = play(
        [
            task("a", "kubernetes.core.k8s", {"definition": made("core")}),
            task("b", "kubernetes.core.k8s", {"definition": made("core-applied"), "apply": True}),
            task("c", "k8s", {"definition": made("ours")}),
            task("d", "k8s", {"definition": made("ours-applied"), "apply": True}),
            task("plan", "k8s_bundle", arguments, check_mode=True),
            task("adopt", "k8s_bundle", arguments),
        ],
    )

    assert set(actions(run.ok("adopt")).values()) == {"adopted"}
    assert run.ok("plan")["objects"] == run["adopt"]["objects"]
    for name in names:
        assert "data.goes" in removed(run["plan"])[name]
        live = Driver(cluster, namespace).get(name)
        assert (live["data"], live["metadata"].get("annotations")) == ({"stays": "3"}, None)


@pytest.mark.once
def test_the_examples_run(play, tmp_path):
    name = bundles.unique()
    objects = [bundles.namespace_named(name), config_map("settings")]
    (tmp_path / "manifests").mkdir()
    for path in ("manifests/all.yaml", "shop.yml.j2"):
        (tmp_path / path).write_text(yaml.safe_dump_all(objects))
    (tmp_path / "monitoring.yml").write_text(yaml.safe_dump(config_map("alerts")))
    write_kustomization(tmp_path / "overlays/production", [*objects, config_map("more")])
    tasks = examples("k8s_bundle") + documented("docs/releases.md", "docs/bundles.md")

    run = play(adapted(tasks, {'"namespace": "shop"': f'"namespace": "{name}"'}))

    assert run.returncode == 0, run.output
    changes = [one["result"]["changed"] for one in run.records]
    assert (changes[:5], changes[5:]) == ([True, True, False, True, True], [True, False, False, False, False, True])


@pytest.mark.once
def test_the_demo_scene_runs(play):
    [scene] = yaml.safe_load((ROOT / "docs/examples/demo/80-bundle.yml").read_text())

    run = play(scene["tasks"], play={"vars": scene["vars"]})

    assert run.returncode == 0, run.output
    assert "deleted Widget spare" in run.output
