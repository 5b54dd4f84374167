#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: software_config_info
short_description: Explain what Heat's software-config agents make of a server, and why a deployment is stuck
version_added: 0.1.0
author: kindred.cluster maintainers (!UNKNOWN)
description:
  - Reads the files of os-collect-config, os-apply-config and heat-config. It changes nothing, runs no agent and does
    not contact Heat, so it shows what the agent last collected.
  - Most of those files are private to root, so use C(become).
options:
  root:
    description:
      - The directory that stands for C(/), such as a mounted disk. It must exist.
      - Paths in the result are as seen from inside it, and symlinks are followed inside it.
    type: path
    default: /
  show_values:
    description:
      - Also return the merged values. They include credentials, so set C(no_log) on the task.
    type: bool
    default: false
  hook_timeout:
    description:
      - First wait up to this many seconds until no deployment is running, and warn if one still is.
        Use it before you restart the agent, since a restart kills the hook.
      - A deployment is running while C(os-refresh-config) or C(55-heat-config) has a process. If O(root) has no
        C(/proc), it is running while it has a mark and no result.
    type: float
    version_added: 0.2.0
attributes:
  check_mode:
    description: Runs the same in check mode, except that it does not wait.
    support: full
  diff_mode:
    description: Changes nothing, so there is no diff.
    support: none
seealso:
  - module: kindred.cluster.software_config_layout
"""

EXAMPLES = r"""
- name: Look at a server whose stack hangs
  kindred.cluster.software_config_info:
  register: agents

- name: Say what is wrong and what to do
  ansible.builtin.debug:
    msg: "{{ item.message }} {{ item.remedy }}"
  loop: "{{ agents.findings }}"
  loop_control:
    label: "{{ item.code }}"

- name: Wait up to five minutes for a running deployment
  kindred.cluster.software_config_info:
    hook_timeout: 300

- name: Read the merged data of a mounted disk
  kindred.cluster.software_config_info:
    root: /mnt/image
    show_values: true
  register: disk
  no_log: true
"""

RETURN = r"""
hook:
  description: What was running when the wait ended. V(null) without O(hook_timeout).
  returned: success
  type: dict
  version_added: 0.2.0
  contains:
    running:
      description: Whether a deployment is still running.
      type: bool
    deployments:
      description: If so, the names of the deployments that have started and have no result.
      type: list
      elements: str
    runs_this_task:
      description: Whether this task was itself started by a hook. The module then warns and does not wait.
      type: bool
collectors:
  description: The collectors that C(/etc/os-collect-config.conf) names, or else the agent's default ones.
  returned: success
  type: list
  elements: str
sources:
  description: The files that os-apply-config merges, lowest first.
  returned: success
  type: list
  elements: dict
  contains:
    path:
      description: The file.
      type: str
    kind:
      description:
        - V(fallback) is a fixed path that is always read. The others are files in the agent's cache.
        - V(stale) is the copy of a local file that is gone.
      type: str
      choices: [fallback, collector, deployment, local, stale]
    origin:
      description: The file in C(local-data) that this one caches, or V(null).
      type: str
    state:
      description:
        - V(ignored) is JSON that is no mapping.
        - With an V(invalid) source os-apply-config renders nothing; this module merges the rest.
      type: str
      choices: [merged, ignored, missing, invalid, unreadable]
winners:
  description: Each key of the merged data, down to the values that are not mappings, with the file that wins it.
  returned: success
  type: list
  elements: dict
  contains:
    key:
      description: The keys, joined by dots. One that holds a dot or another unusual character is in double quotes.
      type: str
      sample: os-collect-config.polling_interval
    source:
      description: The file that wins.
      type: str
    overrides:
      description: The lower files that set the key too.
      type: list
      elements: str
    value:
      description: The value.
      returned: when O(show_values=true)
      type: raw
deployments:
  description: The deployments that Heat sent, and any others in the merged data.
  returned: success
  type: list
  elements: dict
  contains:
    id:
      description: The id of its config.
      type: str
    name:
      description: Its name.
      type: str
    group:
      description: The group that selects its hook; for a software component, the tool of the current action.
      type: str
    state:
      description:
        - V(not_merged) is collected, but not in the agent's list of sources. V(shadowed) is erased by a later source.
        - V(templated) needs no hook, since os-apply-config merges its config. V(skipped) is a software component with
          nothing to do for the stack's action.
        - V(never_signalled) is like V(templated), but Heat waits for a signal that nothing will send.
        - V(no_hook) has no hook for its group. V(pending) has one that has not run.
        - V(started) is marked and has no result yet. V(succeeded) and V(failed) follow the hook's status code and error outputs.
        - V(unknown) has a mark that cannot be read.
      type: str
      choices: [not_merged, shadowed, templated, never_signalled, skipped, no_hook, pending, started, succeeded, failed, unknown]
    source:
      description: The file that lists it.
      type: str
    mark:
      description: The file that keeps it from running again, or V(null).
      type: str
    status_code:
      description: The status code that its hook gave, or V(null).
      type: int
    error_outputs:
      description: The names of the outputs marked C(error_output) that its hook wrote. Heat fails it for any of them.
      type: list
      elements: str
      version_added: 0.3.0
findings:
  description: What is wrong, errors first. Empty on a healthy server.
  returned: success
  type: list
  elements: dict
  contains:
    code:
      description: A fixed name for the kind of fault. Later versions may add more.
      type: str
      choices: [boot_data_disagrees, boot_data_in_local_data, boot_data_is_directory, boot_data_missing,
        collectors_default, collectors_invalid, config_will_be_overwritten, credentials_exposed, deployment_failed,
        deployment_unfinished, deployments_shadowed, hook_missing, local_collector_off, local_data_backup_file,
        local_data_dangling_symlink, local_data_invalid, local_data_is_file, local_data_name_clash, local_data_skipped,
        local_data_world_writable, local_data_would_be_moved, local_data_wrong_owner, nothing_collected, signal_missing,
        source_invalid, source_list_invalid, stale_cache, unreadable]
      sample: boot_data_in_local_data
    severity:
      description: An V(error) stops an agent, loses data or fails a deployment.
      type: str
      choices: [error, warning]
    path:
      description: The file concerned.
      type: str
    message:
      description: The fault and its effect.
      type: str
    remedy:
      description: What to do.
      type: str
merged:
  description: The merged data with O(show_values=true), and otherwise V(null).
  returned: success
  type: dict
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.software_config_info import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
