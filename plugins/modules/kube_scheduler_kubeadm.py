#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: kube_scheduler_kubeadm
short_description: A step of the kube_scheduler role, to keep the config file through kubeadm upgrade
version_added: 0.2.0
author: kindred.cluster maintainers (!UNKNOWN)
description:
  - Adds C(--config) and the file's mount to the ClusterConfiguration in the ConfigMap C(kube-system/kubeadm-config), from which
    C(kubeadm upgrade) writes the scheduler's manifest.
  - If the scheduler of some control-plane node does not mount the file, it warns and changes nothing, since that
    scheduler would not start after an upgrade.
  - A control-plane node whose scheduler has no mirror Pod counts as lacking the file. Finding such a node needs the right to
    list Nodes.
extends_documentation_fragment:
  - kindred.cluster.cluster
attributes:
  check_mode:
    description: Predicts the change.
    support: full
  diff_mode:
    description: Shows the change to the ConfigMap.
    support: full
options:
  config_path:
    description: The config file, which has the same path on every control-plane node.
    type: str
    required: true
  updated_hosts:
    description:
      - How many control-plane nodes are known to have the file.
      - If that is all of them, their mirror Pods are not consulted, since those can lag behind.
    type: int
    default: 0
"""

EXAMPLES = r"""
- name: Tell kubeadm of the scheduler's config
  kindred.cluster.kube_scheduler_kubeadm:
    config_path: /etc/kubernetes/kube-scheduler-config.yaml
"""

RETURN = r"""
nodes_without_config:
  description: The nodes that kept the ConfigMap from being changed.
  returned: success
  type: list
  elements: str
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.kube_scheduler_kubeadm import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
