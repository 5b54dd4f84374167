# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: software_config_merge
short_description: Merge documents as os-apply-config does
version_added: 0.1.0
author: kindred.cluster maintainers (!UNKNOWN)
description:
  - Mappings merge key by key, at any depth. Any other value replaces what was there; an empty list, an empty string
    and V(null) do too.
  - A document that is not a mapping is ignored, as by os-apply-config. Pass JSON text through
    P(ansible.builtin.from_json#filter) first; the filter warns if it is given the text of an object.
options:
  _input:
    description: The documents, lowest priority first.
    type: list
    elements: raw
    required: true
"""

EXAMPLES = r"""
- name: See an empty list erase the deployments, which gives {"deployments":[],"site":{"rack":4,"row":2}}
  ansible.builtin.debug:
    msg: "{{ [from_heat, local] | kindred.cluster.software_config_merge }}"
  vars:
    from_heat: {deployments: [{name: web}], site: {rack: 4}}
    local: {deployments: [], site: {row: 2}}
"""

RETURN = r"""
_value:
  description: The merged document.
  type: dict
"""

from typing import Any

from ansible.errors import AnsibleFilterError
from ansible.utils.display import Display

from ..module_utils._software_config.documents import merge
from ..module_utils._software_config.schema import plain
from ..plugin_utils.templating import for_templates


@for_templates
def software_config_merge(documents: Any) -> dict[str, Any]:
    if not isinstance(documents, (list, tuple)):
        raise AnsibleFilterError("The input must be a list of documents, lowest first, such as [base, override].")
    documents = plain(documents, "The input")
    for number, document in enumerate(documents, 1):
        if isinstance(document, str) and document.lstrip("\ufeff \t\r\n").startswith("{"):
            Display().warning(f"software_config_merge ignores document {number}, which is text. Use from_json on it.")
    return merge(documents)


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"software_config_merge": software_config_merge}
