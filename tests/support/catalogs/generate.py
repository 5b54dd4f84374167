"""Write the shipped catalogs from what observe.py saw: generate.py FILE..."""

from __future__ import annotations

import collections
import json
import re
import sys
from pathlib import Path

from tests.support.catalogs import published
from tests.support.harness.programs import ROOT

TABLE = ROOT / "plugins/module_utils/_upgrade/history_table.py"
# There is no server to run for 1.16, 1.19, 1.26, 1.27 and 1.28. Where a resource came or went next to such a gap,
# and no server's warning names the release, it is given here. A key is an API version, or that and a plural.
ARRIVED = {
    "admissionregistration.k8s.io/v1alpha1": 26,
    "admissionregistration.k8s.io/v1beta1": 28,
    "authentication.k8s.io/v1": 28,
    "authentication.k8s.io/v1alpha1": 26,
    "authentication.k8s.io/v1beta1": 27,
    "certificates.k8s.io/v1": 19,
    "certificates.k8s.io/v1alpha1": 27,
    "events.k8s.io/v1": 19,
    "flowcontrol.apiserver.k8s.io/v1": 29,
    "flowcontrol.apiserver.k8s.io/v1beta1": 20,
    "flowcontrol.apiserver.k8s.io/v1beta3": 26,
    "internal.apiserver.k8s.io/v1alpha1": 20,
    "networking.k8s.io/v1": 19,
    "networking.k8s.io/v1alpha1 ipaddresses": 27,
    "networking.k8s.io/v1alpha1 servicecidrs": 29,
    "node.k8s.io/v1": 20,
    "resource.k8s.io/v1alpha2": 27,
    "storage.k8s.io/v1alpha1 csistoragecapacities": 19,
    "storage.k8s.io/v1alpha1 volumeattributesclasses": 29,
}
REMOVED = {
    "auditregistration.k8s.io/v1alpha1": 19,
    "flowcontrol.apiserver.k8s.io/v1beta2": 29,
    "networking.k8s.io/v1alpha1 clustercidrs": 29,
    "settings.k8s.io/v1alpha1": 20,
}
DEPRECATED = {"flowcontrol.apiserver.k8s.io/v1beta2": 26}
# 1.17 can still be made to serve these, which is how they are seen at all.
REMOVED_IN_1_16 = ("apps/v1beta1", "apps/v1beta2", "extensions/v1beta1")

_VERB_SETS = {"create delete deletecollection get list patch update watch": "all"}
_HEAD = '''"""What each Kubernetes release serves. `make catalogs` writes this file: do not edit it."""

from __future__ import annotations

OLDEST, NEWEST = {oldest}, {newest}
# Below each API version, its resources. A number is a minor release of Kubernetes 1, and - is none. The columns:
# plural, Kind, namespaced or cluster, short names, verbs, on or off by default, arrived, deprecated, removed, and the
# plural.group of a successor that is another resource.
TABLE = """
'''


def _given(table, entry):
    return table.get(f"{entry['api_version']} {entry['name']}") or table.get(entry["api_version"])


def _release(words, warning):
    return next((int(minor) for minor in re.findall(rf"{words} in v1\.(\d+)", warning)), None)


def _change(entry, before, at, stated, table):
    """The release of a change that the server `before` does not show, and the next server, `at`, does."""
    minor = at if at == before + 1 else stated
    if minor is None or not before < minor <= at:
        raise SystemExit(f"Add {entry['api_version']} {entry['name']} to {table}: it changed in 1.{before + 1}-1.{at}.")
    return minor


def _row(sightings, by_default, minors, plurals):
    """`sightings` maps each release that can serve the resource to its entry; `by_default` are those that do."""
    first, last = minors.index(min(sightings)), minors.index(max(sightings))
    entry = sightings[minors[last]]
    if list(sightings) != minors[first : last + 1] or by_default not in ([], list(sightings)):
        raise SystemExit(f"{entry['api_version']} {entry['name']} was switched on or off, which the table cannot say.")
    warning = entry["warning"]
    arrived = _change(entry, *minors[first - 1 : first + 1], _given(ARRIVED, entry), "ARRIVED") if first else None
    removed = _release("unavailable", warning) or _given(REMOVED, entry)
    if entry["api_version"] in REMOVED_IN_1_16 and not by_default:
        removed, by_default = 16, True
    elif last + 1 < len(minors):
        removed = _change(entry, *minors[last : last + 2], removed, "REMOVED")
    elif removed and removed <= minors[last]:
        removed = minors[last] + 1  # Overdue, but the newest server still has it.
    successor = plurals.get(warning.partition("; use ")[2], "")
    verbs = " ".join(sorted(entry["verbs"]))
    cells = [
        entry["name"],
        entry["kind"],
        "namespaced" if entry["namespaced"] else "cluster",
        ",".join(entry.get("shortNames") or []),
        _VERB_SETS.get(verbs, verbs.replace(" ", ",")),
        "on" if by_default else "off",
        arrived,
        _release("deprecated", warning) or _given(DEPRECATED, entry),
        removed,
        None if successor.startswith(f"{entry['name']}.") else successor,
    ]
    return "  " + " ".join(str(cell or "-") for cell in cells)


def table(observations):
    """The text of history_table.py."""
    observations = sorted(observations, key=lambda one: one["minor"])
    minors = [one["minor"] for one in observations]
    sightings, by_default, plurals = collections.defaultdict(dict), collections.defaultdict(list), {}
    for seen in observations:
        for entry in seen["every_api"] + seen["default"]:
            api_version = entry["api_version"]
            sightings[api_version, entry["name"]][seen["minor"]] = entry
            plurals[f"{api_version} {entry['kind']}"] = f"{entry['name']}.{api_version.rpartition('/')[0]}"
        for entry in seen["default"]:
            by_default[entry["api_version"], entry["name"]].append(seen["minor"])
    rows = {key: _row(sightings[key], by_default[key], minors, plurals) for key in sightings}
    blocks = collections.defaultdict(list)
    for (api_version, _plural), row in sorted((rows | published.rows()).items()):
        blocks[api_version].append(row)
    lines = [line for api_version, rows in blocks.items() for line in (api_version, *rows)]
    return _HEAD.format(oldest=minors[0], newest=max(minors[-1], published.NEWEST)) + "\n".join(lines) + '\n"""\n'


if __name__ == "__main__":
    TABLE.write_text(table(json.loads(Path(path).read_text()) for path in sys.argv[1:]))
