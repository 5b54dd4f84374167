#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_service
short_description: Manage a Kubernetes Service
version_added: 0.1.0
description:
  - Creates, updates or deletes one Service, from options, from a definition, or from both. The options override the definition.
  - A patch adds ports and selector keys to those that the Service has. To drop those that the task no longer gives, use O(apply).
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.cluster
  - kindred.cluster.cluster.definition
  - kindred.cluster.cluster.wait
  - kindred.cluster.wait_logs
options:
  name:
    description: The Service's name.
    type: str
    required: true
  namespace:
    description: The Service's namespace. Left out, the definition's is used, else that of the kubeconfig's context.
    type: str
  state:
    description: Whether the Service is to exist.
    type: str
    choices: [absent, present]
    default: present
  force:
    description: Whether to replace an existing Service instead of patching it.
    type: bool
    default: false
  type:
    description: The Service's type.
    type: str
    choices: [NodePort, ClusterIP, LoadBalancer, ExternalName]
  ports:
    description: The items of C(spec.ports).
    type: list
    elements: dict
  selector:
    description: The labels of the Pods to send traffic to.
    type: dict
  apply:
    description: Whether to work as C(kubectl apply), which also removes what the last apply gave and this one does not.
    type: bool
    default: false
  merge_type:
    description:
      - The patch types to try, in order. Left out, they are V(strategic-merge) and V(merge). It cannot go with O(apply).
      - V(json) is passed over, and fails alone. Use M(kindred.cluster.k8s_json_patch) for that.
    type: list
    elements: str
    choices: [json, merge, strategic-merge]
"""

EXAMPLES = r"""
- name: Give the web Pods one address
  kindred.cluster.k8s_service:
    name: web
    selector: {app: web}
    ports:
      - {name: http, port: 80, targetPort: 8080}
    apply: true

- name: Make a headless Service
  kindred.cluster.k8s_service:
    name: web-peers
    selector: {app: web}
    definition:
      spec: {clusterIP: None}
"""

RETURN = r"""
result:
  description: The Service as the server has it; after a delete, the server's answer.
  returned: success
  type: dict
method:
  description: How the object was handled, as in RV(kindred.cluster.k8s#module:method).
  returned: for one object
  type: str
duration:
  description: The seconds that the wait took.
  returned: for one object, with O(wait=true)
  type: int
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.k8s_service import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
