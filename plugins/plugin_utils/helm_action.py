"""The base of the actions that take a chart: it finds charts and values files as Ansible finds other files."""

from __future__ import annotations

import os
from typing import Any

from ansible.errors import AnsibleError

from ..module_utils._ansible.inputs import TEXT_OF_FILE
from ..module_utils._base import documents
from ..module_utils._base.data import Json, without
from ..module_utils._base.errors import Failure
from .action import ClusterAction


class HelmAction(ClusterAction):
    def prepare(self, arguments: Json, environment: Json) -> Json:
        if "kubeconfig" in self.module.options and "kubeconfig_path" in arguments and "kubeconfig" not in arguments:
            arguments = {**without(arguments, "kubeconfig_path"), "kubeconfig": arguments["kubeconfig_path"]}
        arguments = dict(super().prepare(arguments, environment))
        if not self.is_local:
            return arguments
        if (chart := self._found(arguments.get("chart_ref"))) and not arguments.get("chart_repo_url"):
            # A folder that is no chart must not hide REPOSITORY/NAME.
            is_chart = os.path.isfile(chart) or os.path.isfile(os.path.join(chart, "Chart.yaml"))
            arguments["chart_ref"] = chart if is_chart else arguments["chart_ref"]
        if files := arguments.get("values_files"):
            entries = files.split(",") if isinstance(files, str) else files
            arguments["values_files"] = list(map(self._values_file, entries)) if isinstance(entries, list) else files
        return arguments

    def _found(self, name: Any) -> str | None:
        return self.files.find("files", name) if name and isinstance(name, str) and "://" not in name else None

    def _values_file(self, entry: Any) -> Any:
        """Its absolute path; or, for a vaulted file, its text."""
        path = self._found(entry)
        if not path or not os.path.isfile(path) or not os.access(path, os.R_OK):
            return path or entry
        with open(path, "rb") as file:
            if not file.read(16).startswith(b"$ANSIBLE_VAULT;"):
                return path
        try:
            return {TEXT_OF_FILE: path, "text": documents.decode(self.playbook.read(path), path)}
        except AnsibleError as error:
            raise Failure(f"Cannot decrypt {path}: {error}") from None
