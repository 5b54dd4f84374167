# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: kustomize
short_description: Build a kustomization into YAML text
version_added: 0.1.0
description:
  - Runs C(kustomize build) on the controller, or C(kubectl kustomize) where there is no kustomize.
author: kindred.cluster maintainers (!UNKNOWN)
requirements:
  - kustomize or kubectl
options:
  dir:
    description:
      - The folder with the kustomization, or a git URL.
      - A relative path is looked for in the role's C(files) and beside the playbook.
    type: str
    default: .
  binary_path:
    description: The kustomize or kubectl program to run, as a path or as a name on E(PATH).
    type: str
  opt_dirs:
    description: Folders to look for the program in, before those of E(PATH).
    type: list
    elements: str
  enable_helm:
    description: Whether the kustomization may inflate Helm charts.
    type: bool
    default: false
  environment:
    description: Variables for the program, as a mapping or as V(name=value) pairs with spaces between them.
    type: raw
    default: {}
"""

EXAMPLES = r"""
- name: Apply an overlay
  kindred.cluster.k8s:
    definition: "{{ lookup('kindred.cluster.kustomize', dir='overlays/production') }}"
"""

RETURN = r"""
_list:
  description: One text with all the manifests.
  type: list
  elements: str
"""

import shlex
from typing import Any

from ansible.errors import AnsibleLookupError

from ..module_utils._base.errors import Failure
from ..plugin_utils import kustomize
from ..plugin_utils.ansible_core import CoreLookup
from ..plugin_utils.controller_files import ControllerFiles


class LookupModule(CoreLookup):
    def run(self, terms: list[Any], variables: dict[str, Any] | None = None, **kwargs: Any) -> list[str]:
        if terms:
            raise AnsibleLookupError("The kustomize lookup takes named options only, such as dir='overlays/test'.")
        variables = variables or {}
        self.set_options(var_options=variables, direct=kwargs)
        files = ControllerFiles(self.playbook(variables))
        target = self.get_option("dir")
        try:
            text = kustomize.build(
                files.find_kustomization(target),
                self.get_option("binary_path"),
                self.get_option("opt_dirs") or (),
                self.get_option("enable_helm"),
                _variables(self.get_option("environment")),
            )
        except Failure as failure:
            raise AnsibleLookupError(failure.message) from None
        return [text]


def _variables(environment: Any) -> dict[str, str]:
    try:
        return (
            dict(pair.split("=", 1) for pair in shlex.split(environment))
            if isinstance(environment, str)
            else dict(environment or {})
        )
    except (TypeError, ValueError):
        raise Failure("environment must be a mapping, or name=value pairs with spaces between them.") from None
