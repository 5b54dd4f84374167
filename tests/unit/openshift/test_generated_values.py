from __future__ import annotations

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._openshift import generated_values, template_parameters
from tests.support.stand_ins.openshift_cluster import generated

pytestmark = pytest.mark.once

DECLARED = [generated("U", "u[a-z]{2}"), generated("P", "[0-9]{4}"), {"name": "HOST", "value": "db"}]
ENV = [{"name": "A", "value": "${HOST}"}, {"name": "B", "value": "${P}"}]


@pytest.mark.parametrize(
    ("source", "live", "expected"),
    [
        ("${P}", "1234", {"P": "1234"}),
        ("${P}", "set by\nhand", {"P": "set by\nhand"}),
        ("${P}", "", {}),
        ("${{P}}", 1234, {"P": "1234"}),
        ("${U}${P}", "uab1234", {"U": "uab", "P": "1234"}),
        ("x://${U}:${P}@${HOST}?", "x://uab:1234@old-host?", {"U": "uab", "P": "1234"}),
        ("x://${U}:${P}@${HOST}?", "x://uab:by@hand@db?", {"U": "uab", "P": "by@hand"}),
        ("${HOST},${P},${HOST}", "a,1234,5678,b", {"P": None}),
        ("${HOST}," * 60 + "p=${P}", "old," * 120 + "p=1234", {"P": "1234"}),
        ("${HOST}," * 60 + "p=${P}", "old," * 120, {"P": None}),
        ("new://${P}", "old://1234", {"P": None}),
        ("${P}-${P}", "1234-5678", {"P": None}),
        ("new line\npassword=${P}\n", "password=1234\nold line\n", {"P": "1234"}),
        ("a\npassword=${P}\n", "password=1234\npassword=5678\n", {"P": None}),
        (ENV, [{"name": "B", "value": "1234"}, {"name": "C", "value": "5678"}], {"P": "1234"}),
        (ENV, [{"name": "A", "value": "db"}, {"name": "C", "value": "5678"}], {}),
        (["--new", "--password=${P}"], ["--password=1234", "--old"], {"P": "1234"}),
        ({"${HOST}-key": "${P}"}, {"db-key": "1234"}, {"P": "1234"}),
    ],
)
def test_values_are_read_back(source, live, expected):
    parameters = template_parameters.settle(DECLARED, {}, pytest.fail)
    found = generated_values.sightings({"spec": source}, {"spec": live}, parameters)
    assert {one.parameter: one.value for one in found} == expected
