#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: openshift_process
short_description: Process an OpenShift Template
version_added: 0.1.0
description:
  - Fills in a Template's parameters as C(oc process --local) does, and returns, writes or deletes its objects.
  - It needs no OpenShift. With O(state=rendered) and without O(name) it needs no cluster at all.
  - With O(state=present) a generated parameter keeps the value that it has in the live objects, so a second run changes no password.
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.cluster
  - kindred.cluster.cluster.definition
  - kindred.cluster.cluster.wait
  - kindred.cluster.wait_logs
options:
  name:
    description: The name of a Template in the cluster. Give this, O(resource_definition) or O(src).
    type: str
  namespace:
    description: The namespace of the Template that O(name) names. Left out, that of the kubeconfig's context is used.
    type: str
  namespace_target:
    description:
      - The namespace to write to or delete from. Left out, that of the kubeconfig's context is used.
      - An object's own namespace counts only if it refers to a parameter.
    type: str
  parameters:
    description: Values by name. They override O(parameter_file). A value that is not text is given as JSON, and a null is left out.
    type: dict
  parameter_file:
    description: The path of a file of C(NAME=value) lines. It is looked for as O(src) is, and on the controller may be vaulted.
    type: raw
  state:
    description: V(rendered) only returns the objects, and generates new values in each run. V(present) creates or patches them. V(absent) deletes them.
    type: str
    choices: [absent, present, rendered]
    default: rendered
"""

EXAMPLES = r"""
- name: Make a database's Secret, with a password that later runs keep
  kindred.cluster.openshift_process:
    state: present
    parameters: {NAME: orders}
    definition: &database
      apiVersion: template.openshift.io/v1
      kind: Template
      parameters:
        - {name: NAME, required: true}
        - {name: PASSWORD, generate: expression, from: "[a-zA-Z0-9]{24}"}
      objects:
        - apiVersion: v1
          kind: Secret
          metadata: {name: "${NAME}"}
          stringData: {password: "${PASSWORD}"}

- name: Only render it
  kindred.cluster.openshift_process:
    definition: *database
    parameters: {NAME: stock}
  register: rendered
"""

RETURN = r"""
resources:
  description: The Template's objects with the parameters filled in, passwords too.
  returned: success
  type: list
  elements: dict
message:
  description: The Template's message with the parameters filled in.
  returned: success
  type: str
result:
  description: What was written or deleted, as in RV(kindred.cluster.k8s#module:result).
  returned: unless O(state=rendered)
  type: raw
method:
  description: How the object was handled, as in RV(kindred.cluster.k8s#module:method).
  returned: for one object
  type: str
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
from ..module_utils._tasks.openshift_process import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
