#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: nova_scheduler_info
short_description: Show the settings that Nova's scheduler reads, where each comes from, and what is wrong with them
version_added: 0.2.0
author: kindred.cluster maintainers (!UNKNOWN)
description:
  - Reads the scheduler's configuration files in Nova's order, and changes nothing. It shows what the scheduler would
    use at its next start.
  - With O(target_release), it also tells what would break after an upgrade.
  - Only the values of Nova's own scheduler options are returned, so no password is.
  - It needs only Python on the host. nova.conf is usually private, so use C(become).
seealso:
  - module: kindred.cluster.nova_scheduler_config
attributes:
  check_mode:
    description: Runs the same in check mode.
    support: full
  diff_mode:
    description: Changes nothing, so there is no diff.
    support: none
options:
  release:
    description:
      - Nova's version (V(29) or V(29.2.0)), OpenStack's (V(2024.1)) or the series (V(caracal)), from Nova 16 on.
      - A release after Nova 34 is checked as 34, with a finding that says so.
    type: raw
    required: true
  target_release:
    description: A later release to check the same files against. The result is in RV(target).
    type: raw
  layout:
    description: Who reads the files.
    type: str
    choices:
      config_dir: Nova.
      kolla: kolla-ansible, as overrides on the deployment host. Its own template and the overrides for single hosts are not read.
    default: config_dir
  path:
    description:
      - The drop-in file, as for M(kindred.cluster.nova_scheduler_config), or nova.conf. It need not exist.
        Nova's other files are looked for in the same tree.
      - The default is C(/etc/nova/nova.conf.d/90-scheduler.conf), or with O(layout=kolla)
        C(/etc/kolla/config/nova/nova-scheduler.conf).
    type: path
  read_order:
    description:
      - The files and folders that the scheduler reads, in order.
      - The default comes from the command line of O(service). Failing that, it is Nova's or kolla-ansible's own order.
    type: list
    elements: path
  service:
    description: The scheduler's systemd unit. Its command line tells which files are read.
    type: str
"""

EXAMPLES = r"""
- name: Read the scheduler's settings, and check them against the next release too
  kindred.cluster.nova_scheduler_info:
    release: "2024.1"
    target_release: "2025.1"
    service: nova-scheduler
  register: scheduler

- name: Show the filters and the file that sets them
  ansible.builtin.debug:
    var: scheduler.settings.filter_scheduler.enabled_filters

- name: Stop if the scheduler would not start after the upgrade
  vars:
    errors: "{{ scheduler.target.findings | selectattr('severity', '==', 'error') }}"
  ansible.builtin.assert:
    that: errors | length == 0
    fail_msg: "{{ errors | map(attribute='message') | join(' ') }}"
"""

RETURN = r"""
release:
  description: The major version of Nova that the files were checked against.
  returned: success
  type: int
settings:
  description:
    - A mapping of options under each of C(filter_scheduler), C(scheduler) and C(metrics).
    - It has each option that a file sets, and always C(enabled_filters), C(available_filters) and C(weight_classes).
      The other options have Nova's defaults.
    - Each has a C(value), the file that wins as C(source) (or V(default)), the C(line) in that file, and the files
      whose value it C(overrides). The value is null if it is empty, invalid, a template or uses a C($variable).
    - Nova adds up all lines of C(available_filters), so its source is the last file that has one.
  returned: success
  type: dict
  sample:
    scheduler:
      max_attempts: {value: 5, source: /etc/nova/nova.conf.d/90-scheduler.conf, line: 3, overrides: [/etc/nova/nova.conf]}
enabled_filters:
  description: The filters that the scheduler would use. Empty if they are set by a template.
  returned: success
  type: list
  elements: str
filters_source:
  description: The file that RV(enabled_filters) comes from, or V(default).
  returned: success
  type: str
rebuild:
  description:
    - RV(enabled_filters) in three lists, by what they do on a rebuild with a new image.
    - C(run) are checked, C(skipped) let the host pass, and C(unknown) are not Nova's own.
  returned: success
  type: dict
findings:
  description: What is wrong, errors first.
  returned: success
  type: list
  elements: dict
  contains:
    severity:
      description: V(error) if the scheduler would not start, otherwise V(warning).
      type: str
    code:
      description:
        - One of V(deprecated), V(filters_unknown), V(ignored_option), V(invalid_value), V(metric_required), V(missing_file),
          V(newer_release), V(no_compute_filter), V(no_effect), V(no_files), V(not_read), V(old_name), V(overridden),
          V(read_order), V(rebuild_unchecked), V(removed_filter), V(syntax), V(unavailable_filter), V(unknown_filter),
          V(unknown_metric), V(unknown_section), V(unknown_weigher) and V(unreadable). Later versions may add more.
      type: str
    message:
      description: The cause and the remedy.
      type: str
    source:
      description: The file, or null.
      type: str
    line:
      description: The line in that file, or null.
      type: int
files:
  description: The files that were read, in order.
  returned: success
  type: list
  elements: str
read_order:
  description: The files and folders that were looked at, in order. Some may not exist.
  returned: success
  type: list
  elements: str
read_order_source:
  description: Where RV(read_order) comes from, which is V(read_order), V(service) or V(default).
  returned: success
  type: str
target:
  description:
    - C(release), C(enabled_filters), C(filters_source), C(rebuild) and C(findings) for O(target_release).
    - Null without that option.
  returned: success
  type: dict
"""


from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.nova_scheduler_info import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
