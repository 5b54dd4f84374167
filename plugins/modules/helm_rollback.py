#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: helm_rollback
short_description: Take a Helm release back to an earlier revision
version_added: 0.3.0
description:
  - Runs C(helm rollback), which makes a new revision with the content of an earlier one.
  - Nothing changes if the deployed revision already has that content. CRDs in C(crds) folders stay as they are.
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.helm
  - kindred.cluster.helm.release
  - kindred.cluster.helm.connection
  - kindred.cluster.cluster
  - kindred.cluster.wait_logs
options:
  revision:
    description:
      - The revision to go back to. Without it, the last one before the latest that was deployed with success.
      - Name one in a task that may run twice. Without it, the second run undoes the first.
    type: int
  recover:
    description: Go ahead although the release is pending or being uninstalled. Set it only when no other helm is working on the release.
    type: bool
    default: false
  cleanup_on_fail:
    description: Delete the objects that a failed rollback created.
    type: bool
    default: false
  disable_hook:
    description: Do not run the chart's rollback hooks.
    type: bool
    default: false
  force_conflicts:
    description: Take over fields that another field manager owns. Needs Helm 4.
    type: bool
    default: false
  history_max:
    description: The number of revisions that helm keeps, 10 unless given. V(0) keeps all.
    type: int
  timeout:
    description: The time for each hook and for O(wait), such as V(90s) or V(10m). Without it, 5 minutes.
    type: str
  wait:
    description: Wait until the objects are ready, also when nothing changes.
    type: bool
    default: false
  wait_for_jobs:
    description: Let O(wait) cover the release's Jobs.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Install a release
  kindred.cluster.helm:
    name: shop
    namespace: shop
    chart_ref: charts/shop
  register: good

- name: Go back to that revision, even if an upgrade was interrupted since
  kindred.cluster.helm_rollback:
    name: shop
    release_namespace: shop
    revision: "{{ good.status.revision }}"
    recover: true
    wait: true
"""

RETURN = r"""
status:
  description: The release as the task leaves it, as M(kindred.cluster.helm) returns it. In check mode, the revision that would be made.
  type: dict
  returned: success
command:
  description: helm's command line, for reading. It holds no password and no value.
  type: str
  returned: success
stdout:
  description: What helm printed. Empty if it did not run.
  type: str
  returned: success
stderr:
  description: What helm printed on its error stream.
  type: str
  returned: success
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.helm_rollback import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
