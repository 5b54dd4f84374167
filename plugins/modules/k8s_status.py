#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_status
short_description: Set the status and conditions of an object, as its operator does
version_added: 0.3.0
description:
  - Writes to the status subresource of an object, which must exist. It takes the options of C(operator_sdk.util.k8s_status).
  - Fields that are not given keep their values, unless O(replace=true).
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.cluster
  - kindred.cluster.cluster.kind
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
  status:
    description: The fields to set. A null removes a field. Conditions may be given here or in O(conditions), but not in both.
    type: dict
  conditions:
    description:
      - Each has a C(type), and a C(status) of V(True), V(False) or V(Unknown). It may have a C(reason), a C(message),
        an C(observedGeneration), and a C(lastHeartbeatTime) and C(lastTransitionTime) as in RFC 3339.
      - Each takes the place of the object's condition of that type, and the other conditions stay.
      - A condition that already has every given value, apart from C(lastTransitionTime), is left as it is.
    type: list
    elements: dict
  replace:
    description: Replace the whole status, conditions included.
    type: bool
    default: false
    aliases: [force]
  replace_lists:
    description: Write a list whenever it differs. Otherwise a list that already has every given item is no reason to write.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Create a Service that asks for a load balancer
  kindred.cluster.k8s:
    kind: Service
    name: edge
    definition:
      spec: {type: LoadBalancer, ports: [{port: 443}]}

- name: Report its address, as the load balancer's operator would
  kindred.cluster.k8s_status:
    kind: Service
    name: edge
    status:
      loadBalancer:
        ingress: [{hostname: edge.example.com}]
    conditions:
      - {type: Provisioned, status: "True", reason: AddressAssigned}
"""

RETURN = r"""
result:
  description: The object with its new status.
  type: dict
  returned: success
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.k8s_status import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
