#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_cp
short_description: Copy files and folders to and from a container
version_added: 0.2.0
description:
  - Copies a file, a folder or text into a container, or a file or folder out of one. Only files that differ are sent, and nothing is deleted.
  - Each file is written under a temporary name, checked against its checksum, and then renamed. So its folder must be writable.
  - End a source folder with C(/), and the destination is its copy. Otherwise the source goes inside a destination folder that exists, and the task
    stops if that folder could be an earlier copy of the source. Missing parent folders are created.
  - A symbolic link named as the source is followed, and links inside a folder are copied as links. Devices, pipes, sockets, and a Pod's links that lead
    out of the copied folder are left out with a warning.
  - The container needs C(sh), C(cat), C(head), C(readlink), C(stat) and C(sha256sum), and C(tar) for folders. A copy into it also needs C(chmod),
    C(chown), C(id), C(mkdir), C(mv) and C(rm). busybox has them all.
  - Out of a Pod, a new file gets its source's mode but is writable only by its owner, and an existing one keeps its mode and owner.
    In both directions existing folders are left as they are, and setuid and setgid bits and times are not copied.
  - Supports check mode and diff. The diff of one text file of up to 100 kB that goes into a Pod shows its lines, if its mode lets everyone read it.
    Any other diff lists paths, sizes and modes.
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.pods
  - kindred.cluster.cluster
  - kindred.cluster.cluster.kind
options:
  state:
    description: The direction of the copy.
    type: str
    choices: [to_pod, from_pod]
    default: to_pod
  local_path:
    description:
      - The file or folder on the host that runs the task. On the controller, a relative source is also looked for in the role's or playbook's C(files).
      - A vaulted file is refused; pass its text as O(content). Vaulted files inside a folder are copied as they are.
      - With O(state=from_pod) it can be left out, to get the file's text in RV(content).
    type: path
  remote_path:
    description: The file or folder in the container. A relative path starts in the container's working directory, and C(~/) in its C(HOME).
    type: str
    required: true
  content:
    description:
      - Text to write to the file O(remote_path), in place of O(local_path). A mapping or list is written as JSON.
      - A new file gets mode 0600, and an existing one keeps its mode and owner.
    type: raw
  no_preserve:
    description:
      - By default, what is copied into a container gets the mode of its source, and also the numeric owner if the container runs as root.
        A different owner alone is no change.
      - With V(true), an existing file keeps its mode and owner. A new one belongs to the container's user, and only that user may write it.
      - Ignored with O(content) and with O(state=from_pod).
    type: bool
    default: false
  copy_timeout:
    description: Seconds that a copy into the container may take. A copy out of it goes on until it is silent for O(request_timeout).
    type: int
    default: 300
seealso:
  - module: kindred.cluster.k8s_exec
"""

EXAMPLES = r"""
- name: Write a file in a Pod
  kindred.cluster.k8s_cp:
    pod: toolbox
    remote_path: /tmp/motd
    content: |
      Closed on Sunday.

- name: Copy what the folder site holds into /srv/www
  kindred.cluster.k8s_cp:
    kind: Deployment
    name: web
    local_path: site/
    remote_path: /srv/www

- name: Fetch a file
  kindred.cluster.k8s_cp:
    state: from_pod
    pod: toolbox
    remote_path: /tmp/motd
    local_path: backup/motd

- name: Read a file into a variable
  kindred.cluster.k8s_cp:
    state: from_pod
    pod: toolbox
    remote_path: /tmp/motd
  register: motd
"""

RETURN = r"""
result:
  description: A sentence that says what was done.
  returned: success
  type: str
dest:
  description: The absolute path of the copy.
  returned: success, unless RV(content) is returned
  type: str
changed_paths:
  description: The files, folders and links at the destination that were changed, or would be in check mode.
  returned: success, unless RV(content) is returned
  type: list
  elements: str
not_copied:
  description: The devices, pipes, sockets and links in the source that were left out.
  returned: success
  type: list
  elements: str
content:
  description: The text of the file. It must be UTF-8, and at most 64 MiB.
  returned: with O(state=from_pod) and no O(local_path)
  type: str
pod:
  description: The name of the Pod.
  returned: success
  type: str
container:
  description: The name of the container. It is null if the task names none and the user may not read the Pod.
  returned: success
  type: str
candidates:
  description: Every resource that the kind matches, as in RV(kindred.cluster.k8s_kind_info#module:candidates).
  returned: when a kind cannot be resolved
  type: list
  elements: dict
unavailable:
  description: The group versions that could not be read and may serve the kind.
  returned: when a kind cannot be resolved
  type: list
  elements: str
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.k8s_cp import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
