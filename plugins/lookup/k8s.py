# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: k8s
short_description: Read Kubernetes objects in an expression
version_added: 0.1.0
description:
  - Reads objects from the controller, with the task's C(environment).
  - Unless it is given O(kubeconfig), O(context) or O(host), it also takes the connection options in the C(module_defaults) for
    C(group/kindred.cluster.k8s), or else for C(group/kubernetes.core.k8s) or C(group/k8s).
  - A kind that is ambiguous, unavailable or not served is an error.
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.cluster
  - kindred.cluster.cluster.kind
options:
  resource_name:
    description: The name of the object to read.
    type: str
  namespace:
    description: The namespace to read. Left out, all namespaces are read.
    type: str
  label_selector:
    description: A label selector, such as V(app=web,tier!=cache).
    type: str
  field_selector:
    description: A field selector, such as V(status.phase=Running).
    type: str
  resource_definition:
    description: Manifests whose live objects are read. Their kinds, names and namespaces override the options.
    type: raw
    aliases: [definition, inline]
  src:
    description: A file of such manifests on the controller.
    type: path
  cluster_info:
    description: Returns the server's versions, or the names of its API groups, instead of objects.
    type: str
    choices: [version, api_groups]
"""

EXAMPLES = r"""
- name: Print the names of the namespaces
  ansible.builtin.debug:
    msg: "{{ query('kindred.cluster.k8s', kind='Namespace') | map(attribute='metadata.name') }}"

- name: Print the address of one Service
  ansible.builtin.debug:
    msg: "{{ lookup('kindred.cluster.k8s', kind='svc', namespace='default', resource_name='kubernetes').spec.clusterIP }}"
"""

RETURN = r"""
_list:
  description: The objects, or the one answer to O(cluster_info).
  type: list
  elements: raw
"""

from typing import Any

from ansible.errors import AnsibleLookupError

from ..module_utils._base import controller
from ..module_utils._base.errors import Failure
from ..module_utils._tasks.k8s_lookup import MODULE
from ..plugin_utils import in_process, lookup_settings
from ..plugin_utils.ansible_core import CoreLookup
from ..plugin_utils.controller_files import ControllerFiles
from ..plugin_utils.worker import Worker


class LookupModule(CoreLookup):
    def run(self, terms: list[Any], variables: dict[str, Any] | None = None, **kwargs: Any) -> list[Any]:
        if terms:
            raise AnsibleLookupError("The k8s lookup takes named options only, such as kind='Pod'.")
        playbook = self.playbook(variables or {})
        try:
            environment, arguments = lookup_settings.inherited(playbook, in_process.plain(kwargs))
            arguments = ControllerFiles(playbook).locate(arguments, MODULE.options)
            place = in_process.as_in_a_module(environment, playbook.folder if environment else ".")
            with controller.serving(Worker(playbook, environment)), place:
                result = in_process.run(MODULE, arguments)
        except Failure as failure:
            raise AnsibleLookupError(failure.message) from None
        if result.get("failed"):
            raise AnsibleLookupError(result["msg"])
        return list(result["found"])
