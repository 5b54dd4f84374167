#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_validate
short_description: Check the kinds and fields of manifests, with or without a cluster
version_added: 0.3.0
description:
  - Reports every kind that will not resolve, and every unknown field, wrong type and missing field, with its file and line.
    It fails if there is an error, and changes nothing.
  - With O(kubernetes_version) or O(catalog) it needs no cluster.
  - Schemas come from the CRDs in the input, then from the cluster or the saved catalog, then from the C(kubernetes) package's models.
    What has no schema is listed in RV(unchecked), and is no error.
notes:
  - Rules that only a server applies, such as the form of names, CEL rules and admission, are not checked.
requirements:
  - jsonschema
  - kubernetes
seealso:
  - module: kindred.cluster.k8s_kind_info
  - module: kindred.cluster.k8s_upgrade_info
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.cluster
  - kindred.cluster.cluster.checked
options:
  kubernetes_version:
    description: Check for this Kubernetes release, such as V("1.34"), and not against a cluster. Put it in quotes, since YAML reads 1.30 as 1.3.
    type: str
  catalog:
    description:
      - Check against a catalog that M(kindred.cluster.k8s_kind_info) returned. Give the value itself, its text, or the path of a file of that.
      - Together with O(kubernetes_version), the check is for that cluster after its upgrade.
    type: raw
"""

EXAMPLES = r"""
- name: Check a manifest, with no cluster
  kindred.cluster.k8s_validate:
    kubernetes_version: "1.34"
    definition:
      apiVersion: v1
      kind: Service
      metadata: {name: web}
      spec:
        ports: [{port: 80}]

- name: Check against the cluster, and require a schema for everything
  kindred.cluster.k8s_validate:
    definition: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {mode: fast}}
  register: check
  failed_when: check is failed or check.unchecked | length > 0
"""

RETURN = r"""
report:
  description: The problems and what is unchecked, as text for a person. A failure has it as its message.
  returned: once the input was read
  type: str
problems:
  description: What was found.
  returned: once the input was read
  type: list
  elements: dict
  contains:
    severity:
      description: V(error), or V(warning) for a kind that works but is deprecated or names no API group.
      type: str
    message:
      description: What is wrong. It never quotes a value.
      type: str
    file:
      description: The file, or the place in O(resource_definition).
      type: str
    line:
      description: The line of the field, or null where the input is not text.
      type: int
    kind:
      description: The object's kind, or null if the text gave no object.
      type: str
    name:
      description: The object's name, or null.
      type: str
    field:
      description: The path of the field, or null.
      type: str
      sample: spec.template.spec.containers[0].image
error_count:
  description: The number of errors.
  returned: once the input was read
  type: int
warning_count:
  description: The number of warnings.
  returned: once the input was read
  type: int
unchecked:
  description: The kinds and fields that could not be checked.
  returned: once the input was read
  type: list
  elements: dict
  contains:
    what:
      description: The API version and kind, and the path if it is one field.
      type: str
    reason:
      description: Why, and what would let it be checked.
      type: str
    origins:
      description: The file and line of each such object.
      type: list
      elements: str
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.k8s_validate import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
