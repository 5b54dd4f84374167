"""An unchanged Helm release, beside kubernetes.core's helm module."""

from __future__ import annotations

from tests.benchmark.cluster_cases import OURS, THEIRS
from tests.support.judges.helm import SECRET, SETTINGS, WORKLOAD, Helm, write_chart
from tests.support.stand_ins.chart_servers import ChartRepository

TASKS = 15


def helm_release(bench):
    helm = Helm("helm-4", bench.folder / "helm", bench.plane.kubeconfig)

    def chart_of(count):
        """A workload, a Secret and ConfigMaps, all of which the drift check reads."""
        maps = {f"templates/{n}.yaml": SETTINGS.replace("name: ", f"name: n{n}-") for n in range(count - 3)}
        files = {"templates/web.yaml": WORKLOAD, "templates/secret.yaml": SECRET, **maps}
        return write_chart(bench.folder / str(count) / "shop", files)

    chart = chart_of(5)

    def per_task(collection, source):
        place = {"name": "web", "namespace": bench.namespace(), "binary_path": str(helm.program)}
        task = {f"{collection}.helm": {**place, **source, "values": {"greeting": "hi"}}, "environment": helm.variables}
        bench.playbook([task], rounds=1)
        return f"{bench.playbook([task] * TASKS).seconds / TASKS:.3f} s"

    with ChartRepository(bench.folder / "repository") as repository:
        repository.publish(helm, chart)
        for place, source in {
            "5 objects from a folder": {"chart_ref": chart},
            "200 objects from a folder": {"chart_ref": chart_of(200)},
            "5 objects from a repository": {
                "chart_ref": "shop",
                "chart_repo_url": repository.url,
                "chart_version": "1.0.0",
            },
        }.items():
            yield f"an unchanged Helm release of {place}", per_task(OURS, source), per_task(THEIRS, source), ""


CASES = {"helm": helm_release}
