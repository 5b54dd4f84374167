#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_scale
short_description: Set the number of replicas of a workload
version_added: 0.1.0
description:
  - Sets the replicas of any kind that has a scale subresource, custom kinds included, or the parallelism of a Job.
  - Without a name it scales every object of the kind in one namespace that O(label_selectors) matches.
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.cluster
  - kindred.cluster.cluster.kind
  - kindred.cluster.cluster.name
  - kindred.cluster.cluster.definition
  - kindred.cluster.wait_logs
options:
  replicas:
    description: The number of replicas, or a Job's parallelism.
    type: int
    required: true
  current_replicas:
    description: Scale only if this is the number now. If it is not, the task fails, unless the number is O(replicas) already.
    type: int
  resource_version:
    description: Scale only if the object has this resourceVersion. If it has not, the task fails, unless the number is O(replicas) already.
    type: str
  label_selectors:
    description: Label selectors that all must match, such as V(app=web). They cannot go with an object that has a name.
    type: list
    elements: str
    default: []
  continue_on_error:
    description: Whether to go on after an object fails. Its entry then has RV(error), and the task warns and succeeds.
    type: bool
    default: false
  wait:
    description:
      - Whether to wait until that many replicas are ready, even if the number was already right. A Job is not waited for.
      - For a built-in workload or a DeploymentConfig the extra Pods must be gone too. An unfinished rollout does not hold the wait back.
      - For a custom resource, C(replicas) in its status must reach the number, and C(readyReplicas) too if it has that. Above zero, a
        C(Ready) condition must not be false or unknown.
    type: bool
    default: true
  wait_timeout:
    description: The seconds to wait for all objects together.
    type: int
    default: 20
  wait_sleep:
    description: The seconds between looks where the user may not watch. Otherwise a change is seen at once.
    type: int
    default: 5
"""

EXAMPLES = r"""
- name: Run three web Pods, and wait until they are ready
  kindred.cluster.k8s_scale:
    kind: Deployment
    name: web
    replicas: 3
    wait_timeout: 60

- name: Go down to two, unless someone else has changed the number
  kindred.cluster.k8s_scale:
    kind: Deployment
    name: web
    current_replicas: 3
    replicas: 2
    wait: false

- name: Stop all batch workers
  kindred.cluster.k8s_scale:
    kind: Deployment
    label_selectors: [tier=batch]
    replicas: 0
"""

RETURN = r"""
result:
  description: The object. Empty if none matches, or if a precondition does not hold.
  returned: unless several objects match
  type: dict
results:
  description: One entry for each object, with C(changed), C(result), and C(duration), C(warning) and C(error) where they apply.
  returned: when several objects match
  type: list
  elements: dict
warning:
  description: Which of O(current_replicas) and O(resource_version) does not hold.
  returned: for one object, when a precondition does not hold and the number is right already
  type: str
error:
  description: The failure, with C(msg) and what else a failed task would return.
  returned: for one object that failed, with O(continue_on_error=true)
  type: dict
duration:
  description: The seconds that the wait took.
  returned: for one object, with O(wait=true)
  type: int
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
from ..module_utils._tasks.k8s_scale import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
