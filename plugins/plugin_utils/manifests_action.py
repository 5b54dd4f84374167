"""The controller's part in reading the options of options.MANIFESTS, for bundles and for the checks."""

from __future__ import annotations

from typing import ClassVar

from ..module_utils._ansible.inputs import TEXT_OF_FILE
from ..module_utils._ansible.options import MANIFESTS
from ..module_utils._base.data import Json, without
from ..module_utils._base.errors import Failure
from ..module_utils._base.wording import public_url
from ..module_utils._upgrade import saved_catalog
from . import kustomize
from .action import ClusterAction

INPUT_NAMES = (*MANIFESTS, *MANIFESTS["resource_definition"]["aliases"])


class ManifestsAction(ClusterAction):
    def prepare(self, arguments: Json, environment: Json) -> Json:
        arguments = without(arguments, *(name for name in INPUT_NAMES if arguments.get(name) is None))
        # Beside a definition or a template it stays, and the argument spec words the refusal.
        if [name for name in INPUT_NAMES if name in arguments and name != "src"] == ["kustomize"]:
            built = self._build(arguments["kustomize"], environment)
            arguments = {**without(arguments, "kustomize"), "resource_definition": built}
        if self.is_local and (src := arguments.get("src")):
            arguments["src"] = list(map(self._locate, src if isinstance(src, list) else [src]))
        return super().prepare(arguments, environment)

    def _locate(self, source: object) -> object:
        """The absolute path of an item of `src`, or its text if it is vaulted."""
        located = self.files.locate({"src": source}, MANIFESTS)
        return located.get("resource_definition") or located["src"]

    def _build(self, target: object, environment: Json) -> Json:
        if not isinstance(target, str) or not target:
            raise Failure("kustomize must be the path of a folder, or a git URL.")
        text = kustomize.build(self.files.find_kustomization(target), environment=environment)
        return {TEXT_OF_FILE: f"kustomize {public_url(target) if '://' in target else target}", "text": text}


class CheckAction(ManifestsAction):
    reads_subfolders: ClassVar[bool] = True

    def prepare(self, arguments: Json, environment: Json) -> Json:
        catalog = arguments.get("catalog")
        if self.is_local and catalog and saved_catalog.is_path(catalog):
            arguments = {**arguments, "catalog": self.files.find("files", catalog) or catalog}
        return super().prepare(arguments, environment)
