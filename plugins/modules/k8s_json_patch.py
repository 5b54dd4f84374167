#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_json_patch
short_description: Apply a JSON patch to a Kubernetes object
version_added: 0.1.0
description:
  - Applies the operations of an RFC 6902 patch, all of them or none. For a merge patch use M(kindred.cluster.k8s).
  - The task is changed only if the object is. A patch that appends to a list does so in every run, but once only when a reply is lost.
author: kindred.cluster maintainers (!UNKNOWN)
requirements:
  - jsonpatch >= 1.33
extends_documentation_fragment:
  - kindred.cluster.cluster
  - kindred.cluster.cluster.kind
  - kindred.cluster.cluster.wait
  - kindred.cluster.wait_logs
  - kindred.cluster.cluster.hidden_fields
options:
  kind:
    description: A Kind, plural, singular or short name in any letter case, or kubectl's C(name.group) or C(name.version.group).
    type: str
    required: true
  name:
    description: The name of the object, which must exist.
    type: str
    required: true
  namespace:
    description: The namespace. Left out, that of the kubeconfig's context is used.
    type: str
  patch:
    description: The operations, each with C(op) and C(path), and with C(value) or C(from) as its C(op) needs.
    type: list
    elements: dict
    required: true
"""

EXAMPLES = r"""
- name: Change the image of the first container, if that is the one meant
  kindred.cluster.k8s_json_patch:
    kind: Deployment
    name: web
    patch:
      - {op: test, path: /spec/template/spec/containers/0/name, value: main}
      - {op: replace, path: /spec/template/spec/containers/0/image, value: "registry.example.com/web:2"}
    wait: true

- name: Add a label whose key holds a slash
  kindred.cluster.k8s_json_patch:
    kind: Deployment
    name: web
    patch:
      - {op: add, path: /spec/template/metadata/labels/example.com~1team, value: shop}
"""

RETURN = r"""
result:
  description: The object after the patch.
  returned: success
  type: dict
error:
  description: The HTTP status with which the server refused.
  returned: when the server refused
  type: int
duration:
  description: The seconds that the wait took.
  returned: for one object, with O(wait=true)
  type: int
candidates:
  description: Every resource that the kind matches, as in RV(kindred.cluster.k8s_kind_info#module:candidates).
  returned: when a kind cannot be resolved
  type: list
  elements: dict
unavailable:
  description: The group versions that could not be read and may serve the kind.
  returned: when a kind cannot be resolved
  type: list
  elements: str
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.k8s_json_patch import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
