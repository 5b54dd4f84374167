# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  wait_fields:
    description:
      - Fields to wait for instead of readiness. All of them must hold, and O(wait_condition) too if it is given.
      - A timeout shows the last value of each field that does not hold.
    type: list
    elements: dict
    version_added: 0.2.0
    suboptions:
      path:
        description:
          - Where the field is, such as V(status.phase), V(metadata.annotations[example.com/key]) or V(status.conditions[type=Ready].status).
          - V([*]) stands for every item of a list, which must have at least one.
        type: str
        required: true
      value:
        description: The value that the field must have. V(3) equals V("3"). Left out, the field only has to exist.
        type: raw
"""
