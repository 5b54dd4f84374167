#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_node_claim
short_description: Claim nodes for maintenance within a budget that all runs share
version_added: 0.1.0
description:
  - Takes the node allocation lock, claims those of the wanted nodes that are free within O(max_unavailable), and lets go of that lock.
    A node counts as unavailable while it is claimed, cordoned or not ready.
  - It may get fewer nodes than it asked for, or none, without failing. Work only on RV(nodes), and retry on RV(status=none_free).
  - A claim is advisory and does not touch the Node. Nothing renews it between tasks; claiming again does.
  - Check mode takes nothing and does not wait.
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.cluster
options:
  holder:
    description: Who holds the claims, in up to 253 characters. Runs that give the same text are one holder and get the same nodes.
    type: str
    required: true
  namespace:
    description: The namespace of the Leases. All who maintain a cluster must use the same one.
    type: str
    default: kube-system
  state:
    description: V(released) gives up the claims on O(nodes), or without that option all the claims of O(holder).
    type: str
    choices: [claimed, released]
    default: claimed
  nodes:
    description:
      - The nodes to claim or release.
      - A node that is already cordoned or not ready may be claimed on a spent budget, while fewer nodes are claimed than the budget allows.
    type: list
    elements: str
    aliases: [name, names]
  count:
    description: How many nodes to hold, instead of O(nodes). The holder's own come first, then those in service, in name order.
    type: int
  label_selectors:
    description: Label selectors that all must match. They give the nodes to choose from and to count against the budget. None means all nodes.
    type: list
    elements: str
    default: []
  max_unavailable:
    description:
      - The most nodes that may be unavailable, as a number or a percentage such as V(25%).
      - A percentage is rounded down, but to no less than one node unless it is V(0%).
    type: raw
    default: 1
  per_zone:
    description: Whether O(max_unavailable) holds for each zone by itself. The nodes without O(zone_label) form one zone.
    type: bool
    default: false
  zone_label:
    description: The label that gives a node's zone.
    type: str
    default: topology.kubernetes.io/zone
  ttl:
    description: The seconds from now after which the claims expire.
    type: int
    default: 3600
  wait_timeout:
    description: The seconds to go on trying while no node is free. V(0) tries once.
    type: int
    default: 0
  lock_timeout:
    description: The seconds that each try waits for the allocation lock. After them the try has found none free.
    type: int
    default: 60
  lock_ttl:
    description: The seconds for which the allocation lock is taken, and so the longest that a task which is killed can block others.
    type: int
    default: 30
  force:
    description: With O(state=released), end the claims on O(nodes) whoever holds them.
    type: bool
    default: false
seealso:
  - module: kindred.cluster.k8s_lock
  - module: kindred.cluster.k8s_drain
"""

EXAMPLES = r"""
- name: Name this run
  ansible.builtin.set_fact:
    run_id: "patch-{{ 999999999 | random }}"

- name: Claim up to two Linux nodes, with at most a quarter of each zone out
  kindred.cluster.k8s_node_claim:
    holder: "{{ run_id }}"
    count: 2
    label_selectors: [kubernetes.io/os=linux]
    max_unavailable: 25%
    per_zone: true
  register: claim
  until: claim is failed or claim.status != 'none_free'
  retries: 60
  delay: 10

- name: Release all the claims of this run
  kindred.cluster.k8s_node_claim:
    holder: "{{ run_id }}"
    state: released

- name: Wait up to ten minutes for one named node
  kindred.cluster.k8s_node_claim:
    holder: "{{ run_id }}"
    nodes: [node-1]
    wait_timeout: 600
  register: claim
  failed_when: claim is failed or claim.status != 'claimed'

- name: Release that node, whoever holds it
  kindred.cluster.k8s_node_claim:
    holder: "{{ run_id }}"
    nodes: [node-1]
    state: released
    force: true
"""

RETURN = r"""
nodes:
  description: The wanted nodes that O(holder) now has, in name order. With O(state=released), those that the task released.
  returned: success
  type: list
  elements: str
status:
  description: Whether the holder has all that it asked for, some, or none. V(none_free) is the result to retry on.
  returned: on success with O(state=claimed)
  type: str
  choices: [claimed, partial, none_free]
msg:
  description: What was claimed, and what stood in the way of the rest.
  returned: with O(state=claimed)
  type: str
unavailable:
  description: Each node that counted against the budget before the new claims, with the reason.
  returned: on success with O(state=claimed)
  type: dict
  sample: {node-2: "cordoned, not ready"}
expires:
  description: When the first of the claims on RV(nodes) expires, by the server's clock. Null if there are none.
  returned: on success with O(state=claimed)
  type: str
holders:
  description: Who holds the node, as in RV(kindred.cluster.k8s_lock#module:holders).
  returned: when the release of another's claim is refused
  type: list
  elements: dict
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.k8s_node_claim import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
