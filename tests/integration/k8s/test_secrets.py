from __future__ import annotations

import base64
import json
import random

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._tasks import k8s
from tests.support.cluster.manifests import WRITE_MODES, config_map, secret
from tests.support.harness.direct import call
from tests.support.harness.playbook import task


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def test_a_diff_and_a_failure_show_keys_only(play, adapter):
    done = play(
        [
            task(
                "create", "k8s", {"definition": secret("s", same="first-secret", other="second-secret"), "apply": True}
            ),
            task(
                "change", "k8s", {"definition": secret("s", same="first-secret", other="third-secret"), "apply": True}
            ),
            task("fail", "k8s", {"definition": [secret("s", other="fourth-secret"), config_map("BAD")]}),
        ],
        "--diff",
        adapter=adapter,
    )
    assert [done.ok("change")["diff"][side] for side in ("before", "after")] == [
        {"data": {"other": "(hidden)"}},
        {"data": {"other": "(hidden, changed)"}},
    ]
    assert done["fail"]["failed"]
    values = [f"{word}-secret" for word in ("first", "second", "third", "fourth")]
    assert not any(text in done.output for value in values for text in (value, encoded(value)))


FAULTS = [
    lambda body, value: None,
    lambda body, value: None,
    lambda body, value: body.update(type="kubernetes.io/dockerconfigjson", stringData={".dockerconfigjson": value}),
    lambda body, value: body.update(data={"not-base64": value + "!"}),
    lambda body, value: body["stringData"].update({"bad key": value, "nested": {"deep": value}}),
    lambda body, value: body["stringData"].update(list=[value]),
    lambda body, value: body.update(stringData=value),
    lambda body, value: body.update(immutable="yes"),
    lambda body, value: body.update(immutable=True),
    lambda body, value: body.update(strngData={"a": "b"}),
    lambda body, value: body["metadata"].update(labels={"copy": value + " !"}),
    lambda body, value: body["metadata"].update(annotations={"copy": value}),
]


@pytest.mark.once
def test_no_value_reaches_a_diff_an_error_or_a_warning(cluster, namespace):
    rng, cores, values, outcomes = random.Random(3), [], [], set()

    def new_value():
        cores.append("".join(rng.choices("BCDFGHJKLM23456789", k=12)))
        values.append(
            rng.choice(["{}", '{}"quoted"', "line\n{}\n", "<{}>&é", '{{"json": "{}"}}', "\\{}\x01"]).format(cores[-1])
        )
        return values[-1]

    for _case in range(200):
        value = new_value()
        body = secret(f"s{rng.randint(0, 20)}", a=value) | {"data": {rng.choice("bc"): encoded(new_value())}}
        rng.choice(FAULTS)(body, value)
        arguments = {
            "definition": body,
            "namespace": namespace,
            "kubeconfig": str(cluster.kubeconfig),
            **rng.choice(list(WRITE_MODES.values())),
        }
        arguments |= rng.choice([{}, {}, {}, {"state": "absent"}, {"validate": {}}, {"continue_on_error": True}])
        result = call(k8s.MODULE, arguments, check_mode=rng.random() < 0.3)
        shown = json.dumps(
            result if result["failed"] else {key: item for key, item in result.items() if key != "result"}
        )
        assert not [text for text in [*cores, *map(encoded, values)] if text in shown], (arguments, shown)
        outcomes |= {key for key in ("diff", "failed", "error", "warnings") if result.get(key)}
    assert outcomes == {"diff", "failed", "error", "warnings"}
