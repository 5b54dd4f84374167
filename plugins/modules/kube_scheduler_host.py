#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: kube_scheduler_host
short_description: A step of the kube_scheduler role, to change or check one host
version_added: 0.2.0
author: kindred.cluster maintainers (!UNKNOWN)
description:
  - The role C(kindred.cluster.kube_scheduler) is built on these steps, and adds the locks, the order of the hosts and the canary.
    Use the role unless you need another order.
  - A rollout is V(check), V(write), V(verify) and V(finish). After a failure, V(restore) and V(verify_restored) undo it.
  - With O(setup=service), restart the service yourself after a V(write) or V(restore) that reports a change.
  - The host needs only Python 3.9.
extends_documentation_fragment:
  - kindred.cluster.kube_scheduler
attributes:
  check_mode:
    description: V(check) predicts the whole rollout, and the other steps are skipped.
    support: full
  diff_mode:
    description: Shows the changes to the config and the manifest, without extenders' private keys.
    support: full
options:
  step:
    description: What to do.
    type: str
    default: check
    choices:
      check: Check the config and the scheduler's flags, and find out what is due.
      write: Keep the old files, and write the new ones.
      verify: Wait for a healthy scheduler, and compare its live config with the wanted one.
      restore: Put back the files of an unfinished rollout.
      verify_restored: Wait for the old scheduler, and end the rollout.
      finish: End the rollout.
  setup:
    description: Whether the scheduler is kubeadm's static Pod or a system service.
    type: str
    required: true
    choices: [kubeadm, service]
  plan:
    description: The registered result of V(check). Every other step needs it.
    type: dict
  previous:
    description: The registered result of V(write) or V(restore). With it, the step after waits for a new process.
    type: dict
  unproven:
    description: Hosts that no canary has proven. V(finish) warns of them.
    type: list
    elements: str
  endpoint:
    description: How the host reaches the scheduler. Without credentials, those of C(/etc/kubernetes/admin.conf) are used.
    type: dict
    suboptions:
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
        description: A bearer token, in place of O(endpoint.kubeconfig).
        type: str
      client_cert:
        description: A client certificate on the host, in place of O(endpoint.kubeconfig).
        type: path
      client_key:
        description: The key of O(endpoint.client_cert).
        type: path
      ca_cert:
        description: A PEM file on the host with the authority of the scheduler's certificate.
        type: path
      validate_certs:
        description:
          - Whether to verify the scheduler's certificate.
          - By default it is verified, except on a loopback address without O(endpoint.ca_cert), because a scheduler that is given
            no certificate signs its own.
        type: bool
      timeout:
        description: Seconds to wait for each answer.
        type: float
        default: 10
  timeout:
    description: The seconds to wait for the scheduler. V(verify_restored) waits at least 120.
    type: int
    default: 180
  config_path:
    description: The config file. A service's C(--config) flag must name it.
    type: str
    default: /etc/kubernetes/kube-scheduler-config.yaml
  state_dir:
    description: The folder for the old files and the record of the rollout.
    type: str
    default: /var/lib/kindred-cluster/kube-scheduler
  manifest_path:
    description: The static Pod's manifest.
    type: str
    default: /etc/kubernetes/manifests/kube-scheduler.yaml
  service:
    description: The name of the system service.
    type: str
    default: kube-scheduler
  log_command:
    description: A command that prints the end of the scheduler's log. By default the journal or C(/var/log/pods) is read.
    type: list
    elements: str
  request:
    description: The module's part on the controller sets this for its part on the host. Leave it out.
    type: dict
"""

EXAMPLES = r"""
- name: Find out whether this config would restart the scheduler
  kindred.cluster.kube_scheduler_host:
    setup: kubeadm
    profiles:
      - {name: default-scheduler, preset: binpack}
  register: plan
"""

RETURN = r"""
due:
  description: Whether there is a change to make or a killed rollout to complete.
  returned: from V(check)
  type: bool
restart:
  description: Whether the scheduler needs a restart.
  returned: from V(check)
  type: bool
unfinished:
  description: Whether a killed rollout has left its record.
  returned: from V(check)
  type: bool
healthy:
  description: Whether the scheduler is healthy now.
  returned: from V(check)
  type: bool
started_at:
  description: When its process started, or null if it is down.
  returned: from V(check)
  type: float
findings:
  description: What the checks found, in the form of RV(kindred.cluster.kube_scheduler_config#module:findings).
  returned: from V(check)
  type: list
  elements: dict
expected:
  description: The config that the scheduler will run with, given its flags. An extender's C(keyData) is masked.
  returned: from V(check)
  type: dict
found:
  description: The C(version) and the C(kubeconfig) that the host was found to use.
  returned: from V(check)
  type: dict
kubernetes_version:
  description: The version that the config was checked for.
  returned: from V(check)
  type: str
config_path:
  description: The config file.
  returned: from V(check)
  type: str
profiles:
  description: The names of the wanted profiles.
  returned: from V(check)
  type: list
  elements: str
served_profiles:
  description: The names of the profiles that the scheduler has now, or null if it is down.
  returned: from V(check)
  type: list
  elements: str
lease:
  description: The C(name) and C(namespace) of the scheduler's Lease.
  returned: from V(check)
  type: dict
replaced:
  description: When the process started that must now be replaced, or null.
  returned: from V(write) and V(restore)
  type: float
leader:
  description: Whether this scheduler is the one that binds Pods.
  returned: from V(verify)
  type: bool
log:
  description: The end of the scheduler's log before the files were put back.
  returned: from V(restore)
  type: str
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.kube_scheduler_host import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
