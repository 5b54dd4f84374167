# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: extra_spec
short_description: Whether a value meets the requirement of a Nova extra spec
version_added: 0.1.0
author: kindred.cluster maintainers (!UNKNOWN)
description:
  - Gives the result that Nova's scheduler gives, and fails with the cause where Nova raises an exception.
  - The first word of the requirement is its operator. C(=) and C(>=) (both mean at least), C(<=), C(==) and C(!=)
    compare numbers. C(s==), C(s!=), C(s<), C(s<=), C(s>) and C(s>=) compare text. C(<in>) and C(<all-in>) look for one
    or for every word in the value. C(<or> a <or> b) lists choices. With any other first word, the whole requirement
    has to equal the value, so C(> 4) and C(>=4) compare nothing.
  - A number with a unit, such as C(16Gi), is an error on either side. A comparison of text uses only the first word after the operator.
    C(<in> avx) is met by C(avx2). In a list of choices, Nova skips every second word unchecked.
positional: requirement
options:
  _input:
    description:
      - The value to test. It is not converted, so the number V(4) does not equal the text C(4), and C(<in>) on a list
        looks for a whole item.
      - ComputeCapabilitiesFilter turns each value into text first. P(ansible.builtin.string#filter) does the same.
    type: raw
    required: true
  requirement:
    description: The value of the extra spec.
    type: str
    required: true
seealso:
  - plugin: kindred.cluster.match_capabilities
    plugin_type: filter
  - plugin: kindred.cluster.lint_extra_specs
    plugin_type: filter
"""

EXAMPLES = r"""
- name: Test values as Nova would
  ansible.builtin.assert:
    that:
      - 8 is kindred.cluster.extra_spec('>= 4')
      - 8 is not kindred.cluster.extra_spec('> 4')  # > is not one of Nova's operators
      - "'a100' is kindred.cluster.extra_spec('<or> h100 <or> a100')"
      - "[2, 4, 8] | select('kindred.cluster.extra_spec', '= 4') == [4, 8]"
"""

RETURN = r"""
_value:
  description: Whether the value meets the requirement.
  type: bool
"""

from typing import Callable

from ..module_utils._nova.operators import Requirement
from ..plugin_utils.templating import for_templates


def extra_spec(value: object, requirement: object) -> bool:
    return Requirement.parse(requirement).matches(value)


class TestModule:
    def tests(self) -> dict[str, Callable[..., bool]]:
        return {"extra_spec": for_templates(extra_spec)}
