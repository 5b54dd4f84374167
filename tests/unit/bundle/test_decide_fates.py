"""What becomes of each object of a bundle: tables from a snapshot to an action, with no server."""

from __future__ import annotations

from dataclasses import replace

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._bundle.applyset import Scope
from ansible_collections.kindred.cluster.plugins.module_utils._bundle.decide.hooks import done_at_install
from ansible_collections.kindred.cluster.plugins.module_utils._bundle.decide.undoing import decide_undo
from ansible_collections.kindred.cluster.plugins.module_utils._bundle.settings import Settings
from ansible_collections.kindred.cluster.plugins.module_utils._bundle.snapshot import (
    Dependent,
    Member,
    Recorded,
    Snapshot,
    Trial,
)
from ansible_collections.kindred.cluster.plugins.module_utils._client.errors import ApiError
from ansible_collections.kindred.cluster.plugins.module_utils._client.refusals import Rival
from ansible_collections.kindred.cluster.plugins.module_utils._operations.changes import Action, Change
from ansible_collections.kindred.cluster.plugins.module_utils._operations.ownership import Conflict
from tests.support.cluster.bundles import KEEP, claim, in_wave, marked, namespace_named, placed
from tests.support.cluster.manifests import config_map, crd, job, manifest, pod, secret, workload
from tests.support.cluster.snapshots import (
    BUNDLE,
    edited,
    fates,
    holding,
    immutable,
    leftover,
    new,
    plan_for,
    refused,
    same,
    stored,
    target,
    tried,
)

pytestmark = pytest.mark.once
A, NAMESPACE, CRD = config_map("a"), namespace_named("a"), crd("example.com", "Widget")
WIDGET, VOLUME = manifest("example.com/v1", "Widget", "w"), manifest("v1", "PersistentVolume", "a")
ABSENT, RECREATE = {"is_removal": True}, {"recreate": True}
ALL = {"allow_destroy": ["Namespace", "CustomResourceDefinition", "PersistentVolumeClaim"]}
ARGO = "argocd.argoproj.io/sync-options"
BY_HELM = {"meta.helm.sh/release-name": "shop"}
CONFLICT = Conflict("", [Rival("data.key", "helm", "")])


def owned_by(body, **reference):
    return stored(body, "someone", ownerReferences=[{"uid": "x", "kind": "X", **reference}])


@pytest.mark.parametrize(
    ("member", "options", "fate"),
    [
        (new(A), {}, "created"),
        (same(A), {}, "unchanged"),
        (edited(A), {}, "updated"),
        (tried(A, stored(A, "kubectl"), Action.UPDATED), {}, "adopted"),
        (Member(target(A), awaits_crd=True), {}, "created"),
        (Member(target(A), trial=Trial(faults=("data: wrong",))), {}, "problem"),
        (replace(edited(A), trial=Trial(refusal=CONFLICT)), {}, "problem"),
        (refused(A, 422, "Invalid value"), {}, "problem"),
        (refused(A, 403, 'cannot create resource "configmaps"'), {}, "problem"),
        (refused(A, 400, "admission webhook does not support dry run"), {}, "created"),
        (immutable(A), {}, "problem"),
        (immutable(A), RECREATE, "recreated"),
        (immutable(A), {**RECREATE, "keep_kinds": ["configmaps"]}, "problem"),
        (immutable(A, stored(A, "kubectl")), RECREATE, "problem"),
        (immutable(marked(A, **KEEP), stored(A)), RECREATE, "problem"),
        (immutable(A, stored(marked(A, **{ARGO: "Delete=false"}))), RECREATE, "problem"),
        (
            replace(immutable(A), trial=replace(immutable(A).trial, refusal_as_new=ApiError("no", 422))),
            RECREATE,
            "problem",
        ),
        (immutable(claim("a")), RECREATE, "problem"),
        (immutable(claim("a")), RECREATE | ALL, "recreated"),
        (immutable(VOLUME), RECREATE, "recreated"),
        (immutable(VOLUME, bound_claim=("home", "data")), RECREATE, "problem"),
        (immutable(CRD, holding=holding(WIDGET)), RECREATE | ALL, "recreated"),
        (immutable(CRD, holding=holding(marked(WIDGET, **KEEP))), RECREATE | ALL, "problem"),
        (immutable(CRD, holding=holding(stored(WIDGET))), {**RECREATE, **ALL, "keep_kinds": ["Widget"]}, "problem"),
        (immutable(CRD, holding=holding(users=("x/other",))), RECREATE | ALL, "problem"),
    ],
)
def test_a_manifest(member, options, fate):
    assert list(fates(plan_for([member], **options)).values()) == [fate]


@pytest.mark.parametrize(
    ("message", "beside", "fate"),
    [
        ("no PriorityClass was found: not found", [], "problem"),
        ("no PriorityClass was found: not found", [same(secret("s"))], "problem"),
        ("no PriorityClass was found: not found", [new(secret("s"))], "created"),
        ("exceeded quota", [new(secret("s"))], "problem"),
        ("exceeded quota", [edited(manifest("v1", "ResourceQuota", "q"))], "created"),
        ("violates PodSecurity", [edited(namespace_named("home"))], "created"),
        ("admission webhook denied it", [edited(namespace_named("home"))], "problem"),
    ],
)
def test_a_refusal_that_another_write_may_lift(message, beside, fate):
    assert fates(plan_for([refused(pod("a"), 403, message), *beside]))["a"] == fate


@pytest.mark.parametrize(
    ("member", "options", "fate"),
    [
        (leftover(A), {}, "deleted"),
        (leftover(A), {"prune": False}, "kept"),
        (leftover(A), {"prune": False, **ABSENT}, "deleted"),
        (leftover(A), {"keep_kinds": ["ConfigMap"]}, "kept"),
        (leftover(A), {"keep_kinds": ["ConfigMap.example.com"]}, "deleted"),
        (leftover(config_map("a", deletionTimestamp="now")), {}, "unchanged"),
        (leftover(A, delete_trial=Trial(refusal=ApiError("denied", 400))), {}, "problem"),
        (leftover(marked(A, **KEEP)), ABSENT, "kept"),
        (leftover(marked(A, **{ARGO: "Prune=false"})), {}, "kept"),
        (leftover(marked(A, **{ARGO: "Prune=false"})), ABSENT, "deleted"),
        (leftover(claim("a")), {}, "kept"),
        (leftover(claim("a")), ALL, "deleted"),
        (leftover(claim("a")), ABSENT, "deleted"),
        (leftover(VOLUME, bound_claim=("home", "data")), ABSENT, "kept"),
        (leftover(NAMESPACE), {}, "kept"),
        (leftover(NAMESPACE), {"allow_destroy": ["Project"]}, "deleted"),
        (leftover(NAMESPACE), ABSENT, "deleted"),
        (leftover(namespace_named("home")), ALL, "kept"),
        (leftover(namespace_named("default")), ABSENT | ALL, "kept"),
        (leftover(NAMESPACE, holding=holding(secret("s"))), ABSENT, "kept"),
        (leftover(NAMESPACE, holding=holding(secret("s"))), ABSENT | ALL, "deleted"),
        (leftover(CRD, holding=holding(WIDGET)), ABSENT, "kept"),
        (leftover(NAMESPACE, holding=holding(unseen=("Secret",))), ABSENT, "kept"),
        (leftover(NAMESPACE, holding=holding(marked(secret("s"), **KEEP))), ABSENT | ALL, "kept"),
        (leftover(NAMESPACE, holding=holding(stored(secret("s")))), ABSENT, "deleted"),
        (leftover(NAMESPACE, holding=holding(config_map("kube-root-ca.crt"))), ABSENT, "deleted"),
        (leftover(NAMESPACE, holding=holding(stored(secret("s"), "kube-controller-manager"))), ABSENT, "deleted"),
        (leftover(NAMESPACE, holding=holding(owned_by(pod("p"), controller=True))), ABSENT, "deleted"),
        (leftover(NAMESPACE, holding=holding(owned_by(pod("p")))), ABSENT, "kept"),
        (
            leftover(NAMESPACE, holding=holding(owned_by(pod("p")), earlier=(target(stored(secret("x"))),))),
            ABSENT,
            "deleted",
        ),
        (leftover(NAMESPACE, holding=holding(owned_by(claim("c"), controller=True))), ABSENT, "kept"),
        (leftover(NAMESPACE, holding=holding(owned_by(claim("c"), controller=True, kind="Pod"))), ABSENT, "deleted"),
        (leftover(NAMESPACE, holding=holding(users=("x/other",))), ALL, "kept"),
        (leftover(NAMESPACE, holding=holding(users=("x/other",))), ABSENT | ALL, "problem"),
    ],
)
def test_a_leftover(member, options, fate):
    assert list(fates(plan_for([], [member], **options)).values()) == [fate]


@pytest.mark.parametrize(
    ("listed", "leftovers", "options", "expected"),
    [
        ([same(placed(secret("s"), "a"))], [leftover(NAMESPACE)], ALL, ["unchanged", "kept"]),
        ([], [leftover(marked(WIDGET, **KEEP)), leftover(CRD)], ABSENT | ALL, ["kept", "kept"]),
        ([], [leftover(claim("data")), leftover(VOLUME, bound_claim=("home", "data"))], {}, ["kept", "kept"]),
        ([], [leftover(claim("data")), leftover(VOLUME, bound_claim=("home", "data"))], ALL, ["deleted", "deleted"]),
        ([], [leftover(NAMESPACE), leftover(VOLUME, bound_claim=("a", "data"))], ABSENT, ["deleted", "deleted"]),
        ([immutable(CRD), same(WIDGET)], [], RECREATE | ALL, ["recreated", "recreated"]),
        ([immutable(CRD)], [leftover(WIDGET)], {**RECREATE, **ALL, "prune": False}, ["recreated", "deleted"]),
        (
            [],
            [leftover(CRD), leftover(NAMESPACE)],
            {**ABSENT, "facts": {"unavailable": frozenset({("x", "Y")})}},
            ["deleted", "kept"],
        ),
    ],
)
def test_objects_that_depend_on_each_other(listed, leftovers, options, expected):
    assert [step.action.value for step in plan_for(listed, leftovers, **options).steps] == expected


@pytest.mark.parametrize(
    ("body", "options", "is_rescued"),
    [(claim("data"), {}, True), (claim("data"), ALL, False), (marked(claim("data"), **KEEP), ALL, True)],
)
def test_a_claim_that_would_go_with_its_owner(body, options, is_rescued):
    dependent = Dependent(target(stored(body, "kube-controller-manager")), {"uid": "db"})

    [step] = plan_for([], [leftover(workload("StatefulSet", "db"), dependents=(dependent,))], **options).steps

    assert step.rescues == (dependent,) * is_rescued


@pytest.mark.parametrize(
    ("live", "is_listed"),
    [(stored(A, "kubectl-create"), True), (stored(A, "kube-controller-manager"), False), (owned_by(A), False)],
)
def test_an_object_that_only_has_the_label(live, is_listed):
    plan = plan_for(facts={"lookalikes": (Member(target(live), live=live),)})

    assert fates(plan) == ({"a": "kept"} if is_listed else {})


@pytest.mark.parametrize(
    ("listed", "leftovers", "options", "while_working", "afterwards"),
    [
        ([same(A)], [], {}, None, {"ConfigMap"}),
        ([same(A)], [], {"facts": {"record": Recorded(True, Scope(), holder="dead")}}, {"ConfigMap"}, {"ConfigMap"}),
        ([new(A)], [leftover(secret("s"))], {}, {"ConfigMap", "Secret"}, {"ConfigMap"}),
        ([same(A)], [leftover(claim("c"))], {}, None, {"ConfigMap", "PersistentVolumeClaim"}),
        ([new(A)], [], {"facts": {"unavailable": frozenset({("x", "Y")})}}, {"ConfigMap"}, {"ConfigMap", "Y"}),
        ([], [leftover(A)], ABSENT, set(), None),
        ([], [leftover(NAMESPACE, holding=holding(secret("s")))], ABSENT, None, {"Namespace"}),
    ],
)
def test_the_record(listed, leftovers, options, while_working, afterwards):
    plan = plan_for(listed, leftovers, **options)

    listings = [scope and {kind for _group, kind in scope.kinds} for scope in (plan.working_scope, plan.final_scope)]
    assert listings == [while_working, afterwards]


def ended(condition, body=None):
    return {**stored(body or job("a", "image")), "status": {"conditions": [{"type": condition, "status": "True"}]}}


def hook_pod(image):
    body = marked(pod("a", image), **{"helm.sh/hook": "pre-upgrade"})
    return {**body, "spec": {**body["spec"], "restartPolicy": "Never"}}


def in_phase(phase, body):
    return {**stored(body), "status": {"phase": phase, "conditions": [{"type": "Ready", "status": "True"}]}}


@pytest.mark.parametrize(
    ("member", "fate"),
    [
        (tried(job("a", "image"), ended("Complete"), Action.UNCHANGED), "unchanged"),
        (tried(job("a", "image"), ended("Failed"), Action.UNCHANGED), "recreated"),
        (tried(job("a", "image"), ended("Failed", marked(job("a", "image"), **KEEP)), Action.UNCHANGED), "unchanged"),
        (immutable(job("a", "newer"), ended("Complete")), "recreated"),
        (immutable(job("a", "newer")), "problem"),
        (replace(immutable(job("a", "newer")), trial=replace(immutable(A).trial, is_idle=True)), "recreated"),
        (tried(hook_pod("1"), in_phase("Succeeded", hook_pod("1")), Action.UNCHANGED), "unchanged"),
        (tried(hook_pod("2"), in_phase("Succeeded", hook_pod("1")), Action.UPDATED), "recreated"),
        (tried(hook_pod("1"), in_phase("Failed", hook_pod("1")), Action.UNCHANGED), "recreated"),
        (tried(pod("a"), in_phase("Failed", pod("a")), Action.UNCHANGED), "unchanged"),
        (immutable(hook_pod("2"), in_phase("Running", hook_pod("1"))), "problem"),
    ],
)
def test_a_job(member, fate):
    assert fates(plan_for([member])) == {"a": fate}


@pytest.mark.parametrize(
    ("hooks", "live", "finished", "installer", "is_done"),
    [
        ("post-install", None, {}, {}, False),
        ("post-install", ended("Failed"), {}, BY_HELM, False),
        ("post-install", ended("Complete"), {}, {}, True),
        ("pre-install", None, {"home/a": "an older spec"}, {}, True),
        ("pre-install", None, {}, BY_HELM, True),
        ("post-install,pre-upgrade", ended("Complete"), {"home/a": "an older spec"}, BY_HELM, False),
    ],
)
def test_a_job_that_is_only_for_an_install(hooks, live, finished, installer, is_done):
    member = Member(target(marked(job("a", "newer"), **{"helm.sh/hook": hooks})), live=live)
    listed = (member, same(marked(workload("Deployment", "web"), **installer)))

    assert done_at_install(Snapshot(listed, record=Recorded(jobs=finished))) == [member] * is_done


def test_a_running_job_that_a_wait_has_accepted_stays_on_the_record():
    running = same(in_wave(job("a", "image"), 1))
    finished = plan_for([running], wait=False).finished_jobs

    assert finished and plan_for([running], facts={"record": Recorded(jobs=finished)}).finished_jobs == finished


@pytest.mark.parametrize(("wave", "is_forgotten"), [(-2, True), (0, False)])
def test_a_migration_is_forgotten_when_the_way_back_removes_its_database(wave, is_forgotten):
    made = [stored(in_wave(workload("Deployment", "db"), wave)), ended("Complete", in_wave(job("a", "image"), -1))]
    touched = [(Change(target(one), Action.CREATED, None, one), Member(target(one), live=one)) for one in made]

    plan = decide_undo(touched, Recorded(jobs={"home/a": "digest"}), Settings(BUNDLE))

    assert ("home/a" not in plan.finished_jobs) == is_forgotten


@pytest.mark.parametrize(
    ("before", "now", "fate"),
    [
        (None, stored(A), "deleted"),
        (None, None, "unchanged"),
        (None, stored(A, "another"), "kept"),
        (None, stored(marked(A, **KEEP)), "kept"),
        (stored(A), stored(A), "reverted"),
        (stored(A), stored(A, uid="recreated"), "reverted"),
        (stored(A), None, "reverted"),
        *((None, stored(body), "kept") for body in (NAMESPACE, CRD, claim("a"), VOLUME)),
        (stored(CRD), stored(CRD), "kept"),
        (stored(NAMESPACE), stored(NAMESPACE), "reverted"),
        (None, ended("Failed"), "deleted"),
        (None, ended("Complete"), "kept"),
        (None, ended("Complete", in_wave(job("a", "image"), -1)), "deleted"),
        (ended("Complete"), stored(job("a", "newer"), uid="recreated"), "kept"),
    ],
)
def test_the_way_back(before, now, fate):
    subject = target(before or now or A)
    touched = Change(subject, Action.UPDATED if before else Action.CREATED, before, now), Member(subject, live=now)

    assert list(fates(decide_undo([touched], Recorded(), Settings(BUNDLE, **ALL))).values()) == [fate]
