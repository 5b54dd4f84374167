#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: kube_scheduler_cluster_info
short_description: A step of the kube_scheduler role, to check a config against a cluster
version_added: 0.2.0
author: kindred.cluster maintainers (!UNKNOWN)
description:
  - Warns of an C(addedAffinity) that matches no Node, and of a scored resource that no Node offers.
    This is skipped if the Nodes cannot be read.
  - Can also check that the cluster is ready for a rollout's canary, and for its change to kubeadm's settings.
  - Use M(kindred.cluster.kube_scheduler_config) first, which checks the config on its own.
extends_documentation_fragment:
  - kindred.cluster.cluster
attributes:
  check_mode:
    description: A missing namespace for the canary is only a warning, since an earlier task may create it.
    support: full
  diff_mode:
    description: It leaves nothing changed.
    support: N/A
    details: There is nothing to show.
options:
  config:
    description: The config as a mapping, such as RV(kindred.cluster.kube_scheduler_config#module:config).
    type: dict
    required: true
  kubernetes_version:
    description: The scheduler's version, in quotes.
    type: str
    default: "1.34"
  ignore:
    description: Rules whose findings are dropped. M(kindred.cluster.kube_scheduler_config) describes them.
    type: list
    elements: str
    choices: [absent-resource, default-profile, flag-conflict, ignored-args, inline-key, lease, missing-pre-step,
      negative-weight, newer-version, no-effect, no-matching-node, no-packing, retry-period, unknown-plugin, unknown-resource, unsafe-filter]
  canary:
    description: Fail unless a dry run of a canary Pod for each profile passes. V({}) gives the defaults.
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
  kubeadm:
    description: Fail unless the ConfigMap C(kube-system/kubeadm-config) holds a ClusterConfiguration.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Find out whether any Node has the resource that a profile packs by
  kindred.cluster.kube_scheduler_cluster_info:
    config:
      profiles:
        - pluginConfig:
            - name: NodeResourcesFit
              args:
                scoringStrategy:
                  type: MostAllocated
                  resources: [{name: nvidia.com/gpu, weight: 1}]
"""

RETURN = r"""
findings:
  description: What was found, in the form of RV(kindred.cluster.kube_scheduler_config#module:findings).
  returned: success
  type: list
  elements: dict
nodes_checked:
  description: False if the config depends on the Nodes, and there are none or they could not be read.
  returned: success
  type: bool
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.kube_scheduler_cluster_info import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
