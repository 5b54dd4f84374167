#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_kind_info
short_description: Tell which resource a kind means on a cluster
version_added: 0.1.0
description:
  - Resolves kinds as the other modules do, and returns the answer instead of failing on it. It changes nothing.
  - With O(kind) it answers for that kind. With O(src) or O(resource_definition) it answers for each document, counting the CRDs among them
    as served. With neither it lists every name that several of the cluster's resources answer to.
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.cluster
  - kindred.cluster.cluster.kind
  - kindred.cluster.cluster.definition
options:
  verb:
    description:
      - What the kind is wanted for. It settles a clash within one group, and a write is refused where an unavailable API may hide a rival.
      - Left out, documents are resolved as M(kindred.cluster.k8s) would write them, and anything else as for V(get).
    type: str
    choices: [get, list, watch, create, update, patch, delete, deletecollection]
"""

EXAMPLES = r"""
- name: Ask what a short name means
  kindred.cluster.k8s_kind_info:
    kind: ev
  register: answer

- name: Check manifests before a deploy
  kindred.cluster.k8s_kind_info:
    definition:
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}
      - {apiVersion: batch/v1, kind: CronJob, metadata: {name: report}}
  register: check
  failed_when: not check.all_resolved

- name: List every clash on the cluster
  kindred.cluster.k8s_kind_info:
  register: cluster
"""

RETURN = r"""
resolved:
  description: The resource that the kind means, as an entry of RV(candidates), or null.
  returned: with O(kind) alone
  type: dict
ambiguous:
  description: Whether several resources are left for the kind, or for any of the documents.
  returned: with O(kind) or documents
  type: bool
report:
  description: The message that another module would fail or warn with. Empty if there is none.
  returned: with O(kind) alone
  type: str
candidates:
  description: Every resource that the kind matches.
  returned: with O(kind) alone
  type: list
  elements: dict
  contains:
    api_version:
      description: Its group and version.
      type: str
    resource:
      description: Its plural name.
      type: str
    kind:
      description: Its Kind.
      type: str
    namespaced:
      description: Whether its objects live in namespaces.
      type: bool
    verbs:
      description: What it supports. Null where the server does not say.
      type: list
      elements: str
    path:
      description: The URL path that lists its objects.
      type: str
      sample: /apis/apps/v1/deployments
    reason:
      description: V(chosen), V(matches) where nothing speaks against it, or why it was set aside.
      type: str
unavailable:
  description: The group versions that could not be read and could change the answer.
  returned: success
  type: list
  elements: str
documents:
  description:
    - For each document its C(origin) (file and line), C(api_version), C(kind), C(namespace) and C(name), with its own RV(resolved),
      RV(ambiguous), RV(report), RV(candidates) and RV(unavailable).
  returned: with documents
  type: list
  elements: dict
all_resolved:
  description: Whether every document resolved.
  returned: with documents
  type: bool
clashes:
  description:
    - For each set of resources that share a name, that C(name), with its own RV(resolved), RV(ambiguous), RV(report), RV(candidates)
      and RV(unavailable).
  returned: with neither O(kind) nor documents
  type: list
  elements: dict
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.k8s_kind_info import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
