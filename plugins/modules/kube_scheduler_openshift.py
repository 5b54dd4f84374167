#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: kube_scheduler_openshift
short_description: Set the profile of OpenShift's scheduler
version_added: 0.2.0
author: kindred.cluster maintainers (!UNKNOWN)
description:
  - Sets C(spec.profile) of the Scheduler C(cluster) of OpenShift 4, and waits until every control-plane node runs the new revision.
  - On failure it sets the old profile again. The next run completes a killed one.
  - It takes no lock. The role C(kindred.cluster.kube_scheduler) does.
extends_documentation_fragment:
  - kindred.cluster.cluster
attributes:
  check_mode:
    description: Runs the checks and predicts the change.
    support: full
  diff_mode:
    description: Shows the old and the new profile.
    support: full
options:
  profile:
    description: How the scheduler scores nodes.
    type: str
    required: true
    choices: [LowNodeUtilization, HighNodeUtilization, NoScoring]
  timeout:
    description: The seconds to wait for the new revision. A rollback gets at least 120.
    type: int
    default: 1200
  canary:
    description: Roll back unless a Pod gets bound afterwards. V({}) gives the defaults.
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
"""

EXAMPLES = r"""
- name: Pack Pods on few nodes
  kindred.cluster.kube_scheduler_openshift:
    profile: HighNodeUtilization
"""

RETURN = r"""
msg:
  description: The cause, and how the rollback went.
  returned: failure
  type: str
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.kube_scheduler_openshift import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
