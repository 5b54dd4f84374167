"""Write the table of the extra specs that Nova's API knows, from real Nova: make nova-table."""

from __future__ import annotations

import json
import re
import textwrap

from tests.support.harness.programs import ROOT
from tests.support.judges.nova import ask_nova

TABLE = ROOT / "plugins/module_utils/_nova/spec_table.py"
# Their values are requirements, which the API does not look at.
_MATCHED = ("capabilities:", "aggregate_instance_extra_specs:")
_STANDARD = re.compile(r"(resources|trait)\{group\}:(\w+)")
_HEAD = '''\
"""The extra specs that the API of Nova {version} validates. `make nova-table` writes this file: do not edit it."""

from __future__ import annotations

from typing import Any

# {{group}} is a request group's suffix, {{num}} a number, and {{standard}} a name from the lists below.
RULES: dict[str, dict[str, Any]] = {{
'''


def _words(name, words):
    return "\n".join([f'{name} = """', *textwrap.wrap(" ".join(sorted(words)), 120), '"""', ""])


def source(version, validators):
    rules, standard = {}, {"resources": [], "trait": []}
    for name, rule in validators.items():
        if found := _STANDARD.fullmatch(name):
            standard[found[1]].append(found[2])
            assert rules.setdefault(f"{found[1]}{{group}}:{{standard}}", rule) == rule
        elif not name.startswith(_MATCHED):
            rules[name] = rule
    lines = [f"    {json.dumps(name)}: {json.dumps(rules[name])},\n" for name in sorted(rules)]
    lists = [_words("RESOURCE_CLASSES", standard["resources"]), _words("TRAITS", standard["trait"])]
    return "".join([_HEAD.format(version=version), *lines, "}\n", *lists])


if __name__ == "__main__":
    tables, known = ask_nova([("tables", []), ("spec_rules", [])])
    TABLE.write_text(source(tables["version"], known))
