"""Reads, writes and waits through a proxy that breaks requests on their way to the real server."""

from __future__ import annotations

import json
import random

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._client import retries
from ansible_collections.kindred.cluster.plugins.module_utils._tasks import k8s, k8s_info
from tests.support.cluster.fault_proxy import FaultProxy, after_the_server, answer, cut_off, first, hang, pass_on, reset
from tests.support.cluster.manifests import WRITE_MODES, config_map
from tests.support.harness.direct import call
from tests.support.harness.playbook import task

LOST_REPLIES = {
    "reset": after_the_server(reset),
    "cut_off": cut_off,
    "502": after_the_server(answer(502, b"bad gateway")),
}
FAULTS = [
    answer(429, Retry_After="0"),
    answer(503, Retry_After="0"),
    answer(500),
    answer(409),
    reset,
    *LOST_REPLIES.values(),
]


@pytest.fixture
def no_pauses(monkeypatch):
    monkeypatch.setattr(retries, "back_off", lambda tries: 0)


def stored(cluster, namespace, label):
    found = cluster.get(f"/api/v1/namespaces/{namespace}/configmaps?labelSelector={label}")["items"]
    return [(one["metadata"]["name"], one["metadata"]["resourceVersion"], one["data"]) for one in found]


def test_faults_that_last_end_in_one_plain_message(namespace, play, proxy, cluster):
    with FaultProxy(cluster) as elsewhere:
        faults = {
            "busy": (answer(429, Retry_After="0"), "injected 429", 10),
            "away": (answer(503, Retry_After="0"), "injected 503", 10),
            "reset": (reset, "broke before the whole reply came", 6),
            "hang": (hang, "did not answer within 2 s", 1),
            "login": (answer(200, b"<html>Sign in</html>", Content_Type="text/html"), "an HTML page", 1),
            "lost": (answer(404, b"<html>Not found</html>", Content_Type="text/html"), "an HTML page", 1),
            "moved": (answer(307, Location=f"{elsewhere.url}/api"), "Redirects are not followed", 1),
            "empty": (answer(200, {}), "did not answer with a Kubernetes object", 1),
        }
        proxy.rule = lambda seen: faults.get(seen.path.rpartition("/")[2], [None])[0]
        options = {"kind": "ConfigMap", "namespace": namespace, "state": "absent", **proxy.options}
        done = play(
            [
                task(name, "k8s", {**options, "name": name, "request_timeout": 2 if name == "hang" else 60})
                for name in faults
            ]
        )
    for name, (_fault, words, tries) in faults.items():
        assert words in done.error(name)
        assert sum(seen.path.endswith(f"/{name}") for seen in proxy.seen) == tries, name
    assert (done.changed, elsewhere.seen) == ([], [])
    assert "Traceback" not in done.output


@pytest.mark.parametrize("fault", LOST_REPLIES)
def test_a_write_whose_reply_was_lost_is_made_once_and_reported(cluster, namespace, proxy, no_pauses, fault):
    def write(**arguments):
        proxy.rule = first(1, lambda seen: seen.is_write, LOST_REPLIES[fault])
        result = call(k8s.MODULE, {"namespace": namespace, **proxy.options, **arguments})
        return result["failed"], result["changed"]

    nameless = config_map(None, labels={"lost": "yes"})
    assert write(definition=nameless, generate_name="made-") == (False, True)
    [(name, _version, _data)] = stored(cluster, namespace, "lost")
    assert write(definition=config_map(name, {"key": "new"})) == (False, True)
    assert write(definition=config_map(name), state="absent") == (False, True)
    assert stored(cluster, namespace, "lost") == []


def test_a_write_that_the_server_keeps_failing_reports_no_change(cluster, namespace, proxy, no_pauses):
    cluster.request("POST", f"/api/v1/namespaces/{namespace}/configmaps", config_map("old"))
    proxy.rule = lambda seen: answer(500) if seen.is_write else None
    for name, state in (("new", "present"), ("old", "present"), ("old", "absent")):
        arguments = {"definition": config_map(name, {"key": "new"}), "state": state, "namespace": namespace}
        result = call(k8s.MODULE, {**arguments, **proxy.options})
        assert (result["failed"], result["changed"]) == (True, False), result


def test_another_writer_between_read_and_write_is_not_taken_for_a_change(cluster, namespace, proxy):
    path = f"/api/v1/namespaces/{namespace}/configmaps"
    cluster.request("POST", path, config_map("a"))

    def overtake(server, request):
        cluster.request("PATCH", f"{path}/a", {"data": {"key": "new", "theirs": "kept"}})
        pass_on(server, request)

    proxy.rule = first(1, lambda seen: seen.is_write, overtake)
    result = call(k8s.MODULE, {"definition": config_map("a", {"key": "new"}), "namespace": namespace, **proxy.options})
    assert (result["failed"], result["changed"], result["result"]["data"]) == (
        False,
        False,
        {"key": "new", "theirs": "kept"},
    )


@pytest.mark.once
def test_200_random_fault_schedules_end_right_or_fail_honestly(cluster, namespace, proxy, no_pauses):
    rng, endings = random.Random(10), set()
    for case in range(200):
        label, rate = f"case{case}", rng.choice([0.2, 0.5, 0.8])
        names = [f"{label}-{number}" for number in range(rng.randint(1, 3))]
        for name in names:
            if start := rng.choice([None, "old", "new"]):
                cluster.request(
                    "POST",
                    f"/api/v1/namespaces/{namespace}/configmaps",
                    config_map(name, {"key": start}, labels={label: ""}),
                )
        before, verb = stored(cluster, namespace, label), rng.choice(["write", "write", "delete", "read"])
        schedule = iter([rng.choice(FAULTS) if rng.random() < rate else None for _request in range(60)])
        proxy.rule = lambda seen, schedule=schedule: next(schedule, None)
        common = {
            "namespace": namespace,
            "api_version": "v1",
            "wait": rng.random() < 0.3 and bool(before),
            **proxy.options,
        }
        if verb == "read":
            result = call(k8s_info.MODULE, {"kind": "ConfigMap", "label_selectors": [label], **common})
        else:
            mode = rng.choice(list(WRITE_MODES.values())) | {"state": "absent" if verb == "delete" else "present"}
            result = call(
                k8s.MODULE,
                {
                    "definition": [config_map(name, {"key": "new"}, labels={label: ""}) for name in names],
                    **mode,
                    **common,
                },
            )
        after, story = stored(cluster, namespace, label), (case, verb, json.dumps(result))
        unsure = "may or may not" in result.get("msg", "")
        assert result["changed"] == (after != before) or (unsure and result["changed"]), story
        if result["failed"]:
            assert result["msg"], story
        elif verb == "read":
            assert [one["metadata"]["name"] for one in result["resources"]] == [
                name for name, _version, _data in before
            ], story
        else:
            assert [(name, data) for name, _version, data in after] == [
                (name, {"key": "new"}) for name in names if verb == "write"
            ], story
        endings.add((verb, result["failed"]))
    assert len(endings) == 6
