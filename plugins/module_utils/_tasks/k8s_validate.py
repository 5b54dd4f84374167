"""The k8s_validate module."""

from __future__ import annotations

from dataclasses import asdict

from .._ansible import inputs, options
from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._base.errors import Failure
from .._discovery.catalog import Resource
from .._objects import schemas
from .._operations.validate import Validator
from .._upgrade import history, releases, saved_catalog
from .._upgrade.findings import ERROR, WARNING
from .._upgrade.outlook import Outlook
from .._upgrade.saved_catalog import Snapshot
from .._validation.fields import Fields, Lookup
from .._validation.review import Problem, Review

OPTIONS = {**options.CLUSTER, **options.MANIFESTS, "kubernetes_version": {"type": "str"}, "catalog": {"type": "raw"}}


def run(task: Task) -> Outcome:
    given, review = inputs.read_input(task, is_check=True), Review()
    review.problems += [Problem(ERROR, one.message, one.file or None, one.line or None) for one in given.problems]
    review.problems += [Problem(ERROR, inputs.blank([name]).message, name) for name in given.blank]
    if not review.problems:
        given.refuse_gaps()
    is_live = task.options["kubernetes_version"] is None and task.options["catalog"] is None
    outlook, published = _cluster(task) if is_live else _catalogs(task)
    review.check(given.manifests, outlook, task.policy, Fields(given.manifests, outlook.release, published))
    if review.unchecked:
        task.warn("Some objects or fields could not be checked. The return value `unchecked` lists them.")
    values = {
        "problems": list(map(asdict, review.problems)),
        "error_count": review.count(ERROR),
        "warning_count": review.count(WARNING),
        "unchecked": review.unchecked,
        "report": review.report,
    }
    return Outcome(values=values, failure=Failure(review.report) if review.count(ERROR) else None)


def _cluster(task: Task) -> tuple[Outlook, Lookup]:
    cluster = task.cluster
    now = Snapshot(cluster.discovery.everything(), releases.of_server(cluster.version.get("gitVersion")))
    return Outlook(None, now), Validator(cluster, []).schema


def _catalogs(task: Task) -> tuple[Outlook, Lookup]:
    version, given = task.options["kubernetes_version"], task.options["catalog"]
    release = None if version is None else releases.wanted(version)
    saved = None if given is None else saved_catalog.load(given)
    is_as_saved = saved is not None and release in (None, saved.release)
    if release and not is_as_saved and (caveat := releases.caveat(release)):
        task.warn(caveat)

    def published(resource: Resource) -> schemas.Schema | None:
        # After an upgrade only the schemas of custom kinds still hold.
        if saved is None or (history.is_own(resource) and not is_as_saved):
            return None
        return schemas.published_schema({"components": {"schemas": saved.schemas}}, resource.api_version, resource.kind)

    return Outlook(release, saved), published


MODULE = Module("k8s_validate", OPTIONS, run)
