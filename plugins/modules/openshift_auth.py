#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: openshift_auth
short_description: Log in to OpenShift, or out
version_added: 0.1.0
description:
  - Trades O(username) and O(password) for a token at the OAuth server of the cluster at O(host), or revokes the token in O(api_key).
  - A login is reported as unchanged, and is carried out in check mode too, since later tasks need its token. A logout in check mode revokes nothing.
  - It reads no kubeconfig, and passes over client certificates and impersonation.
  - O(ca_cert) must hold the authorities of the API server and of the OAuth server.
author: kindred.cluster maintainers (!UNKNOWN)
requirements:
  - openshift >= 0.13.2
  - requests-oauthlib >= 1.3
extends_documentation_fragment:
  - kindred.cluster.cluster
options:
  state:
    description: V(present) logs in, and needs O(host), O(username) and O(password). V(absent) logs out, and needs O(host) and O(api_key).
    type: str
    choices: [present, absent]
    default: present
  username:
    description: The user to log in as. Falls back on E(K8S_AUTH_USERNAME).
    type: str
  password:
    description: That user's password. Falls back on E(K8S_AUTH_PASSWORD).
    type: str
  api_key:
    description: The token to revoke. Falls back on E(K8S_AUTH_API_KEY).
    type: str
"""

EXAMPLES = r"""
- name: Log in
  kindred.cluster.openshift_auth:
    host: "{{ api_url }}"
    ca_cert: "{{ ca_file }}"
    username: developer
    password: "{{ developer_password }}"
  register: login
  no_log: true

- name: Log out, in check mode too
  kindred.cluster.openshift_auth:
    state: absent
    host: "{{ api_url }}"
    ca_cert: "{{ ca_file }}"
    api_key: "{{ login.openshift_auth.api_key }}"
  check_mode: false
"""

RETURN = r"""
openshift_auth:
  description: The session. Empty after a logout.
  returned: success
  type: dict
  contains:
    api_key:
      description: The token.
      type: str
    host:
      description: The value of O(host).
      type: str
    username:
      description: The value of O(username).
      type: str
    ca_cert:
      description: The value of O(ca_cert).
      type: str
    validate_certs:
      description: Whether certificates are checked.
      type: bool
k8s_auth:
  description: The same as RV(openshift_auth).
  returned: success
  type: dict
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.openshift_auth import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
