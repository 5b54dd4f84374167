#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_lock
short_description: Hold an exclusive or shared lock across playbook runs
version_added: 0.1.0
description:
  - Acquires, renews or releases a lock that is stored in a Lease. Waiters are served in the order in which they came.
  - The lock is advisory, so it holds back only those who ask for it. Nothing renews it between tasks. It ends after O(ttl), by the
    API server's clock, unless the holder acquires it again.
  - Check mode takes nothing and does not wait. It fails if the lock could not be had at once.
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.cluster
options:
  name:
    description: The name of the lock and of its Lease. A Lease that another program holds is refused.
    type: str
    required: true
  namespace:
    description: The namespace of the Lease. The kubeconfig's context has no say, so that all runs mean the same lock.
    type: str
    default: kube-system
  holder:
    description: Who holds the lock, in up to 253 characters. Runs that give the same text are one holder and do not exclude each other.
    type: str
    required: true
  mode:
    description:
      - V(exclusive) admits no other holder. V(shared) admits other shared holders.
      - A holder may change its mode. The change to V(exclusive) fails at once while others share the lock, because two that waited would deadlock.
    type: str
    choices: [exclusive, shared]
    default: exclusive
  state:
    description:
      - V(acquired) takes the lock, or renews it if O(holder) has it. A renewal is not reported as a change.
      - V(released) gives up the hold of O(holder). Without such a hold it changes nothing, and fails if another has the lock exclusively.
    type: str
    choices: [acquired, released]
    default: acquired
  ttl:
    description: The seconds from now after which the hold expires.
    type: int
    default: 600
  wait_timeout:
    description: The seconds to wait for the lock. V(0) tries once.
    type: int
    default: 120
  force:
    description: With O(state=released), end the hold of every holder.
    type: bool
    default: false
seealso:
  - module: kindred.cluster.k8s_node_claim
"""

EXAMPLES = r"""
- name: Name this run
  ansible.builtin.set_fact:
    run_id: "upgrade-{{ 999999999 | random }}"

- name: Keep other runs away from the ingress
  kindred.cluster.k8s_lock:
    name: ingress
    holder: "{{ run_id }}"
    ttl: 900

- name: Renew the lock, and stop if it had expired
  kindred.cluster.k8s_lock:
    name: ingress
    holder: "{{ run_id }}"
    ttl: 900
    wait_timeout: 0
  register: lock
  failed_when: lock is failed or not (lock.renewed or ansible_check_mode)

- name: Release it
  kindred.cluster.k8s_lock:
    name: ingress
    holder: "{{ run_id }}"
    state: released

- name: Break the lock of a run that is gone for good
  kindred.cluster.k8s_lock:
    name: ingress
    holder: "{{ run_id }}"
    state: released
    force: true
"""

RETURN = r"""
holders:
  description: Who holds the lock after the task.
  returned: on success, and when the task fails because others have the lock
  type: list
  elements: dict
  contains:
    holder:
      description: The holder's name.
      type: str
    mode:
      description: V(exclusive) or V(shared).
      type: str
    expires:
      description: When the hold expires, by the server's clock.
      type: str
expires:
  description: When the hold of O(holder) expires, by the server's clock.
  returned: when the lock was acquired
  type: str
  sample: "2030-01-02T03:04:05Z"
renewed:
  description: Whether O(holder) still had the lock. If it is false after an earlier acquire, others may have held the lock between.
  returned: when the lock was acquired
  type: bool
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.k8s_lock import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
