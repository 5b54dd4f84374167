# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  src:
    description: A config file on the controller, in place of O(config) and O(profiles). It is not a template.
    type: str
  config:
    description: The config as a mapping, in the file's spelling. C(apiVersion) and C(kind) may be left out.
    type: dict
  profiles:
    description: Profiles to add after those of O(config).
    type: list
    elements: dict
    suboptions:
      name:
        description: The C(schedulerName) that Pods ask for. Pods that name none get V(default-scheduler).
        type: str
        required: true
      preset:
        description: How the profile scores nodes. Without it the scheduler's defaults apply.
        type: str
        choices:
          spread: Prefer the emptiest node, and spread the replicas of a workload.
          binpack:
            - Prefer the fullest node.
            - Turns off the implicit spreading of replicas and the plugin NodeResourcesBalancedAllocation.
      resources:
        description: The resources by which a node counts as full or empty, in place of C(cpu) and C(memory).
        type: list
        elements: dict
        suboptions:
          name:
            description: A resource, such as V(cpu) or V(nvidia.com/gpu).
            type: str
            required: true
          weight:
            description: Its weight, 1 to 100.
            type: int
            default: 1
      overrides:
        description:
          - Part of a profile in the file's spelling, merged over the preset.
          - The lists C(pluginConfig), C(enabled) and C(disabled) are merged by C(name). Other lists are replaced.
        type: dict
  kubernetes_version:
    description: The version to check for, in quotes. By default that of the image, O(binary) or the running scheduler.
    type: str
  binary:
    description: A kube-scheduler on the task's host, which checks the config too.
    type: str
  feature_gates:
    description: The scheduler's feature gates, each with V(true) or V(false).
    type: dict
    default: {}
  extra_plugins:
    description: The names of plugins that a custom build of the scheduler adds. Their C(args) are not checked.
    type: list
    elements: str
  strict:
    description: Fail on the config's own warnings too. Those about flags and Nodes stay warnings.
    type: bool
    default: false
  ignore:
    description: Rules whose findings are dropped. M(kindred.cluster.kube_scheduler_config) describes them.
    type: list
    elements: str
    choices: [absent-resource, default-profile, flag-conflict, ignored-args, inline-key, lease, missing-pre-step,
      negative-weight, newer-version, no-effect, no-matching-node, no-packing, retry-period, unknown-plugin, unknown-resource, unsafe-filter]
"""
