#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: kube_scheduler_config
short_description: Check a kube-scheduler config and write it
version_added: 0.1.0
author: kindred.cluster maintainers (!UNKNOWN)
description:
  - Checks a KubeSchedulerConfiguration for what kube-scheduler refuses, and for what it accepts but is wrong.
    The checks run on the controller and need no binary.
  - Writes it atomically if there is no error. A file that means the same to the scheduler is left as it is.
  - The scheduler never reloads its file. The role C(kindred.cluster.kube_scheduler) restarts it and proves the result.
requirements:
  - jsonschema, on the controller
extends_documentation_fragment:
  - kindred.cluster.kube_scheduler
attributes:
  check_mode:
    description: Runs every check and predicts the change.
    support: full
  diff_mode:
    description: Shows the old and the new file, without extenders' private keys.
    support: full
options:
  dest:
    description:
      - The file on the host. Its folder must exist. A symbolic link is followed.
      - Without it the config is only checked.
    type: path
  src:
    description:
      - A YAML or JSON file on the controller, found as M(ansible.builtin.copy) finds it. It is not a template.
      - Its settings are written, not its comments or layout.
      - Give O(src), O(content), or one or both of O(config) and O(profiles).
    type: path
  content:
    description: The text of such a file, for example from a template lookup.
    type: str
  defaults:
    description: Settings in the file's spelling that apply where the config, from any source, gives none.
    type: dict
  kubernetes_version:
    description:
      - The version to check for, such as V(1.30) or V(v1.34.3). Quote it, or YAML reads V(1.30) as V(1.3).
      - The default is the version of O(binary), or else 1.34.
      - The module knows 1.29 to 1.36, and checks a newer version by the rules of 1.36. Above 1.34, O(binary) overrules it.
    type: str
  scheduler:
    description: The scheduler's place in the cluster. Without it, a missing C(default-scheduler) is only a warning.
    type: str
    choices:
      main: It must have the profile C(default-scheduler).
      second: It must not have that profile, nor the main scheduler's Lease.
  binary:
    description: A kube-scheduler on the host, which checks the config too. It reaches no cluster and opens no port.
    type: path
  strict:
    description: Fail on warnings too.
    type: bool
    default: false
  ignore:
    description:
      - Rules whose findings are dropped. What the binary refuses is an error of the rule C(refused), which cannot be ignored.
      - The last three are the role's checks against hosts and Nodes. O(strict) leaves their warnings as they are.
    type: list
    elements: str
    choices:
      missing-pre-step: An error. A plugin's preFilter or preScore is off, and its filter or score needs it.
      retry-period: An error. C(renewDeadline) is not above 1.2 times C(retryPeriod).
      lease: An error. A second scheduler has the main one's Lease, or the name is invalid.
      default-profile: An error, or a warning without O(scheduler). The main scheduler lacks C(default-scheduler), or a second one has it.
      inline-key: An error. An extender's private key is in the config, where C(/configz) shows it.
      unknown-plugin: A warning. A plugin's name is misspelt.
      unknown-resource: A warning. A resource's name is misspelt.
      ignored-args: A warning. The scheduler never uses these arguments.
      no-effect: A warning. The scheduler never uses this setting.
      no-packing: A warning. C(MostAllocated) has the default spreading left on.
      unsafe-filter: A warning. The filter for resources, taints, node selectors or cordons is off.
      negative-weight: A warning. The scheduler would prefer the worst nodes.
      newer-version: A warning. The version is above 1.36.
      no-matching-node: A warning. An C(addedAffinity) matches no Node.
      absent-resource: A warning. No Node offers a scored resource.
      flag-conflict: A warning that a flag and the config disagree, or an error if the flag overrides a value that you state.
  mode:
    description:
      - The file's permissions, as for M(ansible.builtin.file).
      - Without it an existing file keeps its own. A new one gets V(0644), or V(0600) if it holds a private key.
    type: raw
  owner:
    description: The user who owns the file.
    type: str
  group:
    description: The group that owns the file.
    type: str
seealso:
  - module: kindred.cluster.kube_scheduler_info
"""

EXAMPLES = r"""
- name: Spread by default, and pack the Pods that ask for gpu-packer
  kindred.cluster.kube_scheduler_config:
    dest: "{{ config_dir }}/kube-scheduler.yaml"
    kubernetes_version: "1.34"
    config:
      clientConnection:
        kubeconfig: /etc/kubernetes/scheduler.conf
    profiles:
      - name: default-scheduler
        preset: spread
      - name: gpu-packer
        preset: binpack
        resources:
          - {name: nvidia.com/gpu, weight: 5}
          - {name: cpu}
        overrides:
          percentageOfNodesToScore: 100

- name: Only check a file, with the real binary too, and allow no warning
  kindred.cluster.kube_scheduler_config:
    src: kube-scheduler.yaml
    binary: kube-scheduler
    strict: true
"""

RETURN = r"""
findings:
  description: What the checks found. Warnings are also shown as Ansible's warnings.
  returned: always, also on failure
  type: list
  elements: dict
  contains:
    severity:
      description: V(error) if the scheduler would refuse the config or stop scheduling, else V(warning).
      type: str
    rule:
      description: V(refused) for what the binary refuses, else one of the choices of O(ignore).
      type: str
    path:
      description: The field, or empty for the whole file.
      type: str
      sample: profiles[0].pluginConfig[0].name
    message:
      description: The mistake and its remedy.
      type: str
      sample: This is ignored. Kubernetes 1.34 has no plugin 'NodeResourceFit'. Did you mean NodeResourcesFit?
config:
  description: The config, with presets and O(defaults) applied. An extender's C(keyData) is masked.
  returned: success
  type: dict
content:
  description: RV(config) as the text of a file.
  returned: success
  type: str
kubernetes_version:
  description: The version that the config was checked for.
  returned: when the config could be read
  type: str
  sample: "1.34"
dest:
  description: The path of the file.
  returned: success, with O(dest)
  type: str
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.kube_scheduler_config import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
