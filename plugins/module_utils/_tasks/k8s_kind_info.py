"""The k8s_kind_info module."""

from __future__ import annotations

from .._ansible import inputs, options
from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._base.data import Json
from .._discovery import report
from .._discovery.catalog import Catalog
from .._discovery.clashes import clashes
from .._discovery.question import ask
from .._discovery.resolver import CHOSEN, Candidate, Resolution, Status
from .._operations.cluster import READ, WRITE, Cluster

_VERBS = ["get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"]
OPTIONS = {**options.CLUSTER, **options.KIND, **options.DEFINITION, "verb": {"type": "str", "choices": _VERBS}}


def run(task: Task) -> Outcome:
    given, cluster = task.options, task.cluster
    verbs = (given["verb"],) if given["verb"] else None
    if inputs.has_documents(task):
        return Outcome(values=_documents(task, verbs or WRITE))
    if given["kind"]:
        return Outcome(values=_answer(cluster, given["kind"], given["api_version"], verbs or READ))
    if given["api_version"]:
        task.warn("api_version is ignored without kind, definition or src.")
    catalog = cluster.discovery.everything()
    found = [
        {"name": one.question.kind, **_as_data(catalog, one)} for one in clashes(catalog, verbs or READ, cluster.policy)
    ]
    return Outcome(values={"clashes": found, "unavailable": sorted(map(str, catalog.unavailable))})


def _documents(task: Task, verbs: tuple[str, ...]) -> Json:
    manifests, cluster = inputs.read_manifests(task), task.cluster
    with cluster.expecting(one.body for one in manifests):
        kinds = dict.fromkeys((one.kind, one.api_version) for one in manifests)
        answers = {(kind, api_version): _answer(cluster, kind, api_version, verbs) for kind, api_version in kinds}
    documents = [
        {
            "origin": one.origin,
            "api_version": one.api_version,
            "kind": one.kind,
            "namespace": one.namespace,
            "name": one.name,
            **answers[one.kind, one.api_version],
        }
        for one in manifests
    ]
    return {
        "documents": documents,
        "all_resolved": all(answer["resolved"] for answer in answers.values()),
        "ambiguous": any(answer["ambiguous"] for answer in answers.values()),
        "unavailable": sorted({name for answer in answers.values() for name in answer["unavailable"]}),
    }


def _answer(cluster: Cluster, kind: str, api_version: str | None, verbs: tuple[str, ...]) -> Json:
    return _as_data(*cluster.discovery.resolve(ask(kind, api_version, verbs, cluster.policy), thorough=True))


def _as_data(catalog: Catalog, resolution: Resolution) -> Json:
    return {
        "resolved": report.as_data(Candidate(resolution.resolved, CHOSEN)) if resolution.resolved else None,
        "ambiguous": resolution.status is Status.AMBIGUOUS,
        "report": report.explain(catalog, resolution),
        **report.details(resolution),
    }


MODULE = Module("k8s_kind_info", OPTIONS, run, {"mutually_exclusive": [("resource_definition", "src")]})
