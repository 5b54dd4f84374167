#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_info
short_description: Read Kubernetes objects
version_added: 0.1.0
description:
  - Returns one object or a selection, reading a large list page by page.
  - A kind that the cluster does not serve gives RV(api_found=false) and a warning. A kind that is ambiguous, or whose API is
    unavailable, fails the task.
  - With O(wait), it waits until at least one object matches and all that match are ready. It also waits for a kind whose CRD is still
    to come, and fails if nothing appears in time. Check mode assumes that an earlier task creates what is missing.
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.cluster
  - kindred.cluster.cluster.kind
  - kindred.cluster.cluster.wait
  - kindred.cluster.wait_logs
  - kindred.cluster.wait_fields
  - kindred.cluster.cluster.hidden_fields
options:
  kind:
    description: A Kind, plural, singular or short name in any letter case, or kubectl's C(name.group) or C(name.version.group).
    type: str
    required: true
  name:
    description: The name of the object to read.
    type: str
  namespace:
    description: The namespace to read. Left out, all namespaces are read.
    type: str
  metadata_only:
    description: Whether to return only each object's C(metadata), under the kind C(PartialObjectMetadata). Unless the task waits, the server sends only that.
    type: bool
    default: false
    version_added: 0.2.0
  label_selectors:
    description: Label selectors that all must match, such as V(app=web).
    type: list
    elements: str
    default: []
  field_selectors:
    description: Field selectors that all must match, such as V(status.phase=Running).
    type: list
    elements: str
    default: []
"""

EXAMPLES = r"""
- name: Read one Service
  kindred.cluster.k8s_info:
    kind: Service
    namespace: default
    name: kubernetes
  register: service

- name: Read the running web Pods of all namespaces
  kindred.cluster.k8s_info:
    kind: pods
    label_selectors: [app=web]
    field_selectors: [status.phase=Running]
    hidden_fields: [metadata.managedFields]

- name: Wait until the nodes are ready
  kindred.cluster.k8s_info:
    kind: Node
    wait: true
"""

RETURN = r"""
api_found:
  description: Whether the cluster serves the kind.
  returned: success
  type: bool
resources:
  description: The objects.
  returned: success
  type: list
  elements: dict
candidates:
  description: Every resource that the kind matches, as in RV(kindred.cluster.k8s_kind_info#module:candidates).
  returned: when the kind is ambiguous or its API is unavailable
  type: list
  elements: dict
unavailable:
  description: The group versions that could not be read and may serve the kind.
  returned: when the kind is ambiguous or its API is unavailable
  type: list
  elements: str
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.k8s_info import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
