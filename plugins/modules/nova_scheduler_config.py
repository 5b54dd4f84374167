#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: nova_scheduler_config
short_description: Check and deploy the settings of Nova's scheduler as a drop-in file
version_added: 0.1.0
author: kindred.cluster maintainers (!UNKNOWN)
description:
  - Checks filters, weighers, option names and types against a Nova release, and against the other files that Nova
    reads. Then writes them as one marked block, and leaves the rest of the file alone.
  - After a change it restarts the scheduler, if one is named, and puts the old file back if it does not stay up.
  - If the settings of all files together would keep the scheduler from starting, it fails before it writes or
    restarts. When no restart is due, that is a warning.
  - The block holds what the task gives and no more. With no settings it is removed, as is a file left empty.
  - The role C(kindred.cluster.nova_scheduler) calls this module. It needs only Python on the host.
seealso:
  - module: kindred.cluster.nova_scheduler_info
attributes:
  check_mode:
    description: Can run in check mode, where it checks and reports but neither writes nor restarts.
    support: full
  diff_mode:
    description: Shows the block before and after, and nothing else of the file.
    support: full
options:
  release:
    description:
      - Nova's version (V(29) or V(29.2.0)), OpenStack's (V(2024.1)) or the series (V(caracal)), from Nova 16 on.
      - A release after Nova 34 is checked as 34, with a warning.
    type: raw
    required: true
  enabled_filters:
    description:
      - The filters' class names, in order. If left out, the other files or Nova's default decide.
      - This replaces the list in nova.conf. The task fails if that drops a filter that O(remove_filters) does not name.
    type: list
    elements: str
  add_filters:
    description:
      - Filters to add at the end of the list that O(enabled_filters), the other files or Nova's default give.
      - The resulting list is written, so a later change to the list in nova.conf takes effect at the next run.
    type: list
    elements: str
    version_added: 0.2.0
  remove_filters:
    description: Filters to take out of that list.
    type: list
    elements: str
    version_added: 0.2.0
  custom_filters:
    description: Out-of-tree filters to make available beside Nova's own. Enable them in O(enabled_filters) or O(add_filters).
    type: list
    elements: dict
    suboptions:
      class_path:
        description: The class, as C(package.module.Class).
        type: str
        required: true
      run_on_rebuild:
        description: Whether the class sets C(RUN_ON_REBUILD). This serves the report, and does not change the filter.
        type: bool
        default: false
  weighers:
    description:
      - Nova's weighers by class name (V(RAMWeigher)), and others as C(package.module.Class).
        V(nova.scheduler.weights.all_weighers) stands for all of Nova's.
      - If left out, the other files or Nova's default decide.
    type: list
    elements: str
  multipliers:
    description: A number for each weigher, by its class name (C(RAMWeigher)) or the start of its option (C(ram)).
    type: dict
  options:
    description:
      - Other options, as a mapping under each of C(filter_scheduler), C(scheduler) and C(metrics).
      - A null value leaves the option out. Text is literal, so C($name) is not expanded.
    type: dict
  custom_options:
    description: Like O(options), for names that the release does not have. Names and types are not checked.
    type: dict
  layout:
    description: Who reads the file.
    type: str
    choices:
      config_dir: Nova, from a configuration folder.
      kolla: kolla-ansible, as an override on the deployment host.
    default: config_dir
  path:
    description:
      - The file. The default is C(/etc/nova/nova.conf.d/90-scheduler.conf), or with O(layout=kolla)
        C(/etc/kolla/config/nova/nova-scheduler.conf).
      - A new file gets mode 0644 and new folders 0755. An existing file keeps its owner and mode.
    type: path
  read_order:
    description:
      - The files and folders that the scheduler reads, in order, including O(path) or its folder.
      - The default comes from the command line of O(service). Failing that, it is Nova's or kolla-ansible's own order,
        in the tree that holds O(path). A task that restarts the scheduler then fails if the order decides a value.
    type: list
    elements: path
  service:
    description:
      - The systemd unit to restart and watch after a change. A stopped unit is started.
      - Its command line tells which files the scheduler reads. The task fails if O(path) would have no effect.
    type: str
  restart_command:
    description:
      - A command that restarts the scheduler, as a list of words, to use instead of systemctl. No shell reads it.
      - It must also start a scheduler that is down. A reload or SIGHUP does not, so it is refused.
    type: list
    elements: str
  health_command:
    description:
      - The words of a command that succeeds while the scheduler is up.
      - O(restart_command) needs this or O(service). If both are given, both have to show the scheduler as up.
    type: list
    elements: str
  settle:
    description:
      - How many seconds the scheduler must stay up. They count from when O(health_command) succeeds and the main
        process of O(service) has first come to rest.
    type: float
    default: 15
  timeout:
    description: The seconds allowed for each command, and for the scheduler to settle after a restart.
    type: float
    default: 120
"""

EXAMPLES = r"""
- name: Pack instances onto few hosts
  kindred.cluster.nova_scheduler_config:
    release: "2025.1"
    enabled_filters: [ComputeFilter, ComputeCapabilitiesFilter, ImagePropertiesFilter, NUMATopologyFilter]
    multipliers: {ram: -1, cpu: -1}
    options:
      scheduler: {max_attempts: 5}
    service: nova-scheduler

- name: Keep the filters of nova.conf, but add one and drop one that Nova no longer has
  kindred.cluster.nova_scheduler_config:
    release: "2025.1"
    add_filters: [NUMATopologyFilter]
    remove_filters: [AvailabilityZoneFilter]
    service: nova-scheduler

- name: Enable an out-of-tree filter in kolla-ansible's override
  kindred.cluster.nova_scheduler_config:
    release: epoxy
    layout: kolla
    custom_filters:
      - class_path: blazarnova.scheduler.filters.blazar_filter.BlazarFilter
    enabled_filters: [ComputeFilter, ImagePropertiesFilter, BlazarFilter]
"""

RETURN = r"""
path:
  description: The file.
  returned: when the settings are valid
  type: str
release:
  description: The major version of Nova that the settings were checked against.
  returned: when the settings are valid
  type: int
block:
  description: The text of the block that was asked for.
  returned: when the settings are valid
  type: str
enabled_filters:
  description: The filters that the scheduler will use. Empty if another file sets them by a template.
  returned: success
  type: list
  elements: str
filters_source:
  description: Where RV(enabled_filters) comes from, which is V(task), V(default) or the path of another file.
  returned: success
  type: str
lost_filters:
  description: The filters that another file enables and this task's list leaves out, except O(remove_filters).
    If there are any, the task fails.
  returned: when the settings are valid
  type: list
  elements: str
  version_added: 0.2.0
read_order:
  description: The files and folders that the scheduler reads, in order. Some may not exist.
  returned: success
  type: list
  elements: str
  version_added: 0.2.0
read_order_source:
  description: Where RV(read_order) comes from, which is V(read_order), V(service) or V(default).
  returned: success
  type: str
  version_added: 0.2.0
rebuild:
  description: RV(enabled_filters), by what they do on a rebuild with a new image.
  returned: success
  type: dict
  contains:
    run:
      description: The filters that run.
      type: list
      elements: str
    skipped:
      description: The filters that let the host pass unchecked.
      type: list
      elements: str
    unknown:
      description: Filters that are neither in the release nor in O(custom_filters).
      type: list
      elements: str
restarted:
  description: Whether the scheduler was restarted, or in check mode would be.
  returned: always
  type: bool
rolled_back:
  description: Whether the old file was put back. The task has then failed.
  returned: always
  type: bool
"""


from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.nova_scheduler_config import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
