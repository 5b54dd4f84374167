#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: helm_registry_auth
short_description: Log helm in to an OCI registry, or out of it
version_added: 0.2.0
description:
  - Stores or removes the login that helm uses for a registry.
  - If the same login is stored already, the registry is not asked again.
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.helm
options:
  host:
    description: The registry, such as V(registry.example.com:5000). A scheme and a path are left out.
    type: str
    required: true
    aliases: [registry_url]
  state:
    description: Whether to be logged in.
    type: str
    choices: [present, absent]
    default: present
  username:
    description: The user. Required with O(state=present).
    type: str
    aliases: [repo_username]
  password:
    description: The password or token. helm gets it on its standard input. Required with O(state=present).
    type: str
    aliases: [repo_password]
  ca_file:
    description: The certificates that the registry's is checked against.
    type: path
  cert_file:
    description: A client certificate for the registry.
    type: path
  key_file:
    description: The key of O(cert_file).
    type: path
  insecure:
    description: Do not check the registry's certificate.
    type: bool
    default: false
  plain_http:
    description: Reach the registry over HTTP instead of HTTPS. Needs Helm 3.18.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Log in
  kindred.cluster.helm_registry_auth:
    host: registry.example.com
    username: reader
    password: "{{ registry_password }}"

- name: Log out
  kindred.cluster.helm_registry_auth:
    host: registry.example.com
    state: absent
"""

RETURN = r"""
command:
  description: helm's command line, for reading. It holds no password.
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
from ..module_utils._tasks.helm_registry_auth import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
