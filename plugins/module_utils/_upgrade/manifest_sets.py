"""Check sets of manifests: those of the task, of Helm's release records and of OpenShift's Templates."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from .._base import documents
from .._base.data import Json, dig, group_of
from .._discovery.catalog import Resource
from .._helm import records
from .._objects import manifests
from .._objects.manifests import Defaults, Manifest
from .._operations import read
from .._operations.cluster import Cluster
from .concerns import Concerns
from .findings import ERROR, Concern, Findings, Place

MANIFEST, HELM, TEMPLATE = "manifest", "helm", "template"
_TEMPLATES_IN_A_PAGE = 50
_HELM_BEFORE = "Run helm upgrade with a chart that does so before the cluster's upgrade; afterwards Helm refuses to."
_HELM_BLOCKED = "Helm already refuses to upgrade this release: rewrite its record first, as helm mapkubeapis does."


def check_given(given: list[Manifest], concerns: Concerns, findings: Findings) -> None:
    for api_version, kind in dict.fromkeys((one.api_version, one.kind) for one in given):
        if concerns.is_past_the_catalogs(api_version, kind):
            findings.skip(MANIFEST, f"{api_version} {kind}", concerns.verdict(api_version, kind).remedy)
    for manifest in given:
        if concern := concerns.of(manifest.api_version, manifest.kind):
            findings.add(concern, Place(MANIFEST, manifest.namespace, manifest.name, manifest.origin))
        if manifest.kind == "Template" and group_of(manifest.body) in ("", "template.openshift.io"):
            for concern, name in _in_template(manifest.body, concerns):
                origin = f"{manifest.origin}, in Template {manifest.name}"
                findings.add(concern, Place(MANIFEST, manifest.namespace, name, origin))


def check_templates(cluster: Cluster, resource: Resource, concerns: Concerns, findings: Findings) -> None:
    with findings.reading(TEMPLATE, "templates.template.openshift.io"):
        for page in read.pages(cluster, read.Selection(resource), _TEMPLATES_IN_A_PAGE):
            for template in page:
                namespace = dig(template, "metadata", "namespace")
                origin = f"Template {namespace}/{dig(template, 'metadata', 'name')}"
                for concern, name in _in_template(template, concerns):
                    findings.add(concern, Place(TEMPLATE, namespace, name, origin))


def _in_template(template: Json, concerns: Concerns) -> Iterator[tuple[Concern, str | None]]:
    objects = template.get("objects")
    for body in objects if isinstance(objects, list) else []:
        api_version, kind, name = dig(body, "apiVersion"), dig(body, "kind"), dig(body, "metadata", "name")
        # One that comes from a parameter is not known until the Template is processed.
        is_literal = isinstance(api_version, str) and isinstance(kind, str) and "${" not in api_version + kind
        if is_literal and (concern := concerns.of(api_version, kind)):
            yield concern, name if isinstance(name, str) else None


def check_helm(cluster: Cluster, concerns: Concerns, findings: Findings) -> set[tuple[str, str]]:
    """Returns the namespace and name of each release that was read."""
    checked = set()
    if records.store_in_use() is None:
        findings.skip(HELM, "Helm's release records", "HELM_DRIVER keeps them outside the cluster.")
    for store in (records.SECRETS, records.CONFIG_MAPS):
        with findings.reading(HELM, f"Helm's release records in {store}"):
            for record in records.deployed(cluster.client, store):
                origin = f"Helm release {record.namespace}/{record.name}, revision {record.revision}"
                with findings.reading(HELM, origin):
                    _check_release(record, origin, concerns, findings)
                    checked.add((record.namespace, record.name))
    return checked


def _check_release(record: records.Record, origin: str, concerns: Concerns, findings: Findings) -> None:
    release = record.decode()
    texts = [(release.manifest, False), *((str(dig(hook, "manifest") or ""), True) for hook in release.hooks)]
    for text, is_hook in texts:
        for manifest in manifests.manifests(documents.parse(text, "its manifest"), Defaults()):
            concern = concerns.of(manifest.api_version, manifest.kind)
            if concern is None:
                continue
            if is_hook:  # An upgrade runs the hooks of the new chart, not these.
                concern = concern.as_warning()
            elif concern.severity == ERROR:
                works_now = concerns.works_now(manifest.api_version, manifest.kind)
                concern = concern.advising(_HELM_BEFORE if works_now else _HELM_BLOCKED)
            subject = concerns.verdict(manifest.api_version, manifest.kind).subject
            namespace = None if subject and not subject.namespaced else manifest.namespace or record.namespace
            place = Place(HELM, namespace, manifest.name, origin)
            findings.add(concern, replace(place, origin=f"{origin}, a hook") if is_hook else place)
