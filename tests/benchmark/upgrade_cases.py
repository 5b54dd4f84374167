"""k8s_validate, and k8s_upgrade_info on a 1.25 server with many autoscalers. UPGRADE_SIZES="500 1000" sets their numbers."""

from __future__ import annotations

import concurrent.futures
import json
import os

from tests.support.cluster.control_plane import ControlPlane
from tests.support.cluster.manifests import manifest

SIZES = [int(size) for size in os.environ.get("UPGRADE_SIZES", "5000 50000").split()]


def _create_autoscaler(plane, number):
    """Every other one is in the version that 1.26 removes."""
    api_version = "autoscaling/v2beta2" if number % 2 else "autoscaling/v2"
    spec = {"maxReplicas": 3, "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}}
    body = manifest(api_version, "HorizontalPodAutoscaler", f"web-{number}", spec=spec)
    body["metadata"]["annotations"] = {"kubectl.kubernetes.io/last-applied-configuration": json.dumps(body)}
    plane.request("POST", f"/apis/{api_version}/namespaces/default/horizontalpodautoscalers", body)


def upgrade(bench):
    with ControlPlane(bench.folder / "old", "kubernetes-1_25") as plane:
        for made, size in zip([0, *SIZES], SIZES, strict=False):
            with concurrent.futures.ThreadPoolExecutor(8) as pool:
                list(pool.map(lambda number: _create_autoscaler(plane, number), range(made, size)))
            check = {
                "kindred.cluster.k8s_upgrade_info": {"kubernetes_version": "1.26"},
                "register": "upgrade",
                # One more comes from the metric.
                "failed_when": f"upgrade.error_count != {size // 2 + 1} or upgrade.unchecked | length > 0",
            }
            cost = bench.playbook([check], plane.kubeconfig)
            yield f"Upgrade check of {size:,} objects, half of them findings", cost.with_memory, "", ""


def validate(bench):
    """k8s_upgrade_info stands for reading: it uses the same reader, and then looks at one kind."""
    given = {"kubernetes_version": "1.34", "src": bench.manifests(5000, "Deployment")}
    read = bench.playbook([{"kindred.cluster.k8s_upgrade_info": {**given, "sources": ["manifest"]}}])
    whole = {"register": "check", "failed_when": "check is failed or '5000 objects' not in check.report"}
    checked = bench.playbook([{"kindred.cluster.k8s_validate": given, **whole}])
    ratio = f"{checked.seconds / read.seconds:.1f} times the {read} of reading them"
    yield "Validate 5,000 Deployments with no cluster", f"{checked.with_memory}; {ratio}", "", ""


CASES = {"upgrade": upgrade, "validate": validate}
