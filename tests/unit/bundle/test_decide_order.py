"""In which order a bundle writes, waits and deletes: tables from a snapshot to phases, with no server."""

from __future__ import annotations

import itertools
from dataclasses import replace

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._bundle.snapshot import (
    Dependent,
    Member,
    Question,
    Recorded,
    Standing,
)
from tests.support.cluster.bundles import KEEP, RBAC, binding, claim, in_wave, marked, namespace_named, using
from tests.support.cluster.manifests import broken_api_service, config_map, crd, job, manifest, pod, secret, workload
from tests.support.cluster.snapshots import edited, leftover, new, phases, plan_for, refused, same, stored, target

pytestmark = pytest.mark.once
CRD, WIDGET = crd("x.io", "Widget"), manifest("x.io/v1", "Widget", "widget")
WEB, SETTINGS = workload("Deployment", "web"), config_map("settings")
SERVICE = manifest("v1", "Service", "service", spec={"selector": {"app": "web"}})
RULE = {"apiGroups": ["x.io"], "resources": ["*"], "operations": ["*"]}
HOOK = manifest(
    "admissionregistration.k8s.io/v1",
    "ValidatingWebhookConfiguration",
    "hook",
    webhooks=[{"clientConfig": {"service": {"namespace": "home", "name": "service"}}, "rules": [RULE]}],
)
NO_WAIT, ABSENT = {"wait": False}, {"is_removal": True, "wait": False}
OWNER = leftover(workload("StatefulSet", "db"), dependents=(Dependent(target(stored(claim("data"))), {"uid": "db"}),))


@pytest.mark.parametrize(
    ("listed", "options", "expected"),
    [
        (
            [new(one) for one in (HOOK, WIDGET, WEB, SETTINGS, CRD)],
            NO_WAIT,
            [
                "Write widgets.x.io",
                "AwaitKinds widgets.x.io",
                "Write settings",
                "Write web",
                "Write widget",
                "Write hook",
            ],
        ),
        ([same(SETTINGS), new(WEB)], {}, ["Write web", "AwaitReady settings web"]),
        ([refused(pod("pod"), 403, "not found"), new(WEB)], NO_WAIT, ["Write web", "Write pod"]),
        (
            [new(one) for one in (WIDGET, HOOK, SERVICE, WEB)],
            {},
            [
                "Write service web",
                "Write hook",
                "AwaitReady web hook",
                "Write widget",
                "AwaitReady widget hook service web",
            ],
        ),
        (
            [Member(target(WIDGET), standing=Standing.DEFERRED), new(broken_api_service("x.io"))],
            {},
            ["Write v1.x.io", "AwaitReady v1.x.io", "Look KINDS"],
        ),
    ],
)
def test_writes(listed, options, expected):
    assert phases(plan_for(listed, **options)) == expected


@pytest.mark.parametrize(
    ("leftovers", "options", "expected"),
    [
        ([leftover(WEB)], NO_WAIT, ["Look LEFTOVERS"]),
        ([leftover(claim("data"))], NO_WAIT, []),
        (
            [leftover(one) for one in (SETTINGS, WEB, WIDGET)],
            {**NO_WAIT, "facts": {"answers": Question.LEFTOVERS}},
            ["Delete widget", "AwaitGone widget", "Delete web", "Delete settings"],
        ),
        ([OWNER], ABSENT, ["HoldClaims db", "Delete db", "FreeClaims db"]),
        ([leftover(CRD), leftover(WIDGET)], ABSENT, ["Delete widget", "AwaitGone widget", "Look CONTENTS"]),
        (
            [
                leftover(namespace_named("home")),
                leftover(CRD),
                leftover(marked(manifest("v1", "PersistentVolume", "kept"), **KEEP)),
            ],
            {**ABSENT, "facts": {"answers": Question.CONTENTS}},
            ["Delete widgets.x.io", "Release kept", "Delete home"],
        ),
    ],
)
def test_deletes(leftovers, options, expected):
    assert phases(plan_for([], leftovers, **options)) == expected


def test_the_records_namespace_comes_before_the_record():
    [phase] = plan_for([new(SETTINGS), new(namespace_named("home"))]).prelude

    assert [step.member.target.name for step in phase.steps] == ["home"]


def hook(name, hooks, tool="helm.sh/hook", **more):
    return marked(config_map(name), **{tool: hooks}, **more)


def early(**pod):
    body = in_wave(job("job", "image"), -1)
    body["spec"]["template"]["spec"] |= pod
    return body


ACCOUNT, LOGIN = manifest("v1", "ServiceAccount", "account"), secret("login")
RIGHTS = {**binding("rights", "role"), "subjects": [{"kind": "ServiceAccount", "name": "account"}]}
MOUNTED = {"volumes": [{"secret": {"secretName": "login"}}]}
USER, REVISED = using(workload("Deployment", "web"), secret="login"), {"kindred.cluster/config-revision": "1"}
FETCHED = manifest(
    "x.io/v1", "ExternalSecret", "fetch", spec={"target": {"name": "login"}, "secretStoreRef": {"name": "store"}}
)


@pytest.mark.parametrize(
    ("listed", "expected"),
    [
        ([new(in_wave(WEB, 10)), new(in_wave(SETTINGS, 9)), new(SERVICE)], ["service", "settings", "web"]),
        (
            [
                new(hook("post", "post-install", **{"helm.sh/hook-weight": "-9"})),
                new(marked(SETTINGS, **{"argocd.argoproj.io/sync-wave": "-5"})),
                new(hook("pre5", "pre-install,post-upgrade", **{"helm.sh/hook-weight": "5"})),
                new(hook("pre0", "PreSync", "argocd.argoproj.io/hook")),
                new(marked(SERVICE, **{"helm.sh/hook-weight": "-9"})),
            ],
            ["pre0", "pre5", "settings", "service", "post"],
        ),
        (
            [new(early(**MOUNTED)), new(LOGIN), new(config_map("login")), new(namespace_named("home"))],
            ["home login job", "login"],
        ),
        (
            [
                new(one)
                for one in (
                    early(serviceAccountName="account"),
                    ACCOUNT,
                    RIGHTS,
                    manifest(f"{RBAC}/v1", "Role", "role"),
                    WEB,
                )
            ],
            ["account role job rights", "web"],
        ),
        (
            [
                new(one)
                for one in (
                    early(**MOUNTED),
                    FETCHED,
                    manifest("x.io/v1", "SecretStore", "store"),
                    WIDGET,
                    workload("Deployment", "login"),
                )
            ],
            ["job fetch store", "login widget"],
        ),
        ([new(early(**MOUNTED)), new(in_wave(LOGIN, 1))], ["login job"]),
        ([new(early(**MOUNTED)), edited(in_wave(LOGIN, 1))], ["job", "login"]),
        ([edited(USER), edited(marked(in_wave(LOGIN, 1), **REVISED), LOGIN)], ["login web"]),
        ([edited(USER), edited(marked(in_wave(LOGIN, 1), **REVISED))], ["web", "login"]),
        ([new(early(serviceAccount="account")), new(ACCOUNT), new(RIGHTS)], ["account job rights"]),
    ],
)
def test_waves(listed, expected):
    """Each expected item is what is written before the next wait."""
    lines = phases(plan_for(listed, **NO_WAIT))

    written = itertools.groupby(lines, lambda line: line.startswith("Write"))
    assert [
        " ".join(line.removeprefix("Write ") for line in part) for is_write, part in written if is_write
    ] == expected


def database(is_up, release="shop"):
    body = marked(workload("Deployment", "db", replicas=1), "labels", release=release)
    counts = dict.fromkeys(["replicas", "updatedReplicas", "readyReplicas", "availableReplicas"], int(is_up))
    return replace(edited(body), live={**stored(body, generation=1), "status": {**counts, "observedGeneration": 1}})


def migration(hooks, name="migrate"):
    return new(marked(marked(job(name, "image"), "labels", release="shop"), **{"helm.sh/hook": hooks}))


NEW_DATABASE = new(marked(workload("Deployment", "db"), "labels", release="shop"))
MIGRATION = migration("post-install,pre-upgrade")


@pytest.mark.parametrize(
    ("listed", "finished", "expected"),
    [
        ([MIGRATION, NEW_DATABASE], [], "db migrate"),
        ([MIGRATION, database(is_up=False)], [], "db migrate"),
        ([MIGRATION, database(is_up=True)], [], "migrate db"),
        ([MIGRATION, database(is_up=False)], ["migrate"], "migrate db"),
        ([MIGRATION, database(is_up=False)], ["migrate-v1"], "migrate db"),
        ([MIGRATION, new(WEB)], ["migrate"], "web migrate"),
        ([MIGRATION, migration("pre-install", "a"), database(is_up=False)], ["a"], "a db migrate"),
        (
            [MIGRATION, new(marked(WEB, "labels", release="shop")), database(True, "another-chart")],
            [],
            "web db migrate",
        ),
        (
            [migration("post-upgrade", "c"), migration("pre-upgrade", "b"), MIGRATION, NEW_DATABASE],
            [],
            "db migrate b c",
        ),
    ],
)
def test_helms_hooks_on_an_install_and_on_an_upgrade(listed, finished, expected):
    record = Recorded(True, jobs={f"home/{name}": "an older spec" for name in finished})

    lines = phases(plan_for(listed, facts={"record": record}))

    assert " ".join(line.removeprefix("Write ") for line in lines if line.startswith("Write")) == expected


def test_nothing_waits_for_a_webhook_that_a_later_hook_completes():
    patch = marked(job("patch", "image"), **{"helm.sh/hook": "post-install"})
    patch["spec"]["template"]["spec"]["containers"][0]["args"] = ["--webhook-name=hook"]

    lines = phases(plan_for([new(one) for one in (WIDGET, HOOK, SERVICE, WEB, patch)]))

    assert [line for line in lines if line.startswith("Write")] == [
        "Write service web",
        "Write widget",
        "Write hook",
        "Write patch",
    ]
