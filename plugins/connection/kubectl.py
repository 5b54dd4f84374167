# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: kubectl
short_description: Run tasks in a container of a Kubernetes Pod
version_added: 0.2.0
description:
  - Runs tasks in a container of a Pod, and copies files to and from it. It talks to the API server itself, so the C(kubectl) program is not needed.
  - It takes the variables of C(kubernetes.core.kubectl).
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - ansible.builtin.connection_pipelining
  - kindred.cluster.pod_connection.kubectl
"""

EXAMPLES = r"""
- name: Run a task in a Pod
  hosts: localhost
  gather_facts: false
  vars:
    ansible_connection: kindred.cluster.kubectl
    ansible_kubectl_pod: toolbox
  tasks:
    - name: Ask for the host name, which needs no Python
      ansible.builtin.raw: hostname
      changed_when: false
"""

from ..plugin_utils.pod_connection import PodConnection  # noqa: E402


class Connection(PodConnection):
    transport = "kindred.cluster.kubectl"
