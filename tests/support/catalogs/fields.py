"""Write the table of new fields from the models of the Python clients: fields.py FOLDER..., oldest first."""

from __future__ import annotations

import ast
import collections
import re
import sys
import textwrap
from pathlib import Path

from tests.support.harness.programs import ROOT

TABLE = ROOT / "plugins/module_utils/_validation/field_table.py"
_HEAD = '''"""The fields that each Kubernetes release added to a type. `make catalogs` writes this file: do not edit it."""

from __future__ import annotations

OLDEST, NEWEST = {oldest}, {newest}
# By minor release. A type has the name of its model in the kubernetes package.
ADDED = {{
'''


def models(folder):
    """For each model, the type of each field."""
    found = {}
    for path in Path(folder, "kubernetes/client/models").glob("[a-z]*.py"):
        text = path.read_text()
        tables = re.findall(r"^    (?:openapi_types|attribute_map)\b[^=\n]*= (\{.*?\})", text, re.M | re.S)
        types, keys = map(ast.literal_eval, tables)
        found[re.search(r"^class (\w+)", text, re.M)[1]] = {
            keys[one]: re.findall(r"\w+", types[one])[-1] for one in keys
        }
    return found


def table(releases):
    """`releases` maps each minor release to its models. A type that was renamed is listed under each of its names."""
    names, added = collections.defaultdict(set), collections.defaultdict(set)
    for minor in list(releases)[1:]:
        old, new = releases[minor - 1], releases[minor]
        pairs = {(name, name) for name in old.keys() & new.keys()}
        pairs |= {
            (old[name][key], new[name][key]) for name, _same in pairs for key in old[name].keys() & new[name].keys()
        }
        for before, after in sorted(pairs):
            if before in old and after in new:
                names[after] |= {before, after, *names[before]}
                added[minor] |= {
                    f"{name}.{key}" for name in names[after] for key in new[after].keys() - old[before].keys()
                }
    blocks = (textwrap.fill(" ".join(sorted(fields)), 120, break_on_hyphens=False) for fields in added.values())
    body = "".join(f'    {minor}: """\n{block}\n""",\n' for minor, block in zip(added, blocks, strict=True))
    return _HEAD.format(oldest=min(releases), newest=max(releases)) + body + "}\n"


if __name__ == "__main__":
    TABLE.write_text(table({int(Path(folder).name.split(".")[0]): models(folder) for folder in sys.argv[1:]}))
