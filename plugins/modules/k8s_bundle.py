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
    bundle is refused. For other installers, see O(adopt_from).
  - "An object is never pruned, recreated or removed if it has the annotation or label C(kindred.cluster/keep: \"true\"), Helm's
    C(helm.sh/resource-policy: keep) or Flux's C(kustomize.toolkit.fluxcd.io/prune: disabled). Argo CD's sync option C(Prune=false) stops
    a prune, C(Delete=false) stops O(state=absent), and either stops a recreate."
  - The C(replicas) of a workload that an autoscaler targets are set at creation and then left alone, unless they are 0.
  - The annotation C(kindred.cluster/wave) takes an integer, 0 by default. A wave is ready before the next is written, whatever O(wait) says.
    Argo CD's sync waves and hooks, and Helm's hooks with their weights, order in the same way. Test, delete and rollback hooks are not created.
  - A Job runs until it has succeeded once for each version of its spec. One that is only a Helm install hook runs once in all, and on an
    install Helm's upgrade hooks come last.
  - The bundle's record is the ConfigMap C(kindred-bundle-NAME), in Kubernetes' ApplySet convention. Runs on one bundle take turns.
  - Check mode gives the full plan, on an empty cluster too, and for a user who may only read. Diffs show the keys of a Secret and never its values.
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.cluster
  - kindred.cluster.cluster.definition
  - kindred.cluster.wait_logs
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
  src:
    description:
      - A YAML or JSON file, a URL of one, or a folder whose C(.yaml), C(.yml) and C(.json) files are read in name order. Since 0.2.0,
        also a list of those.
      - It is read on the host that the task runs on, and never evaluated as a template.
      - On the controller a relative path is looked for in the role's C(files) and beside the playbook, and a file may be vaulted.
      - If one of several files is blank, as after a failed download, the task applies the rest, warns, and prunes nothing.
    type: raw
  kustomize:
    description:
      - A kustomization, as a folder on the controller or a git URL. It is built there by C(kustomize) or C(kubectl), from the C(PATH).
      - A relative path is looked for in the role's C(files) and beside the playbook.
      - Give O(src), or one of O(resource_definition), O(template) and O(kustomize), or both. Input that holds no object is an error.
    type: str
  state:
    description:
      - V(absent) deletes all that the bundle owns, in reverse order, and then the record. It reads no manifests.
      - That includes its PersistentVolumeClaims. A Namespace or CRD stays if it holds objects that neither the bundle nor a controller
        made, unless O(allow_destroy) lists its kind. See also O(keep_kinds).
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
    description:
      - Whether to take a field that another manager has set to another value. That includes an autoscaled workload's C(replicas).
      - It never takes another bundle's object, or a field in O(ignore_fields).
    type: bool
    default: false
  ignore_fields:
    description: Fields that are set when their object is created, and afterwards keep whatever value they have in the cluster.
    type: list
    elements: dict
    default: []
    version_added: 0.2.0
    suboptions:
      kind:
        description: The objects' Kind, plural or short name. Add the group to tell two kinds apart, as in V(Service.serving.knative.dev).
        type: str
        required: true
      name:
        description: The object's name. Left out, all objects of the kind are meant.
        type: str
      namespace:
        description: The object's namespace. Left out, any.
        type: str
      paths:
        description: The fields, such as V(spec.replicas), V(webhooks[*].failurePolicy) or V(metadata.annotations[example.com/key]).
        type: list
        elements: str
        required: true
  adopt_from:
    description:
      - Field managers whose fields the bundle takes over, so that those that the manifest lacks are removed.
      - V(kubectl) is C(kubectl apply --server-side), V(kubectl-create) is C(kubectl create), and V(helm) is Helm. Any other manager's
        name works too.
      - Without it, the task warns when one of these three keeps a field that the manifest does not have.
    type: list
    elements: str
    default: []
    version_added: 0.2.0
  recreate:
    description:
      - Whether to delete an object of the bundle and create it again, where its manifest changes an immutable field.
      - The new object must pass a dry run first. If its creation still fails, the old one is put back where that is possible.
    type: bool
    default: false
  allow_destroy:
    description:
      - The kinds that may be pruned or recreated although that destroys what is inside them.
      - With O(state=absent), it lets a Namespace or CRD go with other people's objects in it.
      - V(PersistentVolumeClaim) also lets claims be deleted through their owner, such as a StatefulSet. Otherwise they are orphaned.
      - V(Namespace) and V(Project) mean the same.
    type: list
    elements: str
    choices: [Namespace, CustomResourceDefinition, PersistentVolumeClaim, Project]
    default: []
  keep_kinds:
    description:
      - Kinds that are never pruned, recreated or removed, such as V(CustomResourceDefinition) and V(PersistentVolumeClaim). The Namespaces
        and CRDs that hold such objects stay too.
      - Give a Kind, plural or short name, with or without C(.GROUP). A kind that the cluster does not have is an error.
    type: list
    elements: str
    default: []
    version_added: 0.2.0
  wait:
    description:
      - Whether to wait until the objects are ready, and deleted ones are gone.
      - An object that can no longer get there, such as a failed Job, fails the task at once.
      - With it, an object that one of the bundle's own webhooks or APIServices must handle is written once that one is up.
    type: bool
    default: true
  wait_timeout:
    description: The seconds to wait for all objects to be ready, for a webhook to be up, and for each stage of deleted objects to be gone.
    type: int
    default: 120
  wait_sleep:
    description: The seconds between looks where the user may not watch. Otherwise a change is seen at once.
    type: int
    default: 5
  wait_for:
    description: What to wait for on some objects, in place of their readiness. The first item that names an object counts.
    type: list
    elements: dict
    default: []
    version_added: 0.3.0
    suboptions:
      kind:
        description: The objects' kind, as in O(ignore_fields[].kind).
        type: str
        required: true
      name:
        description: The object's name. Left out, all objects of the kind are meant.
        type: str
      namespace:
        description: The object's namespace. Left out, any.
        type: str
      wait_condition:
        description: A condition that the object must have.
        type: dict
        suboptions:
          type:
            description: Its type, in any letter case.
            type: str
          status:
            description: Its status.
            type: str
            choices: ["True", "False", Unknown]
            default: "True"
          reason:
            description: Its reason. Left out, any.
            type: str
      wait_fields:
        description: Fields that the object must have.
        type: list
        elements: dict
        suboptions:
          path:
            description: The field, such as V(status.phase).
            type: str
            required: true
          value:
            description: Its value. Left out, any.
            type: raw
  atomic:
    description:
      - Whether a failed write or wait puts back what this run changed, removes what it created, and waits for that. The task still fails.
      - Claims, volumes, CRDs and new Namespaces stay, and so does a Job that would otherwise run a second time.
    type: bool
    default: false
    version_added: 0.3.0
  restart_on_change:
    description:
      - Whether a workload replaces its Pods when a ConfigMap or Secret of the bundle that they use changes.
      - It works through the annotation C(kindred.cluster/config-revision), whose value is random and says nothing of the content.
    type: bool
    default: false
    version_added: 0.3.0
  diff_created:
    description: Whether the diff shows a created object in full, and not as one line.
    type: bool
    default: false
    version_added: 0.3.0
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

- name: Take over from Helm, and leave a field to whoever tunes it
  kindred.cluster.k8s_bundle:
    name: shop
    namespace: shop
    src: [manifests/, monitoring.yml]
    adopt_from: [helm]
    ignore_fields:
      - kind: ConfigMap
        name: settings
        paths: [data.log_level]

- name: Remove all of it but its CRDs and claims
  kindred.cluster.k8s_bundle:
    name: shop
    namespace: shop
    state: absent
    keep_kinds: [CustomResourceDefinition, PersistentVolumeClaim]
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
        - V(kept) means that it has the bundle's label and is no longer wanted, but was not deleted.
        - V(ignored) means that it is a hook that an install does not create, such as a test.
        - V(reverted) means that O(atomic) took its change back.
        - V(failed) means that it was refused, and V(skipped) that the task failed before its turn. One that was written and did not
          become ready keeps the action of its write.
      type: str
      choices: [created, adopted, updated, recreated, reverted, unchanged, deleted, kept, ignored, failed, skipped]
    removed_fields:
      description: The fields that an adoption or an update took out of it.
      type: list
      elements: str
      sample: ["data.debug", "spec.template.spec.containers[name=sidecar]"]
    reason:
      description: Why it was kept or ignored, or why a Job runs again or does not.
      returned: where there is one
      type: str
      version_added: 0.2.0
    strangers:
      description: The objects in a Namespace or of a CRD that neither the bundle nor a controller made. They go with it unless it is kept.
      returned: where a Namespace or CRD that was to be deleted has any
      type: list
      elements: str
      sample: [Secret shared/other-teams-login]
      version_added: 0.2.0
summary:
  description: The plan or the outcome in short, for a person to review.
  returned: always
  type: dict
  version_added: 0.2.0
  contains:
    counts:
      description: The number of objects for each action that occurs.
      type: dict
      sample: {deleted: 1, updated: 2, unchanged: 40}
    changes:
      description:
        - The objects that change or fail, with the deleted and the recreated ones first.
        - Each has C(action), C(kind), C(namespace), C(name), the C(paths) of the fields that change, and any C(strangers).
      type: list
      elements: dict
      sample: [{action: updated, kind: Deployment, namespace: shop, name: web, paths: [spec.replicas]}]
drift:
  description:
    - The fields that someone added with kubectl, oc or a console, that no manifest has, and that the bundle leaves in place.
    - Each has the object's C(kind), C(namespace) and C(name), the field's C(path), and the C(manager) and C(time) of that write.
  returned: always
  type: list
  elements: dict
  sample: [{kind: Service, namespace: shop, name: web, path: spec.externalIPs, manager: kubectl-edit, time: "2026-01-02T03:04:05Z"}]
  version_added: 0.3.0
predicted:
  description: True when check mode could not ask the server for a dry run, as for a user who may only read.
  returned: when the plan is a prediction
  type: bool
  version_added: 0.3.0
problems:
  description: Every problem in full. The message gives each cause only once.
  returned: when the plan is refused
  type: list
  elements: str
  version_added: 0.2.0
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
