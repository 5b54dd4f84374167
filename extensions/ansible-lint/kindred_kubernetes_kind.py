"""The ansible-lint rule kubernetes-kind. The collection's resolver judges each kind, and words the report."""

from __future__ import annotations

import functools
import importlib
import os
import re
import sys
import types
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import kindred_mentions
from ansiblelint.errors import MatchError, RuleMatchTransformMeta
from ansiblelint.file_utils import Lintable
from ansiblelint.rules import AnsibleLintRule, TransformMixin

_PACKAGE = "kindred_cluster_module_utils"
_VERSION, _CATALOG = "KINDRED_CLUSTER_KUBERNETES_VERSION", "KINDRED_CLUSTER_CATALOG"
_HOLD_TASKS = ("playbook", "tasks", "handlers")
_TEXT: Any = "text"  # The kind that ansible-lint gives to templates, which its FileType omits.


def _library(name: str) -> Any:
    """A part of the collection that this file came with, which need not be on the collections path."""
    if _PACKAGE not in sys.modules:
        package = sys.modules[_PACKAGE] = types.ModuleType(_PACKAGE)
        package.__path__ = [str(Path(__file__).resolve().parents[2] / "plugins/module_utils")]
    return importlib.import_module(f"{_PACKAGE}.{name}")


@functools.cache
def _outlook() -> Any:
    version, path = os.environ.get(_VERSION), os.environ.get(_CATALOG)
    saved = _library("_upgrade.saved_catalog").load(path) if path else None
    releases = _library("_upgrade.releases")
    release = releases.wanted(version) if version else None if saved else releases.NEWEST
    return _library("_upgrade.outlook").Outlook(release, saved)


@functools.cache
def _judge(kind: str, api_version: str | None, favourites: tuple[str, ...]) -> Any:
    policy = _library("_discovery.question").Policy(prefer_groups=favourites)
    return _library("_upgrade.mistakes").judge(_outlook(), kind, api_version, ("get",), policy)


@dataclass(frozen=True)
class _Addition(RuleMatchTransformMeta):
    steps: kindred_mentions.Steps
    key: str
    value: str


class KubernetesKindRule(AnsibleLintRule, TransformMixin):
    """A Kubernetes kind will not resolve as it is written."""

    id = "kubernetes-kind"
    description = (
        "Each kind in a task, a lookup, a manifest or a template must mean one resource that the cluster serves."
    )
    severity = "HIGH"
    tags = ["deprecations", "unpredictability"]  # noqa: RUF012 - the base class declares it so
    version_changed = "0.3.0"
    _ids: ClassVar[dict[str, str]] = {
        "kubernetes-kind[removed]": "The API version was removed",
        "kubernetes-kind[deprecated]": "The API version is deprecated",
        "kubernetes-kind[misspelt]": "The kind or its API version is misspelt",
        "kubernetes-kind[not-served]": "The target does not serve the kind",
        "kubernetes-kind[legacy]": "An OpenShift kind is written as v1",
        "kubernetes-kind[ambiguous]": "Several resources match",
        "kubernetes-kind[api-version]": "The API group is missing",
        "kubernetes-kind[target]": "The release or catalog to check against cannot be used",
    }

    @property
    def url(self) -> str:
        return (Path(__file__).resolve().parents[2] / "docs/pipelines.md").as_uri()

    def matchtasks(self, file: Lintable) -> list[MatchError]:
        return []

    def matchlines(self, file: Lintable) -> list[MatchError]:
        return []

    def matchyaml(self, file: Lintable) -> list[MatchError]:
        if file.kind not in (*_HOLD_TASKS, "vars"):
            return []
        found = list(kindred_mentions.mentions(file.path.absolute(), file.content, file.kind in _HOLD_TASKS))
        try:
            return [match for mention in found if (match := self._match(mention, file))]
        except _library("_base.errors").Failure as failure:
            # ansible-lint would only log an exception, and then pass.
            said = f"Check {_VERSION} and {_CATALOG}: {failure.message}"
            return [self.create_matcherror(said, filename=file, tag=f"{self.id}[target]")]

    def _match(self, mention: kindred_mentions.Mention, file: Lintable) -> MatchError | None:
        judged = _judge(mention.kind, mention.api_version, mention.favourites)
        if judged.mistake is None:
            return None
        tag = f"{self.id}[{judged.mistake.value}]"
        # Without a kind, Lintable would parse the whole manifest for each finding.
        where = file if mention.path == file.path.absolute() else Lintable(mention.path, kind=_TEXT)
        lines = file.content.split("\n")
        near = [*(lines[number - 1] for number in mention.task_lines if number <= len(lines))]
        near += kindred_mentions.read(mention.path).split("\n")[mention.line - 1 : mention.line]
        if {tag, self.id} & {
            word for line in near for said in re.findall(r"# noqa:?(.*)", line) for word in said.split()
        }:
            return None
        gap = mention.gap if mention.api_version is None and judged.mistake.value == "api-version" else None
        addition = _Addition(*gap, judged.resource.api_version) if gap else None
        message, _break, details = judged.report.partition("\n")
        return self.create_matcherror(
            message, mention.line, details=details, filename=where, tag=tag, transform_meta=addition
        )

    def transform(self, match: MatchError, lintable: Lintable, data: Any) -> None:
        if isinstance(addition := match.transform_meta, _Addition):
            mapping = self.seek(list(addition.steps), data)
            # Through an anchor, the key would reach other tasks too.
            if "kind" in mapping and not mapping.anchor.value:
                mapping.insert(list(mapping).index("kind"), addition.key, addition.value)
                match.fixed = True
