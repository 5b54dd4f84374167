#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_kind_info
short_description: Tell which resource a kind means on a cluster or in a Kubernetes release
version_added: 0.1.0
description:
  - Resolves kinds as the other modules do, and returns the answer instead of failing on it. It changes nothing.
  - With O(kind) it answers for that kind. With manifests it answers for each document, counting the CRDs among them
    as served. With neither it lists every name that several of the cluster's resources answer to.
  - With O(kubernetes_version) or O(catalog) it needs no cluster, and also tells whether a version is deprecated or removed.
seealso:
  - module: kindred.cluster.k8s_upgrade_info
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.cluster
  - kindred.cluster.cluster.kind
  - kindred.cluster.cluster.checked
options:
  verb:
    description:
      - What the kind is wanted for. It settles a clash within one group, and a write is refused where an unavailable API may hide a rival.
      - Left out, documents are resolved as M(kindred.cluster.k8s) would write them, and anything else as for V(get).
    type: str
    choices: [get, list, watch, create, update, patch, delete, deletecollection]
  kubernetes_version:
    description:
      - Answer from the shipped catalog of this Kubernetes release, such as V("1.29") or V(v1.29.4), and not from a cluster.
        Put it in quotes, since YAML reads 1.30 as 1.3.
      - The catalogs run from 1.17 to 1.37. An older release is refused. A newer one is taken to be 1.37 without the APIs whose removal
        was announced by then, with a warning.
      - A deprecated version resolves, with a warning.
    type: str
    version_added: 0.2.0
  catalog:
    description:
      - Answer from a saved RV(catalog), and not from a cluster. Give the value itself, its JSON or YAML text, or the path of a file of that.
      - The file is read on the host that the task runs on. On the controller a relative path is looked for as O(src) is.
      - Together with O(kubernetes_version), the answers are for that cluster after its upgrade. Kubernetes' own kinds are those of the release,
        and the others are those of the catalog.
    type: raw
    version_added: 0.2.0
  return_catalog:
    description: Also return RV(catalog).
    type: bool
    default: false
    version_added: 0.2.0
  include_schemas:
    description: Return RV(catalog) with the cluster's OpenAPI schemas in it, for M(kindred.cluster.k8s_validate).
    type: bool
    default: false
    version_added: 0.3.0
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

- name: Ask what became of a version, with no cluster
  kindred.cluster.k8s_kind_info:
    kubernetes_version: "1.29"
    api_version: batch/v1beta1
    kind: CronJob
  register: answer

- name: Read the cluster's catalog
  kindred.cluster.k8s_kind_info:
    return_catalog: true
  register: production

- name: Check a kind against that catalog
  kindred.cluster.k8s_kind_info:
    catalog: "{{ production.catalog }}"
    kind: deploy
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
    - With O(kubernetes_version) or O(catalog), also its own RV(status), RV(deprecated_in), RV(removed_in), RV(replacement),
      RV(replacement_kind) and RV(replacement_since).
  returned: with documents
  type: list
  elements: dict
all_resolved:
  description: Whether every document resolved. One whose RV(status) is V(unknown) did not.
  returned: with documents
  type: bool
clashes:
  description:
    - For each set of resources that share a name, that C(name), with its own RV(resolved), RV(ambiguous), RV(report), RV(candidates)
      and RV(unavailable).
  returned: with neither O(kind) nor documents
  type: list
  elements: dict
status:
  description:
    - What the catalog says of the kind. It resolves if this is V(served) or V(deprecated).
    - V(removed), V(not_yet_served) and V(off_by_default) are versions of Kubernetes' own that the release does not serve.
    - V(not_served) is any other kind that the catalog would have if it existed. V(unknown) is one that it cannot know, such as a custom kind
      without its CRD.
  returned: with O(kind) alone, and O(kubernetes_version) or O(catalog)
  type: str
  choices: [served, deprecated, removed, not_yet_served, off_by_default, not_served, unknown, ambiguous, unavailable]
  version_added: 0.2.0
deprecated_in:
  description: The release that deprecates this version, or null.
  returned: with RV(status)
  type: str
  sample: "1.21"
  version_added: 0.2.0
removed_in:
  description: The release that removes this version, or null.
  returned: with RV(status)
  type: str
  sample: "1.25"
  version_added: 0.2.0
replacement:
  description: The API version to write instead, or null.
  returned: with RV(status)
  type: str
  sample: batch/v1
  version_added: 0.2.0
replacement_kind:
  description: The Kind to write with RV(replacement). It differs where another kind takes over, as EndpointSlice does from Endpoints.
  returned: with RV(status)
  type: str
  version_added: 0.2.0
replacement_since:
  description: The first release that serves RV(replacement). V(1.17) stands for that or an earlier one. Null for a custom kind.
  returned: with RV(status)
  type: str
  sample: "1.21"
  version_added: 0.2.0
catalog:
  description:
    - Every resource that is served, custom and OpenShift ones included, for O(catalog). It holds no objects and no credentials.
    - Its C(format_version) is 1.
  returned: with O(return_catalog) or O(include_schemas)
  type: dict
  version_added: 0.2.0
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.k8s_kind_info import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
