"""Random sequences of bundle versions, removals and other people's objects, judged by a model of the rules."""

from __future__ import annotations

import collections
import os
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.cluster import bundles
from tests.support.cluster.bundles import KEEP, Driver, marked, placed
from tests.support.cluster.manifests import CRDS, config_map, crd, manifest, secret, workload
from tests.support.harness import programs

pytestmark = pytest.mark.once
# BUNDLE_SEEDS=100 gives a longer search.
SEEDS, STEPS = range(int(os.environ.get("BUNDLE_SEEDS", "5"))), 9
NAMESPACE, CRD, CLAIM = "Namespace", "CustomResourceDefinition", "PersistentVolumeClaim"
ARGO = "argocd.argoproj.io/sync-options"
# Each marker, and the occasions on which it protects.
MARKERS = [
    (KEEP, {"prune", "absent", "recreate"}),
    ({"helm.sh/resource-policy": "keep"}, {"prune", "absent", "recreate"}),
    ({"kustomize.toolkit.fluxcd.io/prune": "disabled"}, {"prune", "absent", "recreate"}),
    ({ARGO: "Prune=false"}, {"prune", "recreate"}),
    ({ARGO: "Delete=false"}, {"absent", "recreate"}),
]


def key_of(body):
    return body["kind"], body["metadata"]["name"]


def is_marked(body, occasion):
    annotations = body["metadata"].get("annotations", {})
    return any(marker.items() <= annotations.items() and occasion in occasions for marker, occasions in MARKERS)


class World:
    """One Namespace and one CRD that the bundle may create or find. Its record lives elsewhere."""

    def __init__(self, plane, home, seed):
        self.plane, self.random, self.name = plane, random.Random(seed), bundles.unique()
        self.bundle, self.group = Driver(plane, home, self.name), f"{self.name}.example.com"
        self.holders = [bundles.namespace_named(self.name), crd(self.group, "Widget")]
        inside = f"namespaces/{self.name}"
        self.collections = {
            NAMESPACE: "/api/v1/namespaces",
            CRD: CRDS,
            "ConfigMap": f"/api/v1/{inside}/configmaps",
            "Secret": f"/api/v1/{inside}/secrets",
            CLAIM: f"/api/v1/{inside}/persistentvolumeclaims",
            "StatefulSet": f"/apis/apps/v1/{inside}/statefulsets",
            "Widget": f"/apis/{self.group}/v1/{inside}/widgets",
        }
        # By UID: what the bundle has written and still owns.
        self.owned = set()
        self.seen = collections.Counter()

    def look(self):
        """The objects that are there and not being deleted."""
        found = [self.plane.get(f"{self.collections[kind]}/{name}") for kind, name in map(key_of, self.holders)]
        for kind, path in list(self.collections.items())[2:]:
            found += [{**item, "kind": kind} for item in (self.plane.get(path) or {}).get("items", [])]
        there = {key_of(one): one for one in found if one and "deletionTimestamp" not in one["metadata"]}
        return {key: one for key, one in there.items() if key[1] != "kube-root-ca.crt"}

    def let_a_stranger_in(self):
        name = f"theirs-{self.random.randrange(1000)}"
        body = self.random.choice([secret(name), bundles.claim(name), manifest(f"{self.group}/v1", "Widget", name)])
        for one in self.holders[: 2 if body["kind"] == "Widget" else 1]:
            self.plane.open("POST", self.collections[one["kind"]], one)
        programs.eventually(
            lambda: self.plane.open("POST", self.collections[body["kind"]], body).status in (201, 409), name
        )

    def version(self):
        pick, value = self.random, self.random.choice("12")
        template = {"metadata": {"name": "data"}, "spec": bundles.claim("data", f"{value}Gi")["spec"]}
        retention = {"persistentVolumeClaimRetentionPolicy": {"whenDeleted": "Delete"}}
        members = [
            {**config_map("frozen", {"key": value}), "immutable": True},
            secret("login"),
            bundles.claim("ours", f"{value}Gi"),
            workload("StatefulSet", "db", volumeClaimTemplates=[template], **retention),
            manifest(f"{self.group}/v1", "Widget", "ours"),
        ]
        chosen = [placed(one, self.name) for one in pick.sample(members, pick.choice([0, 2, 3, 4]))]
        has_widget = any(one["kind"] == "Widget" for one in chosen)
        chosen += self.holders[:1] * bool(chosen) + self.holders[1:] * (has_widget or pick.random() < 0.3)
        chosen = [marked(one, **pick.choice(MARKERS)[0]) if pick.random() < 0.12 else one for one in chosen]
        return [*chosen, config_map(self.name)]

    def step(self):
        pick = self.random
        if pick.random() < 0.4:
            self.let_a_stranger_in()
        definition = self.version() if pick.random() < 0.7 else None
        options = {
            "allow_destroy": [kind for kind in (NAMESPACE, CRD, CLAIM) if pick.random() < 0.3],
            "keep_kinds": [kind for kind in (CRD, CLAIM, "Secret") if pick.random() < 0.15],
            "recreate": pick.random() < 0.8,
        }
        before = self.look()

        result = self.bundle.run(definition, wait=False, **options)

        assert not result["failed"] or "so nothing was written" in result["msg"], result["msg"]
        self.settle()
        after = {one["metadata"]["uid"] for one in self.look().values()}
        wanted = set(map(key_of, definition or []))
        for key, body in before.items():
            if body["metadata"]["uid"] not in after:
                occasion = "absent" if definition is None else "recreate" if key in wanted else "prune"
                excuse = not result["failed"] and self.excuse(body, occasion, options, before, after, result)
                assert excuse, f"{key} was lost in a {occasion} with {options}: {result}"
                self.seen[excuse] += 1
        if not result["failed"]:
            self.note(definition, result)

    def excuse(self, body, occasion, options, before, after, result):
        """The rule by which the object may be gone, or None."""
        kind, metadata, allowed = body["kind"], body["metadata"], options["allow_destroy"]
        if is_marked(body, occasion) or kind in options["keep_kinds"]:
            return None
        holders = [before.get(key_of(one)) for one in self.holders]
        holders = [] if kind in (NAMESPACE, CRD) else holders if kind == "Widget" else holders[:1]
        lost_holders = [one for one in holders if one and one["metadata"]["uid"] not in after]
        if metadata["uid"] in self.owned:
            is_asked = occasion == "absent" or kind not in (NAMESPACE, CRD, CLAIM) or kind in allowed
            return occasion if is_asked and (occasion != "recreate" or options["recreate"]) else None
        if metadata["name"].startswith("data-db-") and CLAIM in allowed:
            return "a claim with its owner"
        is_named = any(
            f"{kind} {self.name}/{metadata['name']}" in one.get("strangers", ()) for one in result["objects"]
        )
        if is_named and any(one["kind"] in allowed for one in lost_holders):
            return "a stranger, allowed"
        return None

    def note(self, definition, result):
        now = self.look()
        for key in map(key_of, (definition or [])[:-1]):
            self.owned.add(now[key]["metadata"]["uid"])
        for one in result["objects"]:
            key = one["kind"], one["name"]
            self.seen[one["action"]] += 1
            assert one["action"] != "deleted" or key not in now, result
            is_held_back = self.bundle.record and "allow_destroy" in one.get("reason", "")
            if definition is None and one["action"] == "kept" and not is_held_back:
                self.owned.discard(now[key]["metadata"]["uid"])

    def settle(self):
        """Give the garbage collector its chance to do harm, and a StatefulSet the time to own its claim."""

        def is_quiet():
            found = self.look()
            uids = {one["metadata"]["uid"] for one in found.values()}
            owners = [ref["uid"] for one in found.values() for ref in one["metadata"].get("ownerReferences", [])]
            holders = (self.plane.get(f"{self.collections[kind]}/{name}") for kind, name in map(key_of, self.holders))
            is_going = any(one and "deletionTimestamp" in one["metadata"] for one in holders)
            return not is_going and uids.issuperset(owners) and (("StatefulSet", "db") not in found or owners)

        programs.eventually(is_quiet, "the controllers")


def test_nothing_is_lost_beyond_the_rules(cluster, namespace):
    def live_through(seed):
        world = World(cluster, namespace, seed)
        try:
            for _step in range(STEPS):
                world.step()
        except AssertionError as error:
            raise AssertionError(f"seed {seed}: {error}") from error
        return world.seen

    # Most of the time goes in waiting for Namespaces to be deleted.
    with ThreadPoolExecutor(5) as pool:
        seen = sum(pool.map(live_through, SEEDS), collections.Counter())

    print(dict(seen))
    assert seen.keys() >= {"prune", "absent", "recreate", "kept", "adopted"}
