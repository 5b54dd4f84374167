#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: kube_scheduler_info
short_description: Read a running kube-scheduler's config and plugin evaluations
version_added: 0.1.0
author: kindred.cluster maintainers (!UNKNOWN)
description:
  - Reads C(/configz), C(/metrics), C(/healthz) and C(/readyz) from the host that the task runs on.
  - The user needs C(get) on the non-resource URLs C(/configz) and C(/metrics). The scheduler needs its flags
    C(--authentication-kubeconfig) and C(--authorization-kubeconfig), which kubeadm sets.
requirements:
  - jsonschema, on the controller
attributes:
  check_mode:
    description: It changes nothing, so it runs as usual.
    support: full
  diff_mode:
    description: It changes nothing.
    support: N/A
    details: There is nothing to show.
options:
  url:
    description: The scheduler's secure port.
    type: str
    default: https://127.0.0.1:10259
  kubeconfig:
    description:
      - A kubeconfig on the host, in JSON or as kubeadm and kubectl write it.
      - Only the token or client certificate of its current user is used. Exec plugins are not run.
    type: path
  token:
    description: A bearer token, in place of O(kubeconfig).
    type: str
  client_cert:
    description: A client certificate on the host, in place of O(kubeconfig).
    type: path
  client_key:
    description: The key of O(client_cert).
    type: path
  ca_cert:
    description: A PEM file on the host with the authority of the scheduler's certificate.
    type: path
  validate_certs:
    description:
      - Whether to verify the scheduler's certificate.
      - By default it is verified, except on a loopback address without O(ca_cert), because a scheduler that is given
        no certificate signs its own.
    type: bool
  timeout:
    description: Seconds to wait for each answer.
    type: float
    default: 10
  config:
    description: The wanted config, as a mapping or as the text of a file. RV(drift) is measured from it.
    type: raw
  previous:
    description: The registered result of an earlier reading of the same scheduler.
    type: dict
seealso:
  - module: kindred.cluster.kube_scheduler_config
"""

EXAMPLES = r"""
- name: Read the scheduler and compare it with a file
  kindred.cluster.kube_scheduler_info:
    url: "{{ scheduler_url }}"
    kubeconfig: "{{ admin_kubeconfig }}"
    config: "{{ lookup('ansible.builtin.file', 'kube-scheduler.yaml') }}"
  register: before
  failed_when: before is failed or before.drift != []

- name: Read it again later
  kindred.cluster.kube_scheduler_info:
    url: "{{ scheduler_url }}"
    kubeconfig: "{{ admin_kubeconfig }}"
    previous: "{{ before }}"
  register: after

- name: Show how many nodes were scored by their free resources in between
  ansible.builtin.debug:
    var: after.evaluations['default-scheduler'].Score.NodeResourcesFit.change
"""

RETURN = r"""
config:
  description: The live config in the file's spelling, with its defaults. An extender's C(keyData) is masked.
  returned: success
  type: dict
drift:
  description:
    - The settings in which O(config), with the defaults of the scheduler's version, differs from the live config.
    - It is null without O(config). On a version newer than 1.34, only the settings that O(config) states are compared.
  returned: success
  type: list
  elements: dict
  contains:
    path:
      description: The setting. Profiles and C(pluginConfig) entries go by name.
      type: str
      sample: profiles[default-scheduler].pluginConfig[NodeResourcesFit].args.scoringStrategy.type
    wanted:
      description: Its value in O(config), or null if it is unset or zero.
      type: raw
    live:
      description: Its value in the scheduler, or null if it is unset or zero.
      type: raw
evaluations:
  description:
    - C(scheduler_plugin_evaluation_total) by profile, then extension point (C(PreFilter), C(Filter), C(PreScore),
      C(Score)), then plugin. Each plugin has C(count), C(change) and C(state).
    - C(change) is the rise since O(previous), or since the start if the scheduler restarted. It is null without
      O(previous).
    - C(state) is V(evaluated); V(skipped), enabled but needed by no Pod so far; V(idle), enabled in a profile that has
      tried no Pod, as on a standby; or V(disabled).
  returned: success
  type: dict
  sample: {default-scheduler: {Score: {NodeResourcesFit: {state: evaluated, count: 18, change: 3}}}}
healthy:
  description: Whether the scheduler's health and readiness checks pass.
  returned: success
  type: bool
leader:
  description: Whether this process schedules, because it holds the Lease or elects no leader.
  returned: success
  type: bool
reachable:
  description: Whether anything answered at O(url).
  returned: success, and when the task fails because nothing answered
  type: bool
restarted:
  description: Whether this is another process than that of O(previous). It is null without O(previous).
  returned: success
  type: bool
started_at:
  description: When the process started, in seconds since 1970.
  returned: success
  type: float
version:
  description: The scheduler's version.
  returned: success
  type: str
  sample: v1.34.3
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.kube_scheduler_info import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
