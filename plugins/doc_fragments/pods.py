# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  namespace:
    description: The Pod's namespace. The default is that of the kubeconfig's context.
    type: str
  pod:
    description: The name of the Pod. Give this, or O(kind) and O(name), or O(label_selectors).
    type: str
  kind:
    description: The kind of the workload in O(name). Any kind with a C(spec.selector) works, such as Deployment, StatefulSet or Service.
    type: str
  name:
    description: The name of a workload. One of its Pods is chosen, as for O(label_selectors).
    type: str
  label_selectors:
    description:
      - Label selectors that the Pod must all match.
      - Among several Pods the module prefers one that has started, is not being deleted, runs and is ready, and then the newest.
    type: list
    elements: str
  container:
    description:
      - The container. It can also be an init container or an ephemeral container that is running.
      - The default is the one in the Pod's annotation C(kubectl.kubernetes.io/default-container), or else the first.
    type: str
requirements:
  - websocket-client
notes:
  - The user needs the verbs C(get) and C(create) on C(pods/exec), and C(get) on C(pods) to find the default container.
"""
