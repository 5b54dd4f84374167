#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_bundle_info
short_description: List the bundles of a cluster, with their objects, readiness and drift
version_added: 0.3.0
description:
  - Reads what M(kindred.cluster.k8s_bundle) has installed. It needs no manifests, and only the rights to get and list.
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.cluster
options:
  name:
    description: Only the bundles of this name.
    type: str
  namespace:
    description: Only the bundles whose record is in this namespace. Left out, those of all namespaces.
    type: str
"""

EXAMPLES = r"""
- name: Read the bundles of a namespace
  kindred.cluster.k8s_bundle_info:
    namespace: shop
  register: installed

- name: Stop if one is not ready, or was edited by hand
  ansible.builtin.assert:
    that:
      - installed.bundles | rejectattr('ready') | list == []
      - installed.bundles | map(attribute='drift') | flatten == []
"""

RETURN = r"""
bundles:
  description: The bundles, by namespace and name.
  returned: success
  type: list
  elements: dict
  contains:
    name:
      description: The bundle's name.
      type: str
    namespace:
      description: The namespace of its record.
      type: str
    ready:
      description: Whether all of its objects could be read, and are ready. An object that was deleted is not noticed; check mode finds that.
      type: bool
    objects:
      description:
        - The objects that it owns, each with C(api_version), C(kind), C(namespace), C(name), C(state) and C(message).
        - C(state) is V(ready), V(pending) or V(failed), by the rules of a wait, and C(message) says why it is not ready.
      type: list
      elements: dict
    drift:
      description: The fields that were added or changed by hand, as in RV(kindred.cluster.k8s_bundle#module:drift). It includes ignored fields.
      type: list
      elements: dict
    held_by:
      description: The run that is at work on it, or that was killed while it was. Null if there is none.
      type: str
    unavailable_kinds:
      description: The kinds on its record that are not served, or that the user may not list.
      type: list
      elements: str
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.k8s_bundle_info import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
