# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  wait_log_lines:
    description:
      - When a wait fails, add this many of the last log lines of each failing container of one Pod to the message.
      - It is off by default, since a log can hold secrets.
    type: int
    default: 0
    version_added: 0.3.0
"""
