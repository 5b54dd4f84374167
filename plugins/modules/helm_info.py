#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: helm_info
short_description: Read a Helm release, or list releases
version_added: 0.2.0
description:
  - Returns the latest revision of a release, with its values, objects, hooks and notes. Without O(release_name), lists releases.
  - It reads Helm's record itself. It needs helm only for O(get_all_values), and for a storage driver other than Secrets and ConfigMaps.
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.helm
  - kindred.cluster.helm.connection
  - kindred.cluster.cluster
options:
  release_name:
    description: The name of the release. Without it, the task returns RV(releases).
    type: str
    aliases: [name]
  release_namespace:
    description: The namespace of the release. Required with O(release_name); a list without it covers all namespaces.
    type: str
    aliases: [namespace]
  get_all_values:
    description: Return the chart's defaults too, not only the values that the release was given.
    type: bool
    default: false
  release_state:
    description:
      - Return the release only if its latest revision is in one of these states. Without it, V(deployed) and V(failed).
      - The states are V(all), V(deployed), V(failed), V(pending), V(superseded), V(uninstalled) and V(uninstalling).
    type: list
    elements: str
    default: []
"""

EXAMPLES = r"""
- name: Read a release, whatever its state
  kindred.cluster.helm_info:
    name: shop
    namespace: shop
    release_state: [all]
  register: shop

- name: List the releases of a namespace
  kindred.cluster.helm_info:
    namespace: shop
  register: listed
"""

RETURN = r"""
releases:
  description: The releases in one of the states, each with the keys of RV(status) from C(name) to C(updated).
  type: list
  elements: dict
  returned: without O(release_name)
  version_added: 0.3.0
status:
  description: The release.
  type: dict
  returned: when the release exists in one of the states
  contains:
    name:
      description: The name of the release.
      type: str
    namespace:
      description: Its namespace.
      type: str
    revision:
      description: The number of the revision.
      type: str
    status:
      description: Such as V(deployed), V(failed) or V(uninstalled).
      type: str
    chart:
      description: The chart's name and version, such as V(shop-1.0.0).
      type: str
    app_version:
      description: The chart's C(appVersion).
      type: str
    updated:
      description: When the revision was made.
      type: str
    release_values:
      description: The values that the release was given; with O(get_all_values), all.
      type: dict
    values:
      description: The same as C(release_values).
      type: dict
    manifest:
      description: The release's objects as they were rendered, with the values of Secrets.
      type: list
      elements: dict
    hooks:
      description: The objects that are hooks.
      type: list
      elements: dict
    notes:
      description: The chart's notes.
      type: str
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.helm_info import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
