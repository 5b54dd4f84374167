"""The k8s_upgrade_info module."""

from __future__ import annotations

from .._ansible import inputs, options
from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._base import progress
from .._base.errors import Failure
from .._objects.manifests import Manifest
from .._upgrade import check, releases
from .._upgrade.concerns import Concerns
from .._upgrade.findings import ERROR, WARNING, Findings
from .._upgrade.manifest_sets import MANIFEST
from .._upgrade.outlook import Outlook

OPTIONS = {
    **options.CLUSTER,
    **options.MANIFESTS,
    "kubernetes_version": {"type": "str", "required": True},
    "sources": options.text_list(choices=list(check.SOURCES), default=list(check.SOURCES)),
    "max_findings": {"type": "int", "default": 1000},
}


def run(task: Task) -> Outcome:
    release, sources = releases.wanted(task.options["kubernetes_version"]), set(task.options["sources"] or ())
    if task.options["max_findings"] < 1:
        raise Failure("max_findings must be at least 1.")
    findings = Findings(task.options["max_findings"])
    given = _manifests(task, sources, findings)
    if caveat := releases.caveat(release):
        task.warn(caveat)
    is_offline = sources == {MANIFEST}
    concerns = Concerns(Outlook(release), task.policy) if is_offline else _cluster(task, release, sources, findings)
    check.manifests(given, concerns, findings)
    current = concerns.outlook.cluster.release if concerns.outlook.cluster else None
    if current and current > release:
        task.warn(f"The cluster runs Kubernetes 1.{current}, which is newer than kubernetes_version 1.{release}.")
    if current and release > current + 1:
        findings.notes.append(
            f"From 1.{current} this skips a minor release, which a control plane cannot. Upgrade to 1.{current + 1} first."
        )
        task.warn(findings.notes[-1])
    if findings.omitted:
        task.warn(f"{findings.omitted} findings are counted but not listed. Raise max_findings to see them.")
    if findings.unchecked:
        findings.unchecked = task.redactor.scrub(findings.unchecked)
        task.warn("The check is incomplete. The return value `unchecked` lists what it could not read.")
    return Outcome(
        values={
            "all_clear": findings.all_clear,
            "findings": findings.as_data(),
            "error_count": findings.counts[ERROR],
            "warning_count": findings.counts[WARNING],
            "unchecked": findings.unchecked,
            "report": findings.report(release),
            "cluster_version": releases.text(current),
        }
    )


def _manifests(task: Task, sources: set[str], findings: Findings) -> list[Manifest]:
    if not inputs.has_documents(task):
        if not sources - {MANIFEST}:
            raise Failure("There is nothing to check. Give src or definition, or list more in sources.")
        return []
    if MANIFEST not in sources:
        raise Failure("src or definition is given, but sources does not list manifest. Add it.")
    given = inputs.read_input(task, is_check=True)
    given.refuse_problems()
    for name in given.blank:
        findings.skip(MANIFEST, name, f"It is blank, as a failed download leaves it. {inputs.IF_MEANT_TO_BE_BLANK}")
    if not given.manifests and not given.blank:
        findings.skip(MANIFEST, "src" if task.options["src"] else "definition", "It holds no manifests.")
    return given.manifests


def _cluster(task: Task, release: int, sources: set[str], findings: Findings) -> Concerns:
    with task.cluster.client.listing_everything(), progress.waiting(lambda: "the cluster to be read"):
        return check.cluster_sources(task.cluster, release, sources, findings)


MODULE = Module("k8s_upgrade_info", OPTIONS, run)
