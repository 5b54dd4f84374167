# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: kube_scheduler_rollout
short_description: A step of the kube_scheduler role, to sum up the state of all hosts
version_added: 0.2.0
author: kindred.cluster maintainers (!UNKNOWN)
description:
  - Sums up what the steps of M(kindred.cluster.kube_scheduler_host) have returned on each host.
    The role C(kindred.cluster.kube_scheduler) steers by it.
options:
  _input:
    description:
      - A mapping for each host, in the rollout's order, with its C(name) and what is known of it so far.
      - C(plan) is the result of the step C(check). C(passed) and C(proven) say that the host has had its turn, and that it bound a canary.
      - C(failure) and C(rollback_failure) each have the name of a C(task) and its C(result). C(log) and C(rollback) are text for the report.
    type: list
    elements: dict
    required: true
"""

EXAMPLES = r"""
- name: Show whose turn it is
  ansible.builtin.debug:
    msg: "{{ ([{'name': 'control-1', 'passed': true}, {'name': 'control-2'}] | kindred.cluster.kube_scheduler_rollout).turn }}"
"""

RETURN = r"""
_value:
  description: The summary.
  type: dict
  contains:
    checked:
      description: Whether every host has a plan.
      type: bool
    due:
      description: The hosts that have something to change.
      type: list
    config_paths:
      description: The distinct paths of the hosts' config files.
      type: list
    common_profiles:
      description: The profiles that every host serves both before and after the rollout.
      type: list
    turn:
      description: The first host that has failed or has not passed yet. Empty when all have passed.
      type: str
    proven:
      description: The hosts among those due that bound a canary.
      type: list
    unproven:
      description: The others that are due.
      type: list
    report:
      description: The message for a rollout that ends in this state. Empty when all have passed.
      type: str
"""

from typing import Any, Callable

from ..module_utils._base.errors import Failure
from ..module_utils._kube_scheduler.rollout.summary import summary
from ..plugin_utils.templating import for_templates


def kube_scheduler_rollout(hosts: Any) -> object:
    try:
        return summary(list(hosts))
    except (TypeError, KeyError, AttributeError):
        raise Failure("kube_scheduler_rollout takes a list of hosts' states, each a mapping with a name.") from None


class FilterModule:
    def filters(self) -> dict[str, Callable[..., object]]:
        return {"kube_scheduler_rollout": for_templates(kube_scheduler_rollout)}
