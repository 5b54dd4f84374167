"""A release changes exactly when its chart or its values do."""

from __future__ import annotations

import json
import os
from pathlib import Path

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._helm import records, stamps
from tests.support.judges.helm import HOOK, RANDOM, SECRET, SETTINGS, Helm, only, write_chart, write_files

pytestmark = pytest.mark.once


def headers(result):
    return sorted(diff["after_header"] for diff in result.get("diff", []))


def test_a_release_follows_its_chart_and_rests_without_helm(release, helm, chart, greeting, namespace):
    write_files(chart, {"templates/random.yaml": RANDOM, ".helmignore": "*.swp\n"})
    write_chart(f"{chart}/charts/cache")
    first = release()
    assert (first["changed"], first["status"]["revision"], greeting()) == (True, "1", "hello")
    assert helm.json("list", "-n", namespace)[0].items() <= first["status"].items()

    write_files(chart, {"templates/notes.swp": "an editor's"})
    helm.calls()
    rest = release()
    assert (rest["changed"], rest["status"], helm.calls()) == (False, first["status"], [])

    write_files(chart, {"charts/cache/templates/settings.yaml": SETTINGS.replace(".Values.greeting", '"edited"')})
    assert release()["changed"] and greeting("web-cache") == "edited"
    assert not release(force=True)["changed"]


def test_values_count_as_helm_merges_them(release, helm, tmp_path, greeting, namespace):
    odd = 'it\'s "quoted" $(id) `x`; \u2028 \x85 \U0001f600'
    path, text = tmp_path / 'a, "b".yaml', tmp_path / "motd"
    path.write_text("greeting: file\nnested: {a: 1, b: 1}\n")
    text.write_text("one")
    given = {
        "values_files": [str(path)],
        "values": {"nested": {"b": 2}, "odd": odd, "texts": ["n", "1e3", "0o7"]},
        "set_values": [{"value": 'greeting=it\'s "so"'}, {"value": f"motd={text}", "value_type": "file"}],
    }
    merged = {**given["values"], "greeting": 'it\'s "so"', "nested": {"a": 1, "b": 2}, "motd": "one"}
    assert release(**given)["status"]["values"] == merged == helm.json("get", "values", "web", "-n", namespace)
    assert greeting() == 'it\'s "so"'
    path.write_text("greeting: overridden anyway\nnested: {a: 1}\n")
    assert not release(**given)["changed"]
    text.write_text("two")
    assert release(**given)["status"]["values"]["motd"] == "two"

    reusing = {"reset_values": False, "reuse_values": True}
    assert not release(**reusing, values={"nested": {"a": 1}})["changed"]
    assert release(**reusing, values={"nested": {"a": 3}})["status"]["values"]["nested"] == {"a": 3, "b": 2}
    assert not release(**reusing, values={"nested": {"a": 3}})["changed"]
    assert release(reuse_values=True, values={"nested": {"a": 4}})["status"]["values"]["nested"] == {"a": 4, "b": 2}
    assert release(values={"nested": {"a": 3}})["status"]["values"] == {"nested": {"a": 3}}


def test_a_release_that_helm_installed_is_recognised(release, helm, chart, namespace, tmp_path):
    write_chart(chart, {"templates/random.yaml": RANDOM}, dependencies=[{"name": "cache", "version": "1.0.0"}])
    write_chart(f"{chart}/charts/cache", {"templates/random.yaml": RANDOM})
    helm("install", "web", helm.package(chart, tmp_path), "-n", namespace, "--set", "count=3")
    assert not release(values={"count": 3})["changed"]
    assert release(values={"count": "3"}, check_mode=True)["changed"]
    for name in ("templates/settings.yaml", "charts/cache/templates/settings.yaml"):
        write_files(chart, {name: SETTINGS + "  more: data\n"})
        assert release(values={"count": 3}, check_mode=True)["changed"], name
        write_files(chart, {name: SETTINGS})


def test_what_was_done_by_hand_is_not_taken_for_the_tasks_own(release, helm, chart, namespace, greeting):
    release()
    helm("upgrade", "web", chart, "-n", namespace, "--set", "greeting=by hand")
    assert release()["changed"] and greeting() == "hello"
    helm("rollback", "web", "2", "-n", namespace)
    assert release(check_mode=True)["changed"]
    helm("rollback", "web", "1", "-n", namespace)
    helm.calls()
    assert not release()["changed"] and not helm.calls()


def test_check_mode_and_diff_show_the_objects_and_no_secret(release, helm, chart, greeting):
    inner = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}, "stringData": {"a": "listed-secret"}}
    when = {"annotations": {"helm.sh/hook": "post-install"}}
    listed = json.dumps({"apiVersion": "v1", "kind": "List", "metadata": when, "items": [inner]})
    write_files(chart, {"templates/secret.yaml": SECRET, "templates/hook.yaml": HOOK, "templates/list.yaml": listed})
    planned = release(check_mode=True, values={"password": "first-secret"})
    assert headers(planned) == ["ConfigMap web-hook (hook)", "ConfigMap web-shop", "Secret a (hook)", "Secret web-shop"]
    assert planned["changed"] and greeting() is None
    assert release(values={"password": "first-secret"})["diff"] == planned["diff"]

    Path(chart, "templates/settings.yaml").unlink()
    changed = release(check_mode=True, values={"password": "other-secret"})
    assert [(diff["after_header"], diff["after"]) for diff in changed["diff"]] == [
        ("Secret web-shop", {"data": {"password": "(hidden, changed)"}}),
        ("ConfigMap web-shop", {}),
    ]
    removal = release(check_mode=True, state="absent")
    assert headers(removal) == ["ConfigMap web-shop", "Secret web-shop"] and greeting() == "hello"
    shown = json.dumps([[one["diff"], one["command"]] for one in (planned, changed, removal)] + helm.calls())
    assert "-secret" not in shown and "Zmlyc3Qtc2VjcmV0" not in shown


def test_uninstalling_twice_with_and_without_history(release, module, namespace, greeting):
    release()
    assert [release(state="absent", purge=False)["changed"] for _time in range(2)] == [True, False]
    assert greeting() is None and "status" not in module("helm_info", name="web", namespace=namespace)
    kept = module("helm_info", name="web", namespace=namespace, release_state=["uninstalled"])
    assert kept["status"]["status"] == "uninstalled"
    assert release(history_max=3)["status"]["revision"] == "2" and not release()["changed"]
    release(state="absent", purge=False)
    assert [release(state="absent")["changed"] for _time in range(2)] == [True, False]
    assert "status" not in module("helm_info", name="web", namespace=namespace, release_state=["all"])


@only("helm-4")
def test_bad_input_gets_one_message_and_changes_nothing(release, module, tmp_path, chart, namespace):
    old = Path(write_files(tmp_path, {"old": "#!/bin/sh\necho v3.9.4+gdbc6d8e\n", "tabs.yaml": "a:\n\tb: 1\n"}), "old")
    old.chmod(0o755)
    for arguments, expected in [
        ({"binary_path": "/no/helm"}, "Install Helm 3.13 or newer"),
        ({"binary_path": str(old)}, f"needs Helm 3.13 or newer, and {old} is 3.9"),
        ({"chart_ref": f"{chart}p"}, "Did you mean shop?"),
        ({"chart_ref": str(tmp_path)}, "it has no Chart.yaml"),
        ({"chart_ref": str(old)}, "is not a whole gzipped tar file"),
        ({"chart_ref": "nowhere/shop"}, "repo nowhere not found\nAdd the repository"),
        ({"name": "--Web"}, "cannot be the name of a release"),
        ({"timeout": "5 minutes"}, "is not a duration"),
        ({"values_files": [str(tmp_path / "none.yaml")]}, "Cannot read the values file"),
        ({"values_files": [str(tmp_path / "tabs.yaml")]}, "tabs.yaml, line 2"),
        ({"force": True, "force_conflicts": True}, "Leave one out"),
        ({"reset_values": True, "reuse_values": True}, "reset_values and reuse_values contradict"),
        ({"chart_version": "2.0.0"}, "the chart that chart_ref names is 1.0.0"),
        ({"set_values": [{"value": "a=b,c"}]}, "Item 1 of set_values is not like"),
    ]:
        result = release(**arguments, fails=True)
        assert expected in result["msg"] and not result["changed"], arguments
    assert "status" not in module("helm_info", name="web", namespace=namespace, release_state=["all"])


def test_a_secret_that_the_server_refuses_is_not_quoted(release, chart):
    write_files(chart, {"templates/secret.yaml": SECRET.replace('password | default "none" | quote', "pin")})
    release(values={"pin": "first"})
    refused = release(values={"pin": 73914682}, fails=True)
    assert "Secret" in refused["msg"] and "73914682" not in json.dumps(refused)


def test_an_uninstall_that_is_held_up_names_the_finalizer(release, cluster, namespace):
    release()
    path = f"/api/v1/namespaces/{namespace}/configmaps/web-shop"
    cluster.request("PATCH", path, {"metadata": {"finalizers": ["example.com/hold"]}})
    held = release(state="absent", wait=True, timeout="3s", fails=True)
    assert "its finalizers hold it: example.com/hold" in held["msg"] and held["changed"]


@only("helm-3")
def test_a_first_install_that_is_undone_still_gives_its_reason(release, chart, namespace, greeting):
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    claim = {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "data"}, "spec": spec}
    write_files(chart, {"templates/claim.yaml": json.dumps(claim)})
    failed = release(atomic=True, timeout="8s", fails=True)
    assert f"PersistentVolumeClaim {namespace}/data: Timed out" in failed["msg"]
    assert (failed["changed"], failed["status"], greeting()) == (True, {}, None)


@only("helm-3")
def test_an_option_of_helm_4_is_refused_by_name(release):
    assert "force_conflicts needs Helm 4.0" in release(force_conflicts=True, fails=True)["msg"]


def test_the_flags_of_each_version_are_accepted(release, helm, greeting):
    switches = ("atomic", "cleanup_on_fail", "create_namespace", "disable_hook", "replace", "skip_crds")
    common = dict.fromkeys([*switches, "skip_schema_validation", "take_ownership", "wait", "wait_for_jobs"], True)
    newer = {"server_side": "auto", "force_conflicts": True} if helm.major == 4 else {}
    assert release(**common, **newer, timeout="60")["changed"]
    release(**common, force=True, reset_values=False, reset_then_reuse_values=True, values={"greeting": "forced"})
    assert greeting() == "forced"


@only("helm-3")
def test_a_post_renderer_counts(release, tmp_path, greeting):
    script = Path(write_files(tmp_path, {"edit": "#!/bin/sh\nsed s/hello/one/\n"}), "edit")
    script.chmod(0o755)
    assert [release(post_renderer=str(script))["changed"] for _time in range(2)] == [True, False]
    script.write_text("#!/bin/sh\nsed s/hello/two/\n")
    assert release(post_renderer=str(script))["changed"] and greeting() == "two"
    assert release()["changed"] and greeting() == "hello"


@only("helm-4")
def test_records_in_config_maps(release, helm, cluster, namespace, monkeypatch):
    monkeypatch.setenv("HELM_DRIVER", "configmap")
    release()
    helm.calls()
    assert not release()["changed"] and not helm.calls()
    assert cluster.get(f"/api/v1/namespaces/{namespace}/configmaps/sh.helm.release.v1.web.v1")


def test_helm_is_asked_for_records_that_the_client_cannot_read(release, helm, chart, monkeypatch):
    monkeypatch.setattr(records, "store_in_use", lambda: None)  # As with HELM_DRIVER=sql.
    first = release(values={"a": 1})
    rest = release(values={"a": 1})
    assert (first["changed"], rest["changed"], rest["status"]["chart"]) == (True, False, "shop-1.0.0")
    assert not any("dry-run" in call for call in helm.calls())
    write_files(chart, {"values.yaml": "greeting: new\n"})
    assert release(values={"a": 1}, check_mode=True)["changed"]


@only("helm-4")
def test_dependencies_are_fetched_and_check_mode_leaves_the_folder_alone(release, chart, tmp_path):
    cache = write_chart(tmp_path / "charts/cache")
    write_chart(chart, dependencies=[{"name": "cache", "version": "1.0.0", "repository": "file://../cache"}])
    assert "Set dependency_update" in release(fails=True)["msg"]
    assert "ConfigMap web-cache" in headers(release(dep_up=True, check_mode=True))
    assert sorted(os.listdir(chart)) == ["Chart.yaml", "templates", "values.yaml"]
    assert release(dep_up=True)["changed"]
    os.utime(f"{cache}/values.yaml", (1, 1))
    assert not release(dep_up=True)["changed"] and not release(dep_up=True, check_mode=True)["changed"]
    write_files(cache, {"values.yaml": "greeting: new\n"})
    assert release(dep_up=True)["changed"]


def test_a_release_of_0_2_0_rests_until_a_false_annotation_goes(release, helm, chart, namespace):
    write_chart(chart, annotations={"beta": "false"})
    label = f"{stamps.LABEL}=v1.1.f1794158480f89b11573d9dd.f47bcfabfdf84e2b2cbcd153"  # As 0.2.0 computes it.
    helm("install", "web", chart, "-n", namespace, "--labels", label)
    helm.calls()
    assert not release()["changed"] and not helm.calls()
    write_chart(chart, annotations=None)
    assert [release()["changed"] for _time in range(2)] == [True, False]
    for notes in ({"beta": "false"}, {}):
        write_chart(f"{chart}/charts/cache", annotations=notes)
        assert release()["changed"]


def test_no_value_is_on_the_command_line_or_in_an_error(release, helm, chart):
    given = [{"value": "greeting=tell-nobody,count=4711,db.password=73914682"}]
    given.append({"value": 'db.hosts=["inner-host"]', "value_type": "json"})
    done = release(set_values=given)
    calls = " ".join(helm.calls())
    assert not [text for text in ("tell-nobody", "73914682", "inner-host") if text in calls + done["command"]]
    assert "4711" not in done["command"] and done["status"]["values"]["count"] == 4711
    write_files(chart, {"templates/settings.yaml": SETTINGS.replace(" | quote", "")})
    for value in ("*tell-nobody", "{{tell-nobody}}"):
        refused = release(values={"greeting": value}, fails=True)
        assert "settings.yaml" in refused["msg"] and "tell-nobody" not in json.dumps(refused)


@only("helm-4")
def test_helm_4_forces_a_release_that_helm_3_made(release, module, cluster, chart, namespace, tmp_path, greeting):
    older = Helm("helm-3", tmp_path / "older", cluster.kubeconfig)
    for name in ("web", "other"):
        older("install", name, chart, "-n", namespace)
    assert release(force_conflicts=True, values={"greeting": "forced"})["changed"] and greeting() == "forced"
    module("helm_rollback", name="web", namespace=namespace, force_conflicts=True)
    assert greeting() == "hello"
    write_files(chart, {"templates/bad.yaml": SETTINGS.replace("name: ", "name: BAD_")})
    failed = release(name="other", force_conflicts=True, atomic=True, values={"greeting": "new"}, fails=True)
    assert "has been rolled back" in failed["msg"] and greeting("other-shop") == "hello"


@only("helm-3")
def test_dependency_update_gets_no_flag_that_helm_lacks(module, helm, chart, tmp_path):
    script = f"""#!/bin/sh
case "$*" in version*) echo v3.16.4; exit;; dependency*--plain-http*) echo "Error: unknown flag" >&2; exit 1;; esac
exec {helm.program} "$@"
"""
    old = Path(write_files(tmp_path, {"old": script}), "old")
    old.chmod(0o755)
    assert (
        "hello"
        in module("helm_template", chart_ref=chart, binary_path=str(old), dep_up=True, plain_http=True)["stdout"]
    )


def test_releases_are_listed(release, module, helm, namespace, monkeypatch):
    release()
    release(values={"greeting": "again"})
    release(name="gone")
    release(name="gone", state="absent", purge=False)
    for _way in ("records", "helm"):
        assert module("helm_info", namespace=namespace)["releases"] == helm.json("list", "-n", namespace, "--deployed")
        everywhere = module("helm_info", release_state=["all"])["releases"]
        assert [(one["name"], one["revision"]) for one in everywhere if one["namespace"] == namespace] == [
            ("gone", "1"),
            ("web", "2"),
        ]
        monkeypatch.setattr(records, "store_in_use", lambda: None)


def test_a_template_is_told_of_the_cluster(module, chart):
    facts = 'cat .Capabilities.KubeVersion.Minor (.Capabilities.APIVersions.Has "b.example.com/v1")'
    write_files(chart, {"templates/settings.yaml": SETTINGS.replace(".Values.greeting", facts)})
    told = {"kube_version": "1.27.3", "api_versions": ["a.example.com/v1", "b.example.com/v1"]}
    assert '"27 true"' in module("helm_template", chart_ref=chart, **told)["stdout"]
