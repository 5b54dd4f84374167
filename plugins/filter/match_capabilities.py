# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: match_capabilities
short_description: Which hosts meet a flavor's extra specs, and why the others do not
version_added: 0.1.0
author: kindred.cluster maintainers (!UNKNOWN)
description:
  - Follows the scopes and lookups of Nova's ComputeCapabilitiesFilter on any mapping, such as a Nova host state,
    Ansible's facts or a Kubernetes Node.
  - C(capabilities:a:b) looks for C(a) in the host and then in its C(stats), and for C(b) in the mapping or JSON text
    found there. A missing or null value fails. A key with no scope counts only if the host has it. Other scopes are ignored,
    except that C(hw:maxphysaddr_bits) is a minimum for C(capabilities:cpu_info:maxphysaddr:bits), as from Nova 29 on.
  - Hosts from Nova's C(os-hypervisors/detail), C(openstack hypervisor list) or C(show), or C(openstack.cloud.resources)
    are judged under the scheduler's names for their fields, such as C(vcpus_total) for C(vcpus). They lack C(stats) and
    some fields, and the verdict on those is unknown.
  - The value is turned into text and compared as by P(kindred.cluster.extra_spec#test).
notes:
  - Nova also finds Python's own attributes, such as C(features:count). This filter takes them for missing.
  - On thousands of hosts, select what you need in the same expression. Storing every verdict is the slow part.
positional: extra_specs
options:
  _input:
    description: The hosts, as a list of mappings, as a mapping of names to mappings, or as the whole answer of Nova's API.
    type: raw
    required: true
  extra_specs:
    description: The flavor's extra specs. Numbers and booleans are taken as their text.
    type: dict
    required: true
  rebuild:
    description: Judge a rebuild. Nova does not run this filter on one, so every host passes, and the result says why.
    type: bool
    default: false
  errors:
    description: What to do when Nova would raise an exception on a host, which fails its whole request.
    type: str
    choices:
      raise: Fail, and name the host, the spec and the cause.
      report: Let that host fail, with the status V(error) for the spec.
    default: raise
seealso:
  - plugin: kindred.cluster.lint_extra_specs
    plugin_type: filter
"""

EXAMPLES = r"""
- name: Find the hosts for a flavor, and the reason against the others
  vars:
    compute_hosts:
      - {host: big, free_ram_mb: 65536, cpu_info: '{"features": ["aes", "avx2"]}'}
      - {host: small, free_ram_mb: 2048, cpu_info: '{"features": ["aes"]}'}
    specs:
      capabilities:free_ram_mb: ">= 4096"
      capabilities:cpu_info:features: <all-in> aes avx2
    verdicts: "{{ compute_hosts | kindred.cluster.match_capabilities(specs) }}"
  ansible.builtin.assert:
    that:
      - verdicts | selectattr('passes') | map(attribute='name') == ['big']
      - "verdicts[1].reason == 'capabilities:free_ram_mb: 2048 is not at least 4096'"

- name: Match Kubernetes Nodes
  vars:
    nodes:
      - metadata: {name: node-1, labels: {kubernetes.io/arch: arm64}}
        status: {capacity: {cpu: "16"}}
    specs:
      capabilities:metadata:labels:kubernetes.io/arch: arm64
      capabilities:status:capacity:cpu: ">= 8"
  ansible.builtin.assert:
    that: (nodes | kindred.cluster.match_capabilities(specs))[0].passes
"""

RETURN = r"""
_value:
  description: One entry for each host, in the order given.
  type: list
  elements: dict
  contains:
    name:
      description:
        - The host's key, if the hosts are a mapping.
        - Otherwise the first of its C(metadata.name), C(inventory_hostname), C(host), C(name), C(hostname),
          C(ansible_hostname), C(hypervisor_hostname) and C(nodename), or else its position from 0.
        - For a hypervisor from Nova's API, its hypervisor hostname.
      type: str
    passes:
      description:
        - Whether Nova's filter lets the host through. Placement and other filters can still rule it out.
        - Null if no spec fails and one is V(unknown).
      type: bool
    left_to_placement:
      description:
        - The keys of the specs that Nova turns into a request to Placement, such as C(trait:X), C(resources:X),
          C(hw:tpm_version) and a C(hw:cpu_policy) of V(dedicated). Placement decides these,
          so they were not checked and do not count for RV(_value[].passes). Empty on a rebuild.
      type: list
      elements: str
      version_added: 0.2.0
    reason:
      description: The first spec that fails, or else is unknown, and why, or that the filter does not run on a rebuild. Otherwise empty.
      type: str
    specs:
      description: For the key of each spec, a mapping with the following. Specs after the first failure are judged too.
      type: dict
      contains:
        status:
          description:
            - V(passed), V(failed), V(ignored), V(unknown) for a value that Nova's API does not show, or V(error) for a
              spec on which Nova raises if it gets there.
          type: str
        value:
          description: The value found, as the text that is compared. Null if there is none, or if the spec is ignored.
          type: str
        reason:
          description: Why the spec failed or was ignored. Empty if it passed.
          type: str
"""

import re
from collections.abc import Mapping
from typing import Any, Callable

from ..module_utils._nova import capabilities
from ..plugin_utils.templating import for_templates

_TEMPLATE = re.compile(r"\{[{%#]|#jinja2:")


def _is_literal(value: object) -> bool:
    return not _TEMPLATE.search(value) if isinstance(value, str) else isinstance(value, (int, float))


def _read(mapping: Mapping[str, Any], name: str) -> Any:
    """mapping.get(name), but without a trip through Ansible's templating for scalars that hold no template.

    That trip is most of the time on many hosts. If Ansible comes to wrap its values otherwise, only speed is lost.
    """
    if isinstance(mapping, dict):
        held = dict.get(mapping, name)
        if type(held).__name__ == "_LazyValue":
            value = getattr(held, "value", None)
            if all(map(_is_literal, dict.values(value))) if isinstance(value, dict) else _is_literal(value):
                return value
    return mapping.get(name)


def match_capabilities(hosts: object, extra_specs: object, rebuild: object = False, errors: object = "raise") -> object:
    return capabilities.match_capabilities(hosts, extra_specs, rebuild, errors, _read)


class FilterModule:
    def filters(self) -> dict[str, Callable[..., object]]:
        return {"match_capabilities": for_templates(match_capabilities)}
