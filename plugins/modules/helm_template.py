#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: helm_template
short_description: Render a Helm chart
version_added: 0.2.0
description:
  - Renders a chart without a cluster, to text or into a folder.
  - RV(stdout) holds only YAML, so M(kindred.cluster.k8s_bundle) and M(kindred.cluster.k8s) can take it as their definition.
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.helm
  - kindred.cluster.helm.chart
options:
  chart_ref:
    description:
      - A chart's folder or archive, C(REPOSITORY/NAME), the URL of an archive, an C(oci://) address, or a name in O(chart_repo_url).
      - In a task that runs on the controller, a relative path is looked for in the role and beside the playbook.
    type: path
    required: true
  api_versions:
    description: Further API versions that C(.Capabilities.APIVersions) has, such as V(monitoring.coreos.com/v1).
    type: list
    elements: str
    default: []
    version_added: 0.3.0
  kube_version:
    description: The Kubernetes version in C(.Capabilities.KubeVersion), such as V(1.31.0). Without it, the one that helm was built for.
    type: str
    version_added: 0.3.0
  disable_hook:
    description: Leave out the chart's hooks and tests.
    type: bool
    default: false
  include_crds:
    description: Include the chart's C(crds) folder.
    type: bool
    default: false
  insecure_registry:
    description: Do not check the certificate of the server that the chart comes from.
    type: bool
    default: false
  output_dir:
    description: Write a file for each template below this folder. Only files that differ are written, and none is deleted.
    type: path
  release_name:
    description: The release's name in the templates. Without it, V(release-name).
    type: str
    aliases: [name]
  release_namespace:
    description: The release's namespace in the templates.
    type: str
  show_only:
    description: Render only these templates, such as V(templates/deployment.yaml). It cannot go with O(output_dir).
    type: list
    elements: str
    default: []
"""

EXAMPLES = r"""
- name: Render a chart
  kindred.cluster.helm_template:
    chart_ref: charts/shop
    release_name: rendered
    release_namespace: shop
    include_crds: true
    disable_hook: true
  register: chart

- name: Apply the result as a bundle, which prunes what the chart no longer has
  kindred.cluster.k8s_bundle:
    name: rendered
    namespace: shop
    definition: "{{ chart.stdout }}"
"""

RETURN = r"""
command:
  description: helm's command line, for reading. It holds no password.
  type: str
  returned: success
stdout:
  description: The rendered YAML documents, with the values of Secrets. With O(output_dir), the names of the files.
  type: str
  returned: success
stderr:
  description: What helm printed on its error stream.
  type: str
  returned: success
rc:
  description: helm's exit code; 0 if it did not run.
  type: int
  returned: success
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.helm_template import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
