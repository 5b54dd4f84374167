# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
requirements:
  - helm >= 3.13, on the host that runs the task
  - PyYAML >= 6.0
options:
  binary_path:
    description: The path of the helm program. Without it, helm is looked for on E(PATH).
    type: path
"""

    RELEASE = r"""
options:
  release_name:
    description: The name of the release.
    type: str
    required: true
    aliases: [name]
  release_namespace:
    description: The namespace of the release.
    type: str
    required: true
    aliases: [namespace]
"""

    # List it before kindred.cluster.cluster: the first fragment to give an option wins.
    CONNECTION = r"""
options:
  kubeconfig:
    description:
      - A kubeconfig, as a path, as several paths joined by V(:), or as a mapping. Falls back on E(K8S_AUTH_KUBECONFIG).
      - It is chosen as in M(kindred.cluster.k8s). helm gets the cluster and the user that result from all connection options.
    type: raw
    aliases: [kubeconfig_path]
  context:
    description: The kubeconfig context to use instead of the current one. Falls back on E(K8S_AUTH_CONTEXT).
    type: str
    aliases: [kube_context]
"""

    UNUSED_CONNECTION = r"""
options:
  kubeconfig:
    description: Not used. This module reaches no cluster, and takes the option so that C(module_defaults) for the group C(helm) can set it.
    type: raw
    aliases: [kubeconfig_path]
  context:
    description: Not used, like O(kubeconfig).
    type: str
    aliases: [kube_context]
  host:
    description: Not used, like O(kubeconfig).
    type: str
  api_key:
    description: Not used, like O(kubeconfig).
    type: str
  validate_certs:
    description: Not used, like O(kubeconfig).
    type: bool
    aliases: [verify_ssl]
  ca_cert:
    description: Not used, like O(kubeconfig).
    type: path
    aliases: [ssl_ca_cert]
"""

    CHART = r"""
options:
  chart_repo_url:
    description:
      - The URL of the chart repository, or the C(oci://) path, in which O(chart_ref) is the name of a chart.
      - A user and password in the URL are taken out of it, and reach helm in memory.
    type: str
  chart_version:
    description: The version of a chart in a repository or registry, or a range such as V(^2.1). Without it, the newest stable version is used.
    type: str
  dependency_update:
    description: Run C(helm dependency update) on the chart's folder first. In check mode this is done in a copy of the folder.
    type: bool
    default: false
    aliases: [dep_up]
  plain_http:
    description: Reach an OCI registry over HTTP instead of HTTPS.
    type: bool
    default: false
  update_repo_cache:
    description: Run C(helm repo update) first, in check mode too. It does not count as a change.
    type: bool
    default: false
  release_values:
    description: Values for the chart. They override O(values_files), and appear on no command line.
    type: dict
    default: {}
    aliases: [values]
  values_files:
    description:
      - Paths of values files on the host that runs the task, or URLs. A later file overrides an earlier one.
      - In a task that runs on the controller, a relative path is looked for in the role and beside the playbook, and the file may be vaulted.
    type: list
    elements: raw
    default: []
  set_values:
    description:
      - Assignments in Helm's own C(--set) syntax. They override O(release_values).
      - Texts reach helm in memory. Numbers and booleans are on its command line, the only place where it takes a whole number.
      - A number under a name such as C(password) or C(token) is passed as a text.
    type: list
    elements: dict
    suboptions:
      value:
        description: The assignment, such as V(image.tag=1.2).
        type: str
        required: true
      value_type:
        description: Whether it goes to C(--set), C(--set-string), C(--set-json) or C(--set-file).
        type: str
        choices: [raw, string, json, file]
        default: raw
"""
