#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: kube_scheduler_deployment
short_description: Run a second kube-scheduler in the cluster
version_added: 0.2.0
author: kindred.cluster maintainers (!UNKNOWN)
description:
  - Checks the config, and writes a ServiceAccount, its RBAC, a ConfigMap and a Deployment. It then waits until the Deployment
    is ready and one of its new Pods holds the Lease.
  - On failure it reports the Pod's exit code and log, and puts back what was there. The next run completes a killed one.
  - It refuses a profile that another of these schedulers serves.
  - It takes no lock. The role C(kindred.cluster.kube_scheduler) does.
extends_documentation_fragment:
  - kindred.cluster.cluster
  - kindred.cluster.kube_scheduler
attributes:
  check_mode:
    description: Runs the checks and predicts the changes.
    support: full
  diff_mode:
    description: Shows the changes to the objects.
    support: full
options:
  state:
    description: What to do. Only V(present) needs a config.
    type: str
    default: present
    choices:
      present: Roll the scheduler out.
      absent: Delete it with its configs, ServiceAccount, RBAC and Lease.
      rolled_back: Undo an unfinished rollout, if there is one.
  content:
    description: The text of a config file. O(src) replaces it.
    type: str
  name:
    description: The name of the Deployment, the ServiceAccount and the Lease. Pods ask for a profile's name, not for this.
    type: str
    default: second-scheduler
  namespace:
    description: Their namespace, which must exist.
    type: str
    default: kube-system
  image:
    description: The scheduler's image. By default Kubernetes' own, in a full O(kubernetes_version) or else in that of the API server.
    type: str
  replicas:
    description: The number of Pods.
    type: int
    default: 1
  resources:
    description: The C(resources) of the container.
    type: dict
    default: {requests: {cpu: 100m, memory: 128Mi}}
  extra_args:
    description: More flags for the scheduler, such as V(--v=3).
    type: list
    elements: str
    default: []
  volumes:
    description: More C(volumes) for the Pod. The names C(config) and C(kubeconfig) are the module's.
    type: list
    elements: dict
    default: []
  volume_mounts:
    description: More C(volumeMounts) for the container.
    type: list
    elements: dict
    default: []
  kubeconfig_secret:
    description: A Secret in O(namespace) whose key C(kubeconfig) the scheduler uses to reach this cluster, in place of its ServiceAccount.
    type: str
  pod_spec:
    description: Fields to merge into the Pod's C(spec), such as C(tolerations). Lists are appended.
    type: dict
    default: {}
  canary:
    description: Roll back unless each profile binds a Pod afterwards. V({}) gives the defaults.
    type: dict
    suboptions:
      namespace:
        description: The namespace of the canary Pods.
        type: str
        default: default
      image:
        description: Their image. A canary is deleted as soon as it is bound, so it need not start.
        type: str
        default: registry.k8s.io/pause:3.10
      pod_spec:
        description: Fields that replace those of their C(spec), such as C(tolerations).
        type: dict
        default: {}
      timeout:
        description: The seconds that they have to get bound.
        type: int
        default: 180
  timeout:
    description: The seconds for each wait. A rollback gets at least 120. A Pod that has crashed three times ends the wait.
    type: int
    default: 180
  finish:
    description: With V(false) the rollout stays unfinished, so that you can test it. Then run again with V(true), or with O(state=rolled_back).
    type: bool
    default: true
"""

EXAMPLES = r"""
- name: Remove a second scheduler
  kindred.cluster.kube_scheduler_deployment:
    name: old-scheduler
    state: absent

- name: Run a scheduler for Pods with the schedulerName packer
  kindred.cluster.kube_scheduler_deployment:
    profiles:
      - {name: packer, preset: binpack}
    extra_args: [--v=2]
    canary: {}
"""

RETURN = r"""
config:
  description: The config that the scheduler runs with.
  returned: success, with O(state=present)
  type: dict
image:
  description: The scheduler's image.
  returned: success, with O(state=present)
  type: str
unfinished:
  description: Whether O(finish=false) has left a rollout to finish or undo.
  returned: success
  type: bool
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.kube_scheduler_deployment import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
