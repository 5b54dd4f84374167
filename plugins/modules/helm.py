#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: helm
short_description: Install, upgrade or uninstall a Helm release
version_added: 0.2.0
description:
  - Runs Helm 3 or 4 when the chart's content, its version or the merged values differ from the deployed release, or when the last try failed.
  - Check mode and diff mode show the objects that would change, with the values of Secrets hidden. They need no plugin.
  - When a wait or a hook fails, the message names the objects and their reasons.
  - An object that is missing, or a field of the chart's that has another value, is put back as it was deployed, with no new revision.
  - The CRDs in the chart's C(crds) folders are brought up to date first, unless that would remove a version or a field.
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.helm
  - kindred.cluster.helm.release
  - kindred.cluster.helm.connection
  - kindred.cluster.helm.chart
  - kindred.cluster.cluster
  - kindred.cluster.wait_logs
options:
  chart_ref:
    description:
      - A chart's folder or archive, C(REPOSITORY/NAME), the URL of an archive, an C(oci://) address, or a name in O(chart_repo_url).
      - In a task that runs on the controller, a relative path is looked for in the role and beside the playbook.
      - Required with O(release_state=present).
    type: path
  release_state:
    description: Whether the release is to be installed or not.
    type: str
    choices: [present, absent]
    default: present
    aliases: [state]
  atomic:
    description: Wait as with O(wait). If the upgrade fails, roll it back; if the first install fails, uninstall it.
    type: bool
    default: false
  cleanup_on_fail:
    description: Delete the objects that a failed upgrade created.
    type: bool
    default: false
  create_namespace:
    description: Create the release's namespace when the release is installed, if it is missing.
    type: bool
    default: false
  disable_hook:
    description: Run none of the chart's hooks.
    type: bool
    default: false
  force:
    description:
      - In an upgrade, replace objects instead of patching them. With Helm 4 this turns server-side apply off.
      - It does not upgrade a release that is unchanged.
    type: bool
    default: false
  force_conflicts:
    description: In an upgrade, take over fields that another field manager owns. Needs Helm 4, and turns server-side apply on.
    type: bool
    default: false
  force_crds:
    description: Write the chart's CRDs even if that removes a version or a field, or if they belong to another release or a bundle.
    type: bool
    default: false
    version_added: 0.3.0
  ignore_fields:
    description:
      - Fields whose other value is no drift, and which a repair leaves alone. The items are those of M(kindred.cluster.k8s_bundle).
      - An upgrade is helm's own, and writes all that the chart sets.
    type: list
    elements: dict
    default: []
    version_added: 0.3.0
    suboptions:
      kind:
        description: The objects' Kind, plural or short name, perhaps with C(.GROUP).
        type: str
        required: true
      name:
        description: Only the object of this name.
        type: str
      namespace:
        description: Only the objects in this namespace.
        type: str
      paths:
        description: The fields, such as V(spec.replicas).
        type: list
        elements: str
        required: true
  repair_drift:
    description: Compare the release's objects with the cluster, and put back what is missing or was edited.
    type: bool
    default: true
    version_added: 0.3.0
  history_max:
    description: How many revisions to keep; V(0) keeps all. Without it, helm keeps 10.
    type: int
  insecure_skip_tls_verify:
    description: Do not check the certificate of the server that the chart comes from. For the cluster's, see O(validate_certs).
    type: bool
    default: false
    aliases: [skip_tls_certs_check]
  post_renderer:
    description:
      - A program (Helm 3) or a plugin (Helm 4) that edits the rendered manifest.
      - With it, every run renders the chart, and a difference in the result counts as a change.
    type: str
  purge:
    description: With O(release_state=absent), remove the release's history too, also one that an earlier task kept.
    type: bool
    default: true
  replace:
    description: Install again over a release that failed or was uninstalled. A deployed release is upgraded as usual.
    type: bool
    default: false
  reset_values:
    description: Upgrade with only the task's values. That is the default, unless O(reuse_values) or O(reset_then_reuse_values) is set.
    type: bool
  reuse_values:
    description: Lay the task's values over those of the deployed release, including the defaults of its chart.
    type: bool
  reset_then_reuse_values:
    description: Lay the task's values over those given to the deployed release, with the defaults of the new chart. Needs Helm 3.14.
    type: bool
    default: false
  server_side:
    description: Whether helm uses server-side apply. V(auto) keeps the release's last method. Needs Helm 4.
    type: str
    choices: [auto, "true", "false"]
  skip_crds:
    description: Neither install nor update the CRDs in the chart's C(crds) folders.
    type: bool
    default: false
  skip_schema_validation:
    description: Do not check the values against the chart's schema. Needs Helm 3.16.
    type: bool
    default: false
  take_ownership:
    description: Make objects that already exist a part of the release. Needs Helm 3.17.
    type: bool
    default: false
  timeout:
    description: How long helm waits for each hook and for O(wait), such as V(90s) or V(10m). A bare number is seconds. Without it, 5 minutes.
    type: str
  wait:
    description: Wait until the objects are ready, or with O(release_state=absent) until they are gone. An unchanged release is waited for too.
    type: bool
    default: false
  wait_for_jobs:
    description: With O(wait), also wait until the release's Jobs are complete.
    type: bool
    default: false
  wait_timeout:
    description: An older name of O(timeout). Give only one of them.
    type: str
"""

EXAMPLES = r"""
- name: Install a chart from a folder, and roll back if it does not become ready
  kindred.cluster.helm:
    name: shop
    namespace: shop
    create_namespace: true
    chart_ref: charts/shop
    values:
      greeting: Welcome
    atomic: true
    timeout: 3m

- name: Change one value, and keep the others
  kindred.cluster.helm:
    name: shop
    namespace: shop
    chart_ref: shop
    chart_repo_url: https://charts.example.com
    chart_version: 1.0.0
    reuse_values: true
    set_values:
      - value: replicas=3

- name: Uninstall it
  kindred.cluster.helm:
    name: shop
    namespace: shop
    state: absent
    wait: true
"""

RETURN = r"""
status:
  description:
    - The release as the task leaves it; empty if there is none.
    - In check mode, the revision that an install or upgrade would make.
  type: dict
  returned: success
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
    appversion:
      description: The same as C(app_version).
      type: str
    release_values:
      description: The values that the release was given, merged, without the chart's defaults. Left out when the task fails.
      type: dict
    values:
      description: The same as C(release_values).
      type: dict
drift:
  description: The objects that differed from the deployed revision.
  type: list
  elements: dict
  returned: success
  version_added: 0.3.0
  contains:
    api_version:
      description: The object's API version.
      type: str
    kind:
      description: Its kind.
      type: str
    namespace:
      description: Its namespace, if it has one.
      type: str
    name:
      description: Its name.
      type: str
    action:
      description: V(created), V(updated), V(failed), or V(kept) for one that is left as it is.
      type: str
    fields:
      description: The paths that were changed.
      type: list
      elements: str
    reason:
      description: Why it was kept, or failed.
      type: str
crds:
  description: The CRDs of the C(crds) folders that were written or kept back, with the keys of RV(drift).
  type: list
  elements: dict
  returned: success
  version_added: 0.3.0
command:
  description: helm's command line, for reading. It holds no password and no value.
  type: str
  returned: success
stdout:
  description: What helm printed. Empty if it did not run.
  type: str
  returned: success
stderr:
  description: What helm printed on its error stream.
  type: str
  returned: success
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.helm import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
