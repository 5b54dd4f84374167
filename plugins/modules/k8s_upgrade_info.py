#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_upgrade_info
short_description: Find the API versions in use that a Kubernetes upgrade removes
version_added: 0.2.0
description:
  - Looks through manifests and a cluster for API versions that a Kubernetes release has removed or deprecated, and says what to write
    instead. It changes nothing.
  - The task does not fail on what it finds. Test RV(all_clear).
  - What it cannot read is listed in RV(unchecked), and RV(all_clear) is then false.
notes:
  - It checks API versions and kinds, not fields, feature gates or flags.
seealso:
  - module: kindred.cluster.k8s_kind_info
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.cluster
  - kindred.cluster.cluster.checked
options:
  kubernetes_version:
    description:
      - The release to upgrade to, such as V("1.32") or V(v1.32.3). Put it in quotes, since YAML reads 1.30 as 1.3.
      - The catalogs run from 1.17 to 1.37. An older release is refused. A newer one is taken to be 1.37 without the APIs whose removal
        was announced by then, with a warning.
    type: str
    required: true
  sources:
    description: What to look at. With only V(manifest), the task needs no cluster.
    type: list
    elements: str
    choices:
      manifest: The documents of O(src) with its subfolders, O(resource_definition), O(template) or O(kustomize), if there are any.
      object: >-
        Live objects except Events, by the version that each writer last used. Only their metadata is read. This needs the right to list
        the kinds that have, or once had, a deprecated version.
      helm: The revision of each Helm release that its next upgrade starts from. This needs the right to list Secrets and ConfigMaps.
      metric: Requests to deprecated APIs, from OpenShift's APIRequestCounts or else from C(/metrics). This needs the right to read one of them.
      crd: The stored versions of CRDs, and the custom objects that are written in a deprecated version.
      template: The objects inside OpenShift's Templates.
    default: [manifest, object, helm, metric, crd, template]
  max_findings:
    description: The most findings to list, errors first. The counts and RV(all_clear) always cover all of them.
    type: int
    default: 1000
"""

EXAMPLES = r"""
- name: Stop unless the cluster is ready for 1.34
  kindred.cluster.k8s_upgrade_info:
    kubernetes_version: "1.34"
  register: upgrade
  failed_when: not upgrade.all_clear | default(false)

- name: Check manifests, with no cluster
  kindred.cluster.k8s_upgrade_info:
    kubernetes_version: "1.25"
    sources: [manifest]
    definition:
      - {apiVersion: batch/v1beta1, kind: CronJob, metadata: {name: report}}
  register: upgrade

- name: Show what to change
  ansible.builtin.debug:
    msg: "{{ upgrade.report.splitlines() }}"
"""

RETURN = r"""
all_clear:
  description: Whether there is no error and nothing is unchecked. Warnings do not count.
  returned: success
  type: bool
report:
  description: The findings and what is unchecked, as text for a person.
  returned: success
  type: str
findings:
  description: What was found, errors first.
  returned: success
  type: list
  elements: dict
  contains:
    severity:
      description: V(error) if it will break, else V(warning).
      type: str
    source:
      description: Which of O(sources) it was found in.
      type: str
    api_version:
      description: The version that is in use.
      type: str
      sample: autoscaling/v2beta2
    kind:
      description: The kind that is in use.
      type: str
    namespace:
      description: The object's namespace, or null.
      type: str
    name:
      description: The object's name. For a stored version it is the CRD's name, and for the metric it is null.
      type: str
    origin:
      description: The file and line, Helm release or Template that holds the object, the clients that an APIRequestCount names, or null.
      type: str
    written_by:
      description: For a live object, the field managers that use this version. V(last-applied-configuration) stands for that annotation.
      type: list
      elements: str
    problem:
      description: What is wrong.
      type: str
    remedy:
      description: What to do.
      type: str
    replacement:
      description: The API version to write instead, or null if there is none.
      type: str
      sample: autoscaling/v2
    replacement_kind:
      description: The Kind to write with it. It differs where another kind takes over, as EndpointSlice does from Endpoints.
      type: str
    replacement_since:
      description: The first release that serves the replacement. V(1.17) stands for that or an earlier one. Null for a custom kind.
      type: str
    deprecated_in:
      description: The release that deprecates the version in use, or null.
      type: str
    removed_in:
      description: The release that removes the version in use, or null.
      type: str
error_count:
  description: The number of errors, those past O(max_findings) included.
  returned: success
  type: int
warning_count:
  description: The number of warnings, those past O(max_findings) included.
  returned: success
  type: int
unchecked:
  description: What could not be read, as when a right is missing or an API is unavailable.
  returned: success
  type: list
  elements: dict
  contains:
    source:
      description: One of O(sources), or V(discovery).
      type: str
    what:
      description: The resource, API, path or Helm release.
      type: str
      sample: horizontalpodautoscalers.autoscaling
    reason:
      description: Why.
      type: str
cluster_version:
  description: The release that the cluster runs now. Null if no cluster was read.
  returned: success
  type: str
  sample: "1.31"
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.k8s_upgrade_info import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
