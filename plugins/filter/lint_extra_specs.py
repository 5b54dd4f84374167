# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: lint_extra_specs
short_description: Name the Nova extra specs that cannot mean what their author thinks
version_added: 0.1.0
author: kindred.cluster maintainers (!UNKNOWN)
description:
  - Finds operators that Nova does not have (C(> 4)), a missing space (C(>=4)), units (C(16Gi)), words that Nova drops,
    misspelt scopes and the like, and says what to write instead.
  - Requirements are read in the scopes C(capabilities) and C(aggregate_instance_extra_specs), and in keys with no
    scope.
  - Keys and values in Nova's other scopes, such as C(hw), C(trait) and C(resources), are checked by the rules of the
    API of Nova 34. A value that it refuses is an error, and a key that it does not know is a warning.
options:
  _input:
    description: The flavor's extra specs.
    type: dict
    required: true
seealso:
  - plugin: kindred.cluster.match_capabilities
    plugin_type: filter
"""

EXAMPLES = r"""
- name: Check a flavor before it is created
  vars:
    specs:
      capabilities:vcpus_total: ">= 4"
      hw:cpu_policy: dedicated
    findings: "{{ specs | kindred.cluster.lint_extra_specs }}"
  ansible.builtin.assert:
    that: findings | selectattr('severity', '==', 'error') | length == 0
    fail_msg: "{{ findings | map(attribute='message') | join(' ') }}"
"""

RETURN = r"""
_value:
  description: The findings, in the order of the specs. One spec can have several.
  type: list
  elements: dict
  contains:
    key:
      description: The spec's key.
      type: str
    requirement:
      description: The spec's value, as text.
      type: str
    severity:
      description: V(error) if the spec cannot work as written, V(warning) if it might be meant.
      type: str
    code:
      description:
        - One of V(at_least), V(bad_separator), V(comma), V(empty_name), V(extra_words), V(invalid_value),
          V(misplaced_operator), V(missing_operand), V(missing_space), V(misspelt_scope), V(no_scope), V(not_a_number),
          V(not_text), V(overridden), V(stray_space), V(text_order), V(unit), V(unknown_field), V(unknown_key) and
          V(unknown_operator). Later versions may add more.
      type: str
    message:
      description: What Nova does with the spec, and what to write instead.
      type: str
"""

from typing import Callable

from ..module_utils._nova.lint import lint_extra_specs
from ..plugin_utils.templating import for_templates


class FilterModule:
    def filters(self) -> dict[str, Callable[..., object]]:
        return {"lint_extra_specs": for_templates(lint_extra_specs)}
