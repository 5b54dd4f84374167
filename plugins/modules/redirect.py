#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: redirect
short_description: Route the names of kubernetes.core and community.okd to this collection
version_added: 0.2.0
description:
  - Writes collections named kubernetes.core, community.okd and operator_sdk.util into a folder on the controller. With that folder
    first on the collections path, playbooks that were written for those collections run on this one unedited.
  - Whatever this collection does not offer is linked from the originals, where they are installed.
  - It replaces only what it wrote itself. Remove the folder to undo it.
  - The playbook C(kindred.cluster.redirect) runs this for the folder in the variable C(redirect_dest).
author: kindred.cluster maintainers (!UNKNOWN)
attributes:
  action:
    description: Runs on the controller, whatever the task's host.
    support: full
  check_mode:
    description: Can tell what it would change without changing it.
    support: full
  diff_mode:
    description: Lists the files and links that it writes.
    support: full
options:
  dest:
    description: The folder, which is made if it is missing. A relative path starts at the folder where Ansible was started.
    type: path
    required: true
"""

EXAMPLES = r"""
- name: Write the redirect
  kindred.cluster.redirect:
    dest: ~/.ansible/redirect
"""

RETURN = r"""
collections_path:
  description: The value for E(ANSIBLE_COLLECTIONS_PATH) that turns the redirect on.
  type: str
  returned: success
  sample: /home/me/.ansible/redirect:/home/me/.ansible/collections:/usr/share/ansible/collections
originals:
  description: For each of these collections, the folder of the installed original; null where there is none.
  type: dict
  returned: success
  sample: {kubernetes.core: /home/me/.ansible/collections/ansible_collections/kubernetes/core, community.okd: null, operator_sdk.util: null}
"""
