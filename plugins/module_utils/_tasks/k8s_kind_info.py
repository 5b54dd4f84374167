"""The k8s_kind_info module."""

from __future__ import annotations

from .._ansible import inputs, options
from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._base.data import Json
from .._base.errors import Failure
from .._discovery import report
from .._discovery.catalog import Catalog
from .._discovery.clashes import clashes
from .._discovery.question import Question, ask
from .._discovery.resolver import CHOSEN, Candidate, Resolution, Status
from .._objects.manifests import Manifest, is_crd
from .._operations.cluster import READ, WRITE
from .._operations.validate import Validator
from .._upgrade import releases, saved_catalog
from .._upgrade.outlook import Outlook
from .._upgrade.saved_catalog import Snapshot
from .._upgrade.verdicts import Standing

_VERBS = ["get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"]
OPTIONS = {
    **options.CLUSTER,
    **options.KIND,
    **options.MANIFESTS,
    "verb": {"type": "str", "choices": _VERBS},
    "kubernetes_version": {"type": "str"},
    "catalog": {"type": "raw"},
    "return_catalog": {"type": "bool", "default": False},
    "include_schemas": {"type": "bool", "default": False},
}


class _Live:
    """Answers from the cluster."""

    def __init__(self, task: Task) -> None:
        self._cluster = task.cluster

    def catalog(self) -> Catalog:
        return self._cluster.discovery.everything()

    def release(self) -> int | None:
        return releases.of_server(self._cluster.version.get("gitVersion"))

    def schemas(self) -> Json:
        return Validator(self._cluster, []).published({one.served_at for one in self.catalog().resources})

    def expect(self, crd: Json) -> None:
        self._cluster.discovery.expect(crd)

    def answer(self, question: Question) -> Json:
        catalog, resolution = self._cluster.discovery.resolve(question, thorough=True)
        return _as_data(resolution, report.explain(catalog, resolution))


class _Offline:
    """Answers from a shipped catalog, a saved one, or both."""

    def __init__(self, task: Task) -> None:
        version, saved = task.options["kubernetes_version"], task.options["catalog"]
        release = None if version is None else releases.wanted(version)
        snapshot = None if saved is None else saved_catalog.load(saved)
        if release and (not snapshot or snapshot.release != release) and (caveat := releases.caveat(release)):
            task.warn(caveat)
        self._outlook = Outlook(release, snapshot)
        self._warn = task.warn

    def catalog(self) -> Catalog:
        return self._outlook.catalog

    def release(self) -> int | None:
        return self._outlook.release

    def schemas(self) -> Json:
        raise Failure("include_schemas reads them from a cluster. Leave out kubernetes_version and catalog.")

    def expect(self, crd: Json) -> None:
        self._outlook.expect(crd)

    def answer(self, question: Question) -> Json:
        verdict = self._outlook.judge(question)
        if verdict.standing is Standing.DEPRECATED:
            self._warn(verdict.report)
        return {**_as_data(verdict.resolution, verdict.report), "status": verdict.standing.value, **verdict.facts}


def run(task: Task) -> Outcome:
    given = task.options
    source = _Live(task) if given["kubernetes_version"] is None and given["catalog"] is None else _Offline(task)
    verbs = (given["verb"],) if given["verb"] else None
    values = {}
    if given["return_catalog"] or given["include_schemas"]:
        schemas = source.schemas() if given["include_schemas"] else {}
        values["catalog"] = saved_catalog.dump(Snapshot(source.catalog(), source.release(), schemas))
        if down := sorted(map(str, source.catalog().unavailable)):
            task.warn(f"The catalog lacks the kinds of these unavailable APIs: {', '.join(down)}.")
    if inputs.has_documents(task):
        read = inputs.read_input(task, is_check=True)
        read.refuse_problems()
        read.refuse_gaps()
        manifests = read.manifests
        for crd in filter(is_crd, (one.body for one in manifests)):
            source.expect(crd)
        kinds = dict.fromkeys((one.kind, one.api_version) for one in manifests)
        answers = {key: source.answer(ask(*key, verbs or WRITE, task.policy)) for key in kinds}
        return Outcome(values={**values, **_documents(manifests, answers)})
    if given["kind"]:
        question = ask(given["kind"], given["api_version"], verbs or READ, task.policy)
        return Outcome(values={**values, **source.answer(question)})
    if given["api_version"]:
        task.warn("api_version is ignored without kind, definition or src.")
    catalog = source.catalog()
    found = [
        {"name": one.question.kind, **_as_data(one, report.explain(catalog, one))}
        for one in clashes(catalog, verbs or READ, task.policy)
    ]
    return Outcome(values={**values, "clashes": found, "unavailable": sorted(map(str, catalog.unavailable))})


def _documents(manifests: list[Manifest], answers: dict[tuple[str, str | None], Json]) -> Json:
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


def _as_data(resolution: Resolution, text: str) -> Json:
    return {
        "resolved": report.as_data(Candidate(resolution.resolved, CHOSEN)) if resolution.resolved else None,
        "ambiguous": resolution.status is Status.AMBIGUOUS,
        "report": text,
        **report.details(resolution),
    }


MODULE = Module("k8s_kind_info", OPTIONS, run)
