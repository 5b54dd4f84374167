from __future__ import annotations

import json

import pytest

from tests.support.cluster.fault_proxy import answer
from tests.support.cluster.manifests import WRITE_MODES, config_map, crd, job, manifest, workload
from tests.support.harness import programs
from tests.support.harness.playbook import task


def names(cluster, namespace, plural="configmaps"):
    found = cluster.get(f"/api/v1/namespaces/{namespace}/{plural}")["items"]
    return sorted({one["metadata"]["name"] for one in found} - {"kube-root-ca.crt"})


@pytest.mark.parametrize("mode", WRITE_MODES)
def test_changed_is_true_exactly_when_the_cluster_changed(play, namespace, mode):
    def objects(value, **metadata):
        ports = [{"name": "t", "port": 53}, {"name": "u", "port": 53, "protocol": "UDP"}]
        return [
            manifest("v1", "Secret", "one", metadata, stringData={"a": value}),
            manifest(
                "v1",
                "LimitRange",
                "one",
                metadata,
                spec={"limits": [{"type": "Pod", "max": {"cpu": f"{len(value)}000m"}}]},
            ),
            manifest("v1", "Service", "one", metadata, spec={"ports": ports, "selector": {"a": value}}),
        ]

    steps = [{"definition": objects(*values)} for values in (["x"], ["x"], ["yy"])]
    steps += [{"definition": objects("yy", labels={"a": "b"})}, {"definition": objects("yy")}]
    steps += [{"definition": objects("yy"), "state": "absent"}] * 2
    versions = " + ".join(
        f"q('kindred.cluster.k8s', kind='{kind}', namespace='{namespace}')"
        for kind in ("Secret", "LimitRange", "Service")
    )
    look = {"msg": f"{{{{ ({versions}) | map(attribute='metadata.resourceVersion') }}}}"}
    tasks = []
    for number, step in enumerate(steps):
        tasks += [
            task(f"{name}{number}", "k8s", {**WRITE_MODES[mode], **step}, check_mode=name == "check")
            for name in ("check", "real")
        ]
        tasks.append(task(f"look{number}", "ansible.builtin.debug", look))
    done, before = play(tasks), [None] * 3
    for number in range(len(steps)):
        after = done.ok(f"look{number}")["msg"] or [None] * 3
        truth = [old != new for old, new in zip(before, after, strict=True)]
        for name in ("check", "real"):
            assert [one["changed"] for one in done.ok(f"{name}{number}")["result"]["results"]] == truth, (name, number)
        before = after
    assert done["real4"]["changed"] == (mode in ("force", "apply", "server"))


def test_a_refused_patch_does_not_become_another_patch(cluster, namespace, play):
    def with_containers(*containers):
        body = workload("Deployment", "web", replicas=0)
        body["spec"]["template"]["spec"]["containers"] = list(containers)
        return body

    main, sidecar = (
        {"name": "main", "image": "a", "env": [{"name": "A", "value": "1"}]},
        {"name": "sidecar", "image": "b"},
    )
    moved = {**main, "volumeMounts": [{"name": "missing", "mountPath": "/data"}]}
    done = play(
        [
            task("create", "k8s", {"definition": with_containers(main, sidecar)}),
            task("patch", "k8s", {"definition": with_containers(moved)}),
        ]
    )
    assert 'Not found: "missing"' in done.error("patch")
    live = cluster.get(f"/apis/apps/v1/namespaces/{namespace}/deployments/web")
    assert [one["name"] for one in live["spec"]["template"]["spec"]["containers"]] == ["main", "sidecar"]


def test_namespaces_and_crds_come_first_and_go_last(cluster, namespace, play, adapter):
    group, fresh = f"{namespace}.example.com", f"{namespace}-new"
    thing = manifest(f"{group}/v1", "Thing", "one", {"namespace": fresh}, spec={"size": 1})
    definition = [thing, config_map("a", namespace=fresh), crd(group, "Thing"), manifest("v1", "Namespace", fresh)]
    tasks = [
        task("check", "k8s", {"definition": definition}, check_mode=True),
        task("create", "k8s", {"definition": definition}),
        task("patch", "k8s", {"definition": {**thing, "spec": {"size": 2}}}),
        task("delete", "k8s", {"definition": definition[::-1], "state": "absent"}),
        task("crd_gone", "k8s", {"definition": thing, "state": "absent"}),
    ]
    done = play(tasks, adapter=adapter)
    for name in ("check", "create"):
        results = done.ok(name)["result"]["results"]
        assert [(one["result"]["kind"], one["method"]) for one in results] == [
            (one["kind"], "create") for one in definition
        ]
        assert done[name]["warnings"] == []
    assert done.ok("patch")["result"]["spec"] == {"size": 2}
    assert [one["changed"] for one in done.ok("delete")["result"]["results"]] == [True] * 4
    assert not done.ok("crd_gone")["changed"]


def test_a_failure_says_what_was_done_and_starts_no_new_write(cluster, namespace, play, adapter):
    done = play(
        [task("write", "k8s", {"definition": [config_map(name) for name in ("a", "BAD", "c")]})], adapter=adapter
    )
    assert "Failed to create object" in done.error("write")
    assert f"Done before the failure: created ConfigMap {namespace}/a." in done.error("write")
    assert done["write"]["changed"]
    assert [("error" in one, "skipped" in one) for one in done["write"]["result"]["results"]] == [
        (False, False),
        (True, False),
        (False, True),
    ]
    assert names(cluster, namespace) == ["a"]


def test_a_read_that_was_forbidden_is_tried_again_in_its_turn(namespace, play, proxy):
    proxy.rule = lambda seen: (
        answer(403) if seen.path.endswith("/b") and not any(one.is_write for one in proxy.seen) else None
    )
    done = play(
        [
            task(
                "write",
                "k8s",
                {"definition": [config_map("a"), config_map("b")], "namespace": namespace, **proxy.options},
            )
        ]
    )
    assert [one["changed"] for one in done.ok("write")["result"]["results"]] == [True, True]


def test_options_that_would_be_ignored_in_silence(cluster, namespace, play):
    done = play(
        [
            task("patched", "k8s", {"definition": config_map("missing"), "state": "patched", "apply": True}),
            task("server_side", "k8s", {"definition": config_map("a"), "server_side_apply": {"field_manager": "m"}}),
            task(
                "other_namespace", "k8s", {"definition": config_map("a", namespace=namespace), "namespace": "default"}
            ),
            task("no_name", "k8s", {"kind": "ConfigMap", "name": "", "state": "absent"}),
            task("unknown_field", "k8s", {"definition": {**config_map("b"), "dta": {}}}),
            task("later_namespace", "k8s", {"definition": config_map("a", namespace="not-yet")}, check_mode=True),
        ]
    )
    expected = {
        "patched": "will not be created",
        "server_side": "server_side_apply is ignored",
        "other_namespace": "namespace: default is ignored",
        "unknown_field": 'unknown field "dta"',
        "later_namespace": "Namespace not-yet does not exist",
    }
    for name, words in expected.items():
        assert words in "".join(done.ok(name)["warnings"]), name
    assert "Nothing is deleted" in done.error("no_name")
    assert names(cluster, namespace) == ["a", "b"]


@pytest.mark.once
def test_selectors_count_beside_a_name(ok):
    ok("k8s", definition=config_map("a", labels={"tier": "db"}))

    for tier, matches in (("web", False), ("db", True)):
        options = {"kind": "ConfigMap", "name": "a", "label_selectors": [f"tier={tier}"]}
        assert bool(ok("k8s_info", **options)["resources"]) == matches
        assert ok("k8s", state="absent", **options)["changed"] == matches


def test_deleting_many_stays_in_one_namespace(cluster, namespace, play):
    label = {"doomed": namespace}
    by_label = {"kind": "ConfigMap", "state": "absent", "label_selectors": [f"doomed={namespace}"]}
    no_namespace = {"kubeconfig": cluster.kubeconfig}
    done = play(
        [
            task(
                "create",
                "k8s",
                {
                    "definition": [
                        config_map("a", labels=label),
                        config_map("b"),
                        config_map(namespace, labels=label, namespace="default"),
                    ]
                },
            ),
            task("nowhere", "k8s", {**by_label, **no_namespace}),
            task("all_nowhere", "k8s", {"kind": "ConfigMap", "state": "absent", "delete_all": True, **no_namespace}),
            task("create_nowhere", "k8s", {"definition": config_map("c"), **no_namespace}),
            task("blank", "k8s", {**by_label, "label_selectors": [""]}),
            task("no_kind", "k8s", {"state": "absent", "delete_all": True}),
            task("here", "k8s", by_label),
        ]
    )
    assert all("Namespace is required" in done.error(name) for name in ("nowhere", "all_nowhere", "create_nowhere"))
    assert "not a label selector" in done.error("blank")
    assert done.error("no_kind") == "'kind' option is required to specify the resource type."
    assert names(cluster, namespace) == ["b"]
    assert namespace in names(cluster, "default")


def test_dependents_go_with_their_owner(cluster, namespace, play):
    done = play(
        [
            task("create", "k8s", {"definition": job("once", "completes"), "wait": True}),
            task("delete", "k8s", {"kind": "Job", "name": "once", "state": "absent"}),
        ]
    )
    assert done.changed == ["create", "delete"]
    programs.eventually(lambda: not names(cluster, namespace, "pods"), "the Job's Pod to go")


def test_an_exported_object_is_created_and_its_version_still_guards_changes(play):
    exported = config_map(
        "a", resourceVersion="7", uid="0-0", creationTimestamp="2020-01-01T00:00:00Z", managedFields=[{}]
    )
    done = play(
        [
            task("create", "k8s", {"definition": exported}),
            task("again", "k8s", {"definition": exported, "force": True}),
            task("stale", "k8s", {"definition": config_map("a", {"key": "new"}, resourceVersion="7")}),
            task(
                "fresh",
                "k8s",
                {
                    "definition": config_map(
                        "a", {"key": "new"}, resourceVersion="{{ create.result.metadata.resourceVersion }}"
                    )
                },
            ),
        ]
    )
    assert done.changed == ["create", "fresh"]
    assert done.ok("again")
    assert "the object has been modified" in done.error("stale")


def test_hidden_fields_do_not_hide_a_change(play):
    hidden = {"hidden_fields": ["data", "metadata.managedFields"]}
    done = play(
        [task(name, "k8s", {"definition": config_map("a", {"key": name}), **hidden}) for name in ("first", "second")],
        "--diff",
    )
    assert done.changed == ["first", "second"]
    assert "data" not in done["second"]["result"]
    assert "second" not in json.dumps(done["second"]["diff"])


def test_diffs(namespace, play, adapter):
    done = play(
        [
            task("create", "k8s", {"definition": [config_map("a"), config_map("b")]}),
            task("update", "k8s", {"definition": config_map("a", {"key": "new"}), "apply": True}),
            task("delete", "k8s", {"definition": config_map("b"), "state": "absent"}),
        ],
        "--diff",
        adapter=adapter,
    )
    stored = config_map("b", namespace=namespace)
    assert [one["after_header"] for one in done["create"]["diff"]] == [f"ConfigMap {namespace}/{name}" for name in "ab"]
    assert [done["create"]["diff"][1][side] for side in ("before", "after")] == [{}, stored]
    assert [done["update"]["diff"][side] for side in ("before", "after")] == [
        {"data": {"key": "value"}},
        {"data": {"key": "new"}},
    ]
    assert [done["delete"]["diff"][side] for side in ("before", "after")] == [stored, {}]
    assert f"+++ after: ConfigMap {namespace}/a" in done.output


def test_an_object_given_twice_ends_as_its_last_mention(cluster, namespace, play):
    twice = {"definition": [config_map("a", {"key": "1"}), config_map("a", {"key": "2"})], "write_concurrency": 4}
    done = play([task("first", "k8s", twice), task("second", "k8s", twice)])
    assert done.ok("first")
    assert cluster.get(f"/api/v1/namespaces/{namespace}/configmaps/a")["data"] == {"key": "2"}


@pytest.mark.parametrize("mode", ["patch", "apply", "server"])
def test_unchanged_objects_cost_three_requests_and_writes_keep_their_order(namespace, play, proxy, mode):
    order = [f"n{number * 7 % 30}" for number in range(30)]
    arguments = {
        "definition": [config_map(name) for name in order],
        "namespace": namespace,
        **proxy.options,
        **WRITE_MODES[mode],
    }
    assert play([task("create", "k8s", arguments)]).ok("create")["changed"]
    assert [json.loads(seen.body)["metadata"]["name"] for seen in proxy.seen if seen.is_write] == order
    proxy.seen.clear()
    assert not play([task("again", "k8s", arguments)]).ok("again")["changed"]
    assert [seen.path for seen in proxy.seen] == ["/api/v1", *[f"/api/v1/namespaces/{namespace}/configmaps"] * 2]


@pytest.mark.once
def test_what_a_task_receives_does_not_grow_with_its_neighbours(cluster, namespace, proxy, ok):
    def weigh(_proxy, request):
        response = proxy.forward(request)
        received.append(response.read())
        request.reply(response.status, received[-1], {"Content-Type": response.headers["Content-Type"]})

    for number in range(6):
        large = config_map(f"large-{number}", {"key": "x" * 200_000}, annotations={"copy": "x" * 200_000})
        cluster.request("POST", f"/api/v1/namespaces/{namespace}/configmaps", large)
    received, proxy.rule = [], lambda seen: weigh
    small = [config_map(f"small-{number}") for number in range(12)]

    runs = [ok("k8s", definition=small, **more) for more in ({}, {}, {"state": "absent", "wait": True})]

    assert [one["changed"] for one in runs] == [True, False, True]
    assert sum(map(len, received)) < 200_000


@pytest.mark.once
@pytest.mark.parametrize("content", [b"", b"\n", b"\xef\xbb\xbf"])
def test_a_src_that_a_failed_download_left_is_an_error(error, tmp_path, content):
    (tmp_path / "a.yaml").write_bytes(content)

    assert "as a failed download leaves" in error("k8s", src=str(tmp_path / "a.yaml"))
