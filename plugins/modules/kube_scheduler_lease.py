#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: kube_scheduler_lease
short_description: A step of the kube_scheduler role, to have the schedulers elect a new leader
version_added: 0.2.0
author: kindred.cluster maintainers (!UNKNOWN)
description:
  - Takes the Lease from the leading kube-scheduler, and waits until a scheduler holds it again. Each run is a change.
  - B(The old leader exits), as it does whenever it loses its Lease. The kubelet starts a static Pod again, and a service
    needs C(Restart=) in its unit.
  - No Pod is scheduled from then until the Lease has run out, which takes 15 seconds by default. Any candidate can win.
extends_documentation_fragment:
  - kindred.cluster.cluster
attributes:
  check_mode:
    description: Reads the Lease and predicts the change.
    support: full
  diff_mode:
    description: Shows the old and the new holder.
    support: full
options:
  name:
    description: The Lease's name, which is C(leaderElection.resourceName) in the scheduler's config.
    type: str
    default: kube-scheduler
  namespace:
    description: The Lease's namespace.
    type: str
    default: kube-system
  timeout:
    description: The seconds to wait for a new holder.
    type: int
    default: 180
"""

EXAMPLES = r"""
- name: Let a standby scheduler take over
  kindred.cluster.kube_scheduler_lease:
  register: election
"""

RETURN = r"""
previous_holder:
  description: The old holder's identity. Empty if nobody held the Lease, and then nothing was changed.
  returned: success
  type: str
holder:
  description: The new holder's identity. Empty in check mode.
  returned: success
  type: str
  sample: control-2_6f1c7d0e-8a57-4c1b-9d3e-0b2a4f6e8c10
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.kube_scheduler_lease import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
