#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_drain
short_description: Cordon, drain or uncordon a node
version_added: 0.1.0
description:
  - A drain cordons the node, evicts its Pods side by side and waits until they are gone. An eviction that a PodDisruptionBudget refuses
    is tried again until the timeout.
  - As in kubectl, mirror Pods stay, finished Pods go, and DaemonSet Pods, Pods without a controller and Pods with an C(emptyDir) stop
    the drain unless O(delete_options) allows for them. That is checked before anything changes.
  - After a later failure the node stays cordoned.
  - Pods that come to the node in spite of the cordon are evicted too. If they keep coming, the task fails.
  - Check mode lists the Pods that would go. It tries each eviction as a dry run, and names in a warning the budgets that refuse one now.
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.cluster
options:
  name:
    description: The name of the node.
    type: str
    required: true
  state:
    description: V(cordon) keeps new Pods off the node, V(drain) also removes those that it has, and V(uncordon) admits Pods again.
    type: str
    choices: [cordon, drain, uncordon]
    default: drain
  pod_selectors:
    description: Label selectors that all must match. A drain passes over other Pods.
    type: list
    elements: str
    aliases: [label_selectors]
  delete_options:
    description: How a drain removes Pods.
    type: dict
    default: {}
    suboptions:
      force:
        description: Also remove Pods that have no controller, or whose DaemonSet is gone. Nothing will start them again.
        type: bool
        default: false
      ignore_daemonsets:
        description: Leave the Pods of DaemonSets on the node, rather than fail.
        type: bool
        default: false
      delete_emptydir_data:
        description: Also remove Pods with an C(emptyDir) volume, whose data is then lost.
        type: bool
        default: false
      disable_eviction:
        description: Delete the Pods, which passes over their PodDisruptionBudgets.
        type: bool
        default: false
      terminate_grace_period:
        description: The seconds that each Pod gets to stop. Left out or negative, each gets its own. V(0) removes it at once.
        type: int
      wait_timeout:
        description: The seconds that the whole drain may take. V(0) sets no limit. Left out, it is 600 more than the longest grace period.
        type: int
      wait_sleep:
        description: The longest pause, in seconds, before a refused eviction is tried again, and between looks where the user may not watch.
        type: int
        default: 5
seealso:
  - module: kindred.cluster.k8s_node_claim
  - module: kindred.cluster.k8s_taint
"""

EXAMPLES = r"""
- name: See what a drain would remove
  kindred.cluster.k8s_drain:
    name: node-1
    delete_options: {ignore_daemonsets: true}
  check_mode: true
  register: preview

- name: Drain all but the storage driver, within five minutes
  kindred.cluster.k8s_drain:
    name: node-1
    pod_selectors: [app!=csi-attacher]
    delete_options:
      ignore_daemonsets: true
      delete_emptydir_data: true
      wait_timeout: 300

- name: Put the node back into service
  kindred.cluster.k8s_drain:
    name: node-1
    state: uncordon
"""

RETURN = r"""
result:
  description: The node's state and the number of Pods removed, in a sentence.
  returned: success
  type: str
  sample: node node-1 marked unschedulable. 3 Pod(s) deleted from node.
was_cordoned:
  description: Whether the node was cordoned before the task.
  returned: success
  type: bool
pods:
  description: The Pods that the task evicted or deleted, or in check mode would, as C(namespace/name).
  returned: with O(state=drain), once the node is cordoned
  type: list
  elements: str
held_pods:
  description: The Pods that a PodDisruptionBudget does not let go now, so that a drain would wait for them. They are not in RV(pods).
  returned: with O(state=drain), in check mode
  type: list
  elements: str
  version_added: 0.3.0
ignored_pods:
  description: The DaemonSet and mirror Pods that stay on the node.
  returned: with O(state=drain), once the node is cordoned
  type: list
  elements: str
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.k8s_drain import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
