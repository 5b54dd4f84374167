#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s
short_description: Create, change and delete Kubernetes objects
version_added: 0.1.0
description:
  - Brings objects to what their manifests say. Each kind is resolved against the cluster's API discovery; where several resources
    could be meant, the task fails and lists them.
  - Namespaces and CRDs are written first, and deleted last. The rest follow in input order, and results come in input order.
  - Check mode asks the server for a dry run. A diff never shows the values of a Secret.
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.cluster
  - kindred.cluster.cluster.kind
  - kindred.cluster.cluster.name
  - kindred.cluster.cluster.definition
  - kindred.cluster.cluster.template
  - kindred.cluster.cluster.wait
  - kindred.cluster.wait_logs
  - kindred.cluster.wait_fields
  - kindred.cluster.cluster.delete_options
  - kindred.cluster.cluster.hidden_fields
options:
  state:
    description:
      - V(present) creates an object or patches it. V(patched) only patches, and warns if there is no object. V(absent) deletes.
      - V(created) creates an object that is missing and never changes one that exists, as a generated password needs. It is new in 0.2.0.
    type: str
    choices: [absent, created, present, patched]
    default: present
  subresource:
    description:
      - Writes this part of an existing object instead of the object itself.
      - V(status) writes the definition's C(status), by a patch, by O(force) or by O(server_side_apply).
      - V(approval) adds the definition's C(status.conditions), such as C(Approved), to a CertificateSigningRequest.
      - V(token) requests a token for a ServiceAccount, with the definition's C(spec) if there is one, and returns it in C(result.status.token).
        Every run gets a new token and reports a change, and check mode gets none. Use C(no_log) on the task.
    type: str
    choices: [approval, status, token]
    version_added: 0.2.0
  force:
    description: Whether to replace an existing object whole instead of patching it. O(apply) overrides it.
    type: bool
    default: false
  apply:
    description:
      - Whether to apply, so that a field which an earlier apply set and the manifest no longer has is removed.
      - The merge is made here, from kubectl's last-applied annotation, unless O(server_side_apply) is set.
    type: bool
    default: false
  server_side_apply:
    description: Lets the server make the merge. It needs O(apply=true).
    type: dict
    suboptions:
      field_manager:
        description: The name under which the server records the fields that the manifest sets.
        type: str
        required: true
      force_conflicts:
        description: Whether to take over fields that another manager has set to another value.
        type: bool
        default: false
  merge_type:
    description:
      - The patch types to use. The next is tried only where the resource does not support the one before.
      - Left out, it is V(strategic-merge), then V(merge). It cannot be given with O(apply).
    type: list
    elements: str
    choices: [merge, strategic-merge]
  append_hash:
    description: Whether to end the name of a ConfigMap or Secret with a hash of its content, as P(kindred.cluster.k8s_config_resource_name#filter) does.
    type: bool
    default: false
  hash_content:
    description:
      - What O(append_hash) hashes. V(data) leaves out C(stringData) and C(binaryData), as kubernetes.core does, so an edit there reaches no Pod.
      - An object that has only C(data) gets the same name either way.
    type: str
    default: all
    choices: [data, all]
    version_added: 0.2.0
  generate_name:
    description: The start of a name that is completed at random. Every run creates a new object. It cannot be given with O(name) or O(apply).
    type: str
  label_selectors:
    description:
      - When writing, only the documents whose own labels match all of these are used.
      - With O(state=absent), only the objects that match all of these are deleted. They are the named ones, or else all in the namespace.
    type: list
    elements: str
  delete_all:
    description:
      - With O(state=absent) and O(kind), deletes every object of that kind in the namespace, or those that match O(label_selectors).
      - It is ignored with O(name), O(resource_definition), O(src) or O(template).
    type: bool
    default: false
    aliases: [all]
  continue_on_error:
    description:
      - Whether to go on after an object fails. The task then does not fail; the object's result has RV(error), and a warning is given.
      - A server that cannot be reached, and O(validate.fail_on_error), still fail the task.
    type: bool
    default: false
  write_concurrency:
    description: The most writes that are under way at once, up to 1000. Above V(1) they no longer keep the input's order.
    type: int
    default: 1
  validate:
    description: Checks every document before the first write, against the schemas that the cluster publishes and those of CRDs in the input.
    type: dict
    suboptions:
      fail_on_error:
        description: Whether a problem fails the task. Otherwise it is a warning.
        type: bool
      strict:
        description: Whether an unknown field is a problem.
        type: bool
        default: true
      version:
        description: Accepted for playbooks written for kubernetes.core. A version other than the cluster's gives a warning.
        type: str
requirements:
  - jsonschema >= 4.18, for O(validate)
seealso:
  - module: kindred.cluster.k8s_info
  - module: kindred.cluster.k8s_kind_info
"""

EXAMPLES = r"""
- name: Create a namespace
  kindred.cluster.k8s:
    kind: Namespace
    name: shop

- name: Apply a Deployment and wait for its Pods
  kindred.cluster.k8s:
    namespace: shop
    apply: true
    wait: true
    validate:
      fail_on_error: true
    definition:
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: web
      spec:
        selector:
          matchLabels: {app: web}
        template:
          metadata:
            labels: {app: web}
          spec:
            containers:
              - name: web
                image: nginx:1.29

- name: Label it, if it is there
  kindred.cluster.k8s:
    state: patched
    kind: deploy
    namespace: shop
    name: web
    definition:
      metadata:
        labels: {tier: front}

- name: Generate a password once
  kindred.cluster.k8s:
    state: created
    namespace: shop
    definition:
      apiVersion: v1
      kind: Secret
      metadata: {name: database}
      stringData:
        password: "{{ lookup('ansible.builtin.password', '/dev/null') }}"

- name: Delete the Deployments with that label
  kindred.cluster.k8s:
    state: absent
    kind: deployments.apps
    namespace: shop
    label_selectors: [tier=front]
"""

RETURN = r"""
result:
  description:
    - For one object, the object as the server has it; after a delete, the server's answer. Empty where there is no object.
    - For none or several, a mapping with RV(result.results). For a delete by O(label_selectors) alone, a list of the server's answers.
    - When the task fails, the values of Secrets in it are hidden.
  returned: unless the task fails before it gets to an object
  type: raw
  contains:
    results:
      description:
        - One entry for each object, in input order, with C(changed) and C(result), and C(method), C(duration), C(error), C(msg), C(warnings)
          and C(diff) where they apply. C(skipped) marks an object that a failure kept the task from.
      returned: unless there is exactly one object
      type: list
      elements: dict
method:
  description: How the object was handled, whether or not that changed it. One of V(create), V(update), V(replace), V(apply) and V(delete).
  returned: for one object
  type: str
duration:
  description: The seconds that the wait took.
  returned: for one object, with O(wait=true)
  type: int
predicted:
  description: True when check mode could not ask the server for a dry run, as for a user who may only read.
  returned: when the result is a prediction
  type: bool
  version_added: 0.3.0
error:
  description: The failure, with C(msg) and what else a failed task would return.
  returned: for one object that failed, with O(continue_on_error=true)
  type: dict
status:
  description: The HTTP status with which the server refused.
  returned: when the server refused
  type: int
reason:
  description: The name of that status.
  returned: when the server refused
  type: str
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
from ..module_utils._tasks.k8s import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
