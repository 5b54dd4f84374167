#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: helm_repository
short_description: Add or remove a Helm chart repository
version_added: 0.2.0
description:
  - Keeps an entry in helm's list of repositories, for the user who runs the task.
  - A new login replaces the stored one. A login or certificate that the task does not give is kept, unless O(force_update) is set.
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.helm
  - kindred.cluster.helm.unused_connection
options:
  repo_name:
    description: The name of the repository.
    type: str
    required: true
    aliases: [name]
  repo_url:
    description: Its URL. Required with O(repo_state=present).
    type: str
    aliases: [url]
  repo_username:
    description: The user for the repository.
    type: str
    aliases: [username]
  repo_password:
    description: The password of O(repo_username). helm gets it on its standard input, and stores it in its list.
    type: str
    aliases: [password]
  repo_state:
    description: Whether the entry is to be there.
    type: str
    choices: [present, absent]
    default: present
    aliases: [state]
  pass_credentials:
    description: Send the login also to other hosts that the repository's index points at.
    type: bool
    default: false
  force_update:
    description: Replace the entry even if it has another URL, and download the index again. The task reports a change only if the entry changes.
    type: bool
    default: false
    aliases: [force]
  insecure_skip_tls_verify:
    description: Do not check the repository's certificate when its index is downloaded. A task that downloads a chart needs the option too.
    type: bool
    default: false
    aliases: [skip_tls_certs_check]
"""

EXAMPLES = r"""
- name: Add a repository
  kindred.cluster.helm_repository:
    name: example
    url: https://charts.example.com

- name: Remove it
  kindred.cluster.helm_repository:
    name: example
    state: absent
"""

RETURN = r"""
repo_name:
  description: The name of the repository.
  type: str
  returned: success
repo_url:
  description: Its URL; null after a removal.
  type: str
  returned: success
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
from ..module_utils._tasks.helm_repository import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
