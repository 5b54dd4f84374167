"""The table of the API's rules, and what lint and match_capabilities make of it, against real Nova."""

from __future__ import annotations

import ast
import itertools
import random
import re

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._nova import spec_table
from ansible_collections.kindred.cluster.plugins.module_utils._nova.capabilities import match_capabilities
from ansible_collections.kindred.cluster.plugins.module_utils._nova.lint import lint_extra_specs
from ansible_collections.kindred.cluster.plugins.module_utils._nova.spec_values import FORMATS
from tests.support.judges.nova import ask_nova
from tests.support.judges.nova_spec_table import TABLE, source

pytestmark = pytest.mark.once

VALUES = [
    *["0", "1", "-1", "15", "16", " 2 ", "+3", "1_0", "1.0", "", "True", " no", "Y", "enabled", ">= 1", "<or> none"],
    *["0-3,^2", "^0", "1,", "large", "2MB", "1Gi", "2 MB", "2mb", "a,b", "a,,b", "gpu:1, nic:2", "gpu", "gpu:1,"],
]
NAMES = [*spec_table.TRAITS.split(), *spec_table.RESOURCE_CLASSES.split() * 10]


def generated_spec(rng):
    name, rule = rng.choice(list(spec_table.RULES.items()))
    custom = rng.choice(["GPU_1", "gpu", ""])
    parts = {
        "group": rng.choice(["", "1", "_NIC-a"]),
        "num": rng.choice(["0", "12", "x"]),
        "standard": rng.choice(NAMES),
    }
    key = name.format(**parts, resource=custom, trait=custom)
    value = rng.choice(rule["enum"] if "enum" in rule and rng.random() < 0.7 else VALUES)
    return key[:-1] if ":" in key and rng.random() < 0.1 else key, rng.choice([value] * 6 + [value.upper(), value[:-1]])


@pytest.fixture(scope="module")
def nova():
    rng = random.Random(19)
    specs = [generated_spec(rng) for _case in range(4000)]
    keys = ["trait:X", "traits:X", "trait1:X", "resources_a-b:VGPU", "resources.1:X", "resource:X", "hw:x", "trait"]
    questions = [*(("api_accepts", spec) for spec in specs), *(("asks_placement", [key]) for key in keys)]
    tables, rules, *answers = ask_nova([("tables", []), ("spec_rules", []), *questions])
    return {
        "source": source(tables["version"], rules),
        "verdicts": list(zip(specs, answers, strict=False)),
        "placement": dict(zip(keys, answers[len(specs) :], strict=True)),
    }


@pytest.mark.programs
def test_the_table_is_the_one_that_nova_gives(nova):
    assert ast.dump(ast.parse(TABLE.read_text())) == ast.dump(ast.parse(nova["source"])), "run make nova-table"


@pytest.mark.programs
def test_lint_objects_just_where_novas_api_does(nova):
    for (key, value), accepted in nova["verdicts"]:
        codes = {finding["code"] for finding in lint_extra_specs({key: value})}
        if accepted and codes == {"misplaced_operator"}:
            assert spec_table.RULES[key] == {"type": "str"}  # The API takes any text, and nothing reads the operator.
        else:
            assert bool(codes) != accepted, (key, value, codes)
    assert 1000 < sum(accepted for _spec, accepted in nova["verdicts"]) < 3000


def test_each_pattern_has_a_fast_one_that_accepts_the_same_texts():
    assert set(FORMATS) == {rule["pattern"] for rule in spec_table.RULES.values() if "pattern" in rule}
    for theirs, (ours, _words) in FORMATS.items():
        letters = "1-,^" if "^?" in theirs else "1:, "
        texts = ["".join(text) for length in range(9) for text in itertools.product(letters, repeat=length)]
        assert list(filter(re.compile(ours).fullmatch, texts)) == list(filter(re.compile(theirs).fullmatch, texts))


@pytest.mark.programs
def test_the_specs_left_to_placement_are_named_and_do_not_count(nova):
    specs = dict.fromkeys(nova["placement"], "1")
    (result,) = match_capabilities([{"host": "a"}], specs)
    assert result["left_to_placement"] == [key for key, asked in nova["placement"].items() if asked]
    assert (result["passes"], result["specs"]["trait:X"]["status"]) == (True, "ignored")
    assert "Placement decides" in result["specs"]["trait:X"]["reason"]
    assert match_capabilities([{"host": "a"}], specs, rebuild=True)[0]["left_to_placement"] == []
