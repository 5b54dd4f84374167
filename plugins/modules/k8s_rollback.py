#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_rollback
short_description: Roll a Deployment, DaemonSet, StatefulSet or DeploymentConfig back
version_added: 0.1.0
description:
  - Gives a workload the Pod template of an earlier revision, as C(kubectl rollout undo) does.
  - Without O(to_revision) each run goes back to the revision before the present one, so a second run undoes the first.
  - The task fails if the workload is missing or paused, or has no earlier revision. Among several, one with no earlier revision is left alone.
  - A DeploymentConfig skips revisions whose rollout failed, and its image triggers become manual, as with C(oc rollback).
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.cluster
  - kindred.cluster.cluster.kind
  - kindred.cluster.cluster.wait
  - kindred.cluster.wait_logs
options:
  kind:
    description: A Kind, plural, singular or short name in any letter case, or kubectl's C(name.group) or C(name.version.group).
    type: str
    required: true
  name:
    description: The workload's name. Left out, every workload of the kind in the namespace that the selectors match is rolled back.
    type: str
  namespace:
    description: The namespace. Left out, that of the kubeconfig's context is used.
    type: str
  label_selectors:
    description: Label selectors that all must match. They cannot go with O(name).
    type: list
    elements: str
    default: []
  field_selectors:
    description: Field selectors that all must match. They cannot go with O(name).
    type: list
    elements: str
    default: []
  to_revision:
    description:
      - The revision to go to, as C(kubectl rollout history) numbers it. The task is unchanged if its template is in use.
      - Kubernetes renumbers the revision that it goes back to. A Deployment remembers the old number, so the task can be run again.
        A DaemonSet or StatefulSet does not, and a second run fails with the numbers that it has.
    type: int
"""

EXAMPLES = r"""
- name: Undo the last rollout, and wait until the old Pods are back
  kindred.cluster.k8s_rollback:
    kind: Deployment
    name: web
    wait: true

- name: Go back to the first revision
  kindred.cluster.k8s_rollback:
    kind: Deployment
    name: web
    to_revision: 1
"""

RETURN = r"""
rollback_info:
  description: One entry for each workload.
  returned: unless the task fails before it gets to a workload
  type: list
  elements: dict
  contains:
    changed:
      description: Whether the workload was rolled back.
      type: bool
    resources:
      description: The workload afterwards. Empty if it has no history.
      type: dict
    revision:
      description: The number that the chosen revision had.
      type: int
    method:
      description: Always V(patch).
      type: str
    body:
      description: The JSON merge patch.
      type: dict
    duration:
      description: The seconds that the wait took.
      type: int
    warnings:
      description: Says C(No rollout history found) where that is so.
      type: list
      elements: str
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
from ..module_utils._tasks.k8s_rollback import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
