#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_exec
short_description: Run a command in a container
version_added: 0.2.0
description:
  - Runs a command in a container of a Pod, as C(kubectl exec) does, and returns its output and exit code.
  - The task reports a change whenever the command ran, and fails if the exit code is not 0. In check mode it is skipped.
  - If the connection is cut, or is silent for O(request_timeout) in spite of pings, the task fails with no RV(rc). The command is never sent a second time.
  - The task fails if stdout or stderr is larger than 64 MiB. Bytes that are not UTF-8 become U+FFFD.
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.pods
  - kindred.cluster.cluster
  - kindred.cluster.cluster.kind
options:
  command:
    description:
      - The program and its arguments, as a list, or as a string that is split at spaces outside quotes.
      - No shell runs it. For pipes, wildcards or variables, use C(sh -c).
      - The command is part of the request's URL, which the cluster's audit log records. Pass secrets in O(stdin) or O(env).
    type: raw
    required: true
  stdin:
    description:
      - Text for the command's standard input, which is closed after it. No line feed is added. A mapping or list is sent as JSON.
      - The command is then started by C(sh), with C(head) and C(cat). An image without them needs Kubernetes 1.30 or newer.
    type: raw
  env:
    description:
      - Environment variables for the command, in addition to the container's own. The container needs C(sh).
      - The values are sent over the connection, not in the URL or on a command line.
    type: dict
  timeout:
    description:
      - Seconds after which the task fails, with the output so far. By default it waits for as long as the command runs.
      - Kubernetes cannot stop a command, so it may go on running in the container.
    type: float
seealso:
  - module: kindred.cluster.k8s_cp
  - plugin: kindred.cluster.kubectl
    plugin_type: connection
"""

EXAMPLES = r"""
- name: Run a command in a Pod
  kindred.cluster.k8s_exec:
    pod: toolbox
    command: uname -a
  changed_when: false

- name: Feed text to a command in one Pod of a Deployment
  kindred.cluster.k8s_exec:
    kind: Deployment
    name: web
    command: [sh, -c, 'grep -c "$WORD"']
    stdin: |
      one apple
      two apples
    env:
      WORD: apple
    timeout: 60

- name: Look for a file, and do not fail if it is missing
  kindred.cluster.k8s_exec:
    label_selectors: [app=web]
    command: test -e /tmp/maintenance
  register: marker
  changed_when: false
  failed_when: marker.rc | default(-1) not in [0, 1]
"""

RETURN = r"""
rc:
  description: The exit code, as the server reported it.
  returned: when the command ran to its end
  type: int
return_code:
  description: The same as RV(rc), for playbooks written for kubernetes.core.
  returned: when the command ran to its end
  type: int
stdout:
  description: The command's standard output, with nothing stripped.
  returned: when the command was sent
  type: str
stdout_lines:
  description: RV(stdout) as a list of lines.
  returned: when the command was sent
  type: list
  elements: str
stderr:
  description: The command's standard error, with nothing stripped.
  returned: when the command was sent
  type: str
stderr_lines:
  description: RV(stderr) as a list of lines.
  returned: when the command was sent
  type: list
  elements: str
pod:
  description: The name of the Pod.
  returned: when the command was sent
  type: str
container:
  description: The name of the container. It is null if the task names none and the user may not read the Pod.
  returned: when the command was sent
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
from ..module_utils._tasks.k8s_exec import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
