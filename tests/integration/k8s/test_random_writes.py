"""Random pairs of manifests in every write mode, beside twins that the server (or kubectl apply) gets unaltered.

KINDRED_TEST_SEEDS sets how many seeds are tried. We mean to differ in these cases:
- ports that share a number, a port that changes its number, and an aggregated ClusterRole (test_write_faults.py);
- a server-side apply that empties a list is sent twice, since the server's first one removes the list instead;
- an apply treats a Secret's stringData as data, so that a key can be removed (test_replaced_values.py);
- a null that the object holds already is left there, so that a rerun of its creation rests;
- `apply` keeps others' labels when a manifest drops all of its own, where kubectl removes them.
"""

from __future__ import annotations

import json
import os
import random

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._objects.manifests import as_stored
from ansible_collections.kindred.cluster.plugins.module_utils._tasks import k8s
from tests.support.cluster import random_manifests
from tests.support.cluster.control_plane import ControlPlane
from tests.support.cluster.manifests import WRITE_MODES, install_crds
from tests.support.harness.direct import call

pytestmark = pytest.mark.once

SEEDS, PAIRS = int(os.environ.get("KINDRED_TEST_SEEDS", "2")), 24
RECORD = "kubectl.kubernetes.io/last-applied-configuration"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """With no controllers, so that a new resourceVersion is a write's doing."""
    with ControlPlane(tmp_path_factory.mktemp("quiet")) as plane:
        install_crds(plane, random_manifests.CRD)
        yield plane


def path_of(body, namespace):
    plural = f"{body['kind'].lower()}s".replace("policys", "policies")
    root = "/apis" if "/" in body["apiVersion"] else "/api"
    return f"{root}/{body['apiVersion']}/namespaces/{namespace}/{plural}/{body['metadata']['name']}"


def send_unaltered(cluster, mode, body, namespace):
    """Whether the server took it."""
    path = path_of(body, namespace)
    if mode == "server":
        replies = [
            cluster.open("PATCH", f"{path}?fieldManager=test", body, "application/apply-patch+yaml")
            for _time in range(2 if cluster.get(path) else 1)
        ]
        return replies[0].status < 300
    if (live := cluster.get(path)) is None:
        return cluster.open("POST", path.rpartition("/")[0], body).status < 300
    if mode == "force":
        metadata = {**body["metadata"], "resourceVersion": live["metadata"]["resourceVersion"]}
        return cluster.open("PUT", path, {**body, "metadata": metadata}).status < 300
    is_strategic = mode == "patch" and body["kind"] != "Thing"
    return cluster.open("PATCH", path, body, f"application/{'strategic-' * is_strategic}merge-patch+json").status < 300


def write_twins(cluster, mode, bodies, namespace):
    bodies = list(map(as_stored, bodies)) if mode in ("apply", "server") else bodies
    if mode != "apply":
        return [send_unaltered(cluster, mode, body, namespace) for body in bodies]
    listing = json.dumps({"apiVersion": "v1", "kind": "List", "items": bodies})
    done = cluster.kubectl("apply", "-n", namespace, "--validate=false", "-oname", "-f-", stdin=listing, check=False)
    return [f"/{body['metadata']['name']}\n" in done.stdout for body in bodies]


def write_ours(cluster, mode, bodies, namespace, together, check_mode=False):
    options = {
        "kubeconfig": str(cluster.kubeconfig),
        "namespace": namespace,
        "continue_on_error": True,
        **WRITE_MODES[mode],
    }
    if together:
        return call(k8s.MODULE, {**options, "definition": bodies}, check_mode)["result"]["results"]
    return [call(k8s.MODULE, {**options, "definition": body}, check_mode) for body in bodies]


def without_nulls(value):
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return value


def content(body, mode):
    metadata = body["metadata"]
    applied = [entry["fieldsV1"] for entry in metadata.get("managedFields", []) if entry["operation"] == "Apply"]
    annotations = {key: text for key, text in metadata.get("annotations", {}).items() if key != RECORD}
    labels = {key: text for key, text in metadata.get("labels", {}).items() if (key, mode) != ("theirs", "apply")}
    return without_nulls({**body, "metadata": [labels, annotations, applied]})


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("mode", WRITE_MODES)
def test_a_write_does_what_the_server_would_and_says_so(cluster, namespace, mode, seed):
    twins, together = f"{namespace}-twin", seed % 2 == 0
    cluster.request("POST", "/api/v1/namespaces", {"metadata": {"name": twins}})
    maker = random_manifests.Maker(random.Random(f"{mode} {seed}"))
    pairs = [maker.pair(f"n{number}") for number in range(PAIRS)]
    pairs = [
        pair
        for pair, taken in zip(pairs, write_twins(cluster, mode, [one for one, _two in pairs], twins), strict=True)
        if taken
    ]
    assert len(pairs) > PAIRS / 2
    firsts, seconds = map(list, zip(*pairs, strict=True))
    assert all(one["changed"] for one in write_ours(cluster, mode, firsts, namespace, together=True))
    for body in firsts[::3]:
        for place in (namespace, twins):
            cluster.request(
                "PATCH", f"{path_of(body, place)}?fieldManager=rival", {"metadata": {"labels": {"theirs": "1"}}}
            )

    def versions():
        return [cluster.get(path_of(body, namespace))["metadata"]["resourceVersion"] for body in seconds]

    before, checked = versions(), write_ours(cluster, mode, seconds, namespace, together, check_mode=True)
    assert versions() == before
    written, after = write_ours(cluster, mode, seconds, namespace, together), versions()
    again, last = write_ours(cluster, mode, seconds, namespace, not together), versions()
    taken, faults = write_twins(cluster, mode, seconds, twins), []
    for at, body in enumerate(seconds):
        ours, theirs = (content(cluster.get(path_of(body, place)), mode) for place in (namespace, twins))
        claims = {
            "the same object": ours == theirs,
            "the same verdict": ("error" not in written[at]) == ("error" not in checked[at]) == taken[at],
            "changed is true to the cluster": written[at]["changed"] == (before[at] != after[at]),
            "check mode agrees": checked[at]["changed"] == written[at]["changed"],
            "a rerun rests": not again[at]["changed"] and last[at] == after[at],
        }
        if broken := [claim for claim, holds in claims.items() if not holds]:
            faults.append(
                json.dumps(
                    {
                        "broken": broken,
                        "first": firsts[at],
                        "second": body,
                        "ours": ours,
                        "theirs": theirs,
                        "error": written[at].get("error"),
                        "rerun": again[at].get("diff"),
                    }
                )
            )
    assert not faults, "\n".join(faults)
