#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_sandbox
short_description: Start a throwaway Kubernetes API server for tests
version_added: 0.3.0
description:
  - Runs a real C(etcd) and C(kube-apiserver) in the background, on free ports of 127.0.0.1. It needs no container runtime and no root.
  - The programs are looked for in the folder that E(KUBEBUILDER_ASSETS) names, then on the E(PATH).
  - It writes a kubeconfig of its own, and leaves yours alone.
notes:
  - No container ever runs, so there are no logs and no C(exec).
  - The playbooks C(kindred.cluster.sandbox_create) and C(kindred.cluster.sandbox_destroy) call it for a molecule scenario.
requirements:
  - cryptography
  - urllib3
author: kindred.cluster maintainers (!UNKNOWN)
attributes:
  check_mode:
    description: Can run in check mode.
    support: full
  diff_mode:
    description: Shows the settings of the sandbox that starts or stops.
    support: full
options:
  path:
    description: A folder. The sandbox keeps its files in C(kindred-sandbox) below it, which only you can read, and touches nothing else.
    type: path
    required: true
  state:
    description:
      - V(present) starts the sandbox unless it runs. If it runs with other settings, the task fails.
      - V(absent) stops it, and removes its files and all objects in it.
    type: str
    choices: [absent, present]
    default: present
  nodes:
    description:
      - The number of simulated nodes, named C(node-1) and so on. With one or more, workloads become ready and Jobs complete, so that waits end.
      - That also needs C(kube-controller-manager). Without it, a deleted Namespace stays, and so do the dependents of a deleted object.
      - A Pod whose first image is C(never-ready), C(missing), C(fails) or C(completes) does as the name says.
    type: int
    default: 0
  lifetime:
    description: The seconds after which the sandbox stops by itself, in case nothing removes it. At most a day.
    type: int
    default: 14400
"""

EXAMPLES = r"""
- name: Start a sandbox in which workloads become ready
  kindred.cluster.k8s_sandbox:
    path: "{{ playbook_dir }}/.cache"
    nodes: 1
  register: sandbox

- name: Use it
  kindred.cluster.k8s:
    kubeconfig: "{{ sandbox.kubeconfig }}"
    kind: Namespace
    name: shop

- name: Remove it
  kindred.cluster.k8s_sandbox:
    path: "{{ playbook_dir }}/.cache"
    state: absent
"""

RETURN = r"""
kubeconfig:
  description: The path of an administrator's kubeconfig, which is C(kindred-sandbox/admin.kubeconfig) below O(path).
  returned: with O(state=present)
  type: str
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.k8s_sandbox import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
