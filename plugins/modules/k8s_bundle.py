#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_bundle
short_description: Make a cluster match a set of manifests
version_added: 0.1.0
description:
  - Checks every manifest, applies them server-side in stages, waits until all are ready, and deletes the bundle's objects that the
    manifests no longer list. A field that is dropped from a manifest goes too.
  - Objects made by kubectl's client-side apply, by C(kubernetes.core) or by M(kindred.cluster.k8s) are adopted. An object of another
    bundle is refused.
  - The bundle's record is the ConfigMap C(kindred-bundle-NAME), in Kubernetes' ApplySet convention. Runs on one bundle take turns.
  - Check mode gives the full plan, on an empty cluster too. Diffs show the keys of a Secret and never its values.
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.cluster
  - kindred.cluster.cluster.definition
  - kindred.cluster.cluster.template
options:
  name:
    description: The bundle's name, of up to 53 lower-case letters, digits and hyphens. With O(namespace) it identifies the bundle.
    type: str
    required: true
  namespace:
    description:
      - Where the record lives, and the namespace of the objects that name none. It must exist or be in the bundle.
      - Left out, it is the namespace of the kubeconfig's context. Without that too, the task fails.
    type: str
  kustomize:
    description:
      - A kustomization, as a folder on the controller or a git URL. It is built there by C(kustomize) or C(kubectl), from the C(PATH).
      - A relative path is looked for in the role's C(files) and beside the playbook.
      - Give exactly one of O(resource_definition), O(src), O(template) and O(kustomize). Input that holds no object is an error.
    type: str
  state:
    description:
      - V(absent) deletes all that the bundle owns, in reverse order, and then the record. It reads no manifests.
      - That includes the bundle's Namespaces, CRDs and PersistentVolumeClaims with all that is in them, whatever O(allow_destroy) says.
    type: str
    choices: [absent, present]
    default: present
  prune:
    description:
      - Whether to delete the objects that the bundle owns and the manifests no longer list. Otherwise they stay the bundle's.
      - Nothing is pruned after a failed write or wait.
    type: bool
    default: true
  force_conflicts:
    description: Whether to take a field that another manager has set to another value. It never takes another bundle's object.
    type: bool
    default: false
  recreate:
    description: Whether to delete an object of the bundle and create it anew, where its manifest changes an immutable field.
    type: bool
    default: false
  allow_destroy:
    description: The kinds that may be pruned or recreated although that destroys what is inside them.
    type: list
    elements: str
    choices: [Namespace, CustomResourceDefinition, PersistentVolumeClaim]
    default: []
  wait:
    description:
      - Whether to wait until the objects are ready, and deleted ones are gone.
      - An object that can no longer get there, such as a failed Job, fails the task at once.
    type: bool
    default: true
  wait_timeout:
    description: The seconds to wait for all objects to be ready, and for each stage of deleted objects to be gone.
    type: int
    default: 120
  wait_sleep:
    description: The seconds between looks where the user may not watch. Otherwise a change is seen at once.
    type: int
    default: 5
  lock_timeout:
    description: The seconds to wait for another run on this bundle to end. A run that was killed is in the way for 15 seconds at most.
    type: int
    default: 300
"""

EXAMPLES = r"""
- name: Make the cluster match a folder of manifests
  kindred.cluster.k8s_bundle:
    name: shop
    namespace: shop
    src: manifests/

- name: Show what a kustomization would change
  kindred.cluster.k8s_bundle:
    name: shop
    namespace: shop
    kustomize: overlays/production
  check_mode: true
  diff: true
  register: plan

- name: Let immutable fields change, and dropped claims go
  kindred.cluster.k8s_bundle:
    name: shop
    namespace: shop
    template: shop.yml.j2
    recreate: true
    allow_destroy: [PersistentVolumeClaim]

- name: Remove all of it
  kindred.cluster.k8s_bundle:
    name: shop
    namespace: shop
    state: absent
"""

RETURN = r"""
objects:
  description: The objects of the manifests in their order, then the bundle's other objects. In check mode, the plan.
  returned: always
  type: list
  elements: dict
  contains:
    api_version:
      description: The object's group and version.
      type: str
    kind:
      description: Its Kind.
      type: str
    namespace:
      description: Its namespace. Null for a cluster-wide kind.
      type: str
    name:
      description: Its name.
      type: str
    action:
      description:
        - What became of it.
        - V(adopted) means that it existed and is now the bundle's.
        - V(kept) means that it is the bundle's and no longer wanted, but was not deleted.
        - V(failed) means that it was refused, and V(skipped) that the task failed before its turn. One that was written and did not
          become ready keeps the action of its write.
      type: str
      choices: [created, adopted, updated, recreated, unchanged, deleted, kept, failed, skipped]
    removed_fields:
      description: The fields that an adoption or an update took out of it.
      type: list
      elements: str
      sample: ["data.debug", "spec.template.spec.containers[name=sidecar]"]
unavailable_kinds:
  description: The kinds on the record whose objects could not be looked at, and so were not deleted.
  returned: always
  type: list
  elements: str
  sample: [Widget.example.com]
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.k8s_bundle import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
