#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_cluster_info
short_description: Describe a cluster's version and APIs, and the connection to it
version_added: 0.1.0
description:
  - Returns what the cluster serves and how it was reached. An API that is unavailable is left out, with a warning.
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.cluster
options:
  invalidate_cache:
    description: Accepted for playbooks written for kubernetes.core. Nothing is cached between tasks, so the answer is always fresh.
    type: bool
    default: true
"""

EXAMPLES = r"""
- name: Describe the cluster
  kindred.cluster.k8s_cluster_info:
  register: cluster

- name: Require CronJobs
  ansible.builtin.assert:
    that: "'CronJob' in cluster.apis['batch/v1']"
"""

RETURN = r"""
apis:
  description:
    - By group and version, then by Kind, each resource's C(name), C(singular_name), C(short_names), C(categories), C(namespaced), and
      whether this is the group's C(preferred) version.
  returned: success
  type: dict
connection:
  description: How the cluster was reached.
  returned: success
  type: dict
  contains:
    host:
      description: The server's URL.
      type: str
    cert_file:
      description: The path of the client certificate. Null where there is none, or it is inline in the kubeconfig.
      type: str
    ssl_ca_cert:
      description: The path of the certificate authority. Null where there is none, or it is inline in the kubeconfig.
      type: str
    username:
      description: The user for basic authentication, or null.
      type: str
    password:
      description: Always null.
      type: str
    proxy:
      description: The proxy's URL without its credentials, or null.
      type: str
    verify_ssl:
      description: Whether the server's certificate is checked.
      type: bool
version:
  description: The versions in use.
  returned: success
  type: dict
  contains:
    client:
      description: The version of the kubernetes Python package.
      type: str
    server:
      description: The server's C(/version) under C(kubernetes), and on OpenShift 3 its own under C(openshift).
      type: dict
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.k8s_cluster_info import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
