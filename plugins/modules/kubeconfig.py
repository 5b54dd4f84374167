#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: kubeconfig
short_description: Write or edit a kubeconfig file
version_added: 0.2.0
description:
  - Adds, changes and removes the clusters, users and contexts that the task names, and keeps all else in the file except comments.
  - The file is replaced in one step and gets mode 0600. Tasks that edit the same file at once take turns.
  - A field replaces those that it cannot go with, so C(certificate-authority-data) removes C(certificate-authority).
author: kindred.cluster maintainers (!UNKNOWN)
requirements:
  - PyYAML >= 6.0
options:
  path:
    description: The kubeconfig to edit. It and its folder are created if they are missing.
    type: path
    required: true
  dest:
    description: Write the result here, over any file that is there, and leave O(path) as it is. In another folder, relative paths are made absolute.
    type: path
  clusters:
    description: The clusters to add, change or remove.
    type: list
    elements: dict
    default: []
    suboptions:
      name:
        description: The name of the cluster.
        type: str
        required: true
      behavior: &behavior
        description:
          - What to do where the file has an entry of this name.
          - V(merge) sets the given fields and keeps the others, V(replace) keeps none, V(keep) leaves it alone, and V(remove) removes it.
        type: str
        choices: [merge, replace, keep, remove]
        default: merge
      cluster:
        description:
          - Any fields of a kubeconfig's cluster, such as C(server), C(certificate-authority-data), C(tls-server-name) and C(proxy-url).
          - A field that is set to V(null) is removed.
        type: dict
  users:
    description: The users to add, change or remove.
    type: list
    elements: dict
    default: []
    suboptions:
      name:
        description: The name of the user.
        type: str
        required: true
      behavior: *behavior
      user:
        description:
          - Any fields of a kubeconfig's user, such as C(token), C(client-certificate), C(client-key) and C(exec).
          - A field that is set to V(null) is removed.
        type: dict
  contexts:
    description: The contexts to add, change or remove.
    type: list
    elements: dict
    default: []
    suboptions:
      name:
        description: The name of the context.
        type: str
        required: true
      behavior: *behavior
      context:
        description:
          - The context's C(cluster), C(user) and C(namespace).
          - A field that is set to V(null) is removed.
        type: dict
  preferences:
    description: Merged into the file's preferences.
    type: dict
    default: {}
  current_context:
    description: The context to make the current one. It must be in the file or in O(contexts).
    type: str
"""

EXAMPLES = r"""
- name: Add a cluster, and make it the current one
  kindred.cluster.kubeconfig:
    path: ~/.kube/config
    clusters:
      - name: staging
        cluster:
          server: https://staging.example.com:6443
    users:
      - name: deployer
        user:
          token: "{{ deployer_token }}"
    contexts:
      - name: staging
        context:
          cluster: staging
          user: deployer
          namespace: shop
    current_context: staging

- name: Remove a user
  kindred.cluster.kubeconfig:
    path: ~/.kube/config
    users:
      - name: deployer
        behavior: remove
"""

RETURN = r"""
dest:
  description: The path of the file.
  type: str
  returned: success
kubeconfig:
  description: Its content, with the credentials hidden.
  type: dict
  returned: success
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.kubeconfig import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
