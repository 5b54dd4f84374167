from __future__ import annotations

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._base.errors import Failure
from ansible_collections.kindred.cluster.plugins.module_utils._objects import paths
from ansible_collections.kindred.cluster.plugins.module_utils._objects.readiness.wanted import WantedField

pytestmark = pytest.mark.once

BODY = {
    "kind": "Thing",
    "metadata": {"annotations": {"example.com/a": "x"}},
    "ports": [{"name": "a", "port": 53, "protocol": "UDP", "up": True}, {"name": "b", "port": 53, "protocol": "TCP"}],
    "status": {"count": 3, "text": "3", "zero": 0, "none": [], "ready": "True", "null": None},
}


@pytest.mark.parametrize(
    ("path", "value", "why"),
    [
        ("status.count", "3", None),
        (".status.text", 3, None),
        ("status.count", 3.0, None),
        ("status.count", 4, "status.count is 3"),
        ("status.zero", None, None),
        ("status.zero", False, "status.zero is 0"),
        ("status.null", None, "status.null is not set"),
        ("status.ready", True, None),
        ("status.ready", "true", "status.ready is True"),
        ("metadata.annotations[example.com/a]", "x", None),
        ("metadata.annotations['example.com/a']", "x", None),
        ("ports[1].name", "b", None),
        ("ports[name=a].protocol", "UDP", None),
        ("ports[port=53,protocol=TCP].name", "b", None),
        ("ports[name=c].port", None, "ports[name=c].port is not set"),
        ("ports[*].port", 53, None),
        ("ports[*].up", True, "ports[*].up is true, not set"),
        ("status.none[*]", None, "status.none[*] is not set"),
    ],
)
def test_a_wanted_field(path, value, why):
    assert WantedField(path, paths.parse(path, "wait_fields"), value).why_unmet(BODY) == why


@pytest.mark.parametrize("text", ["", "a..b", "a[", "{.status.phase}", 'a[?(@.type=="Ready")].status'])
def test_what_is_no_path_is_refused_with_examples(text):
    with pytest.raises(Failure, match=r"in some_option is not a path\. Write it like"):
        paths.parse(text, "some_option")


def test_removing_picks_items_the_same_way():
    gone = [paths.parse(text, "") for text in ("ports[name=a]", "ports[*].port", "status", "metadata.annotations[*]")]
    assert paths.remove(BODY, gone) == {"kind": "Thing", "ports": [{"name": "b", "protocol": "TCP"}]}
