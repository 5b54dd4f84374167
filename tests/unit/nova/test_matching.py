"""extra_spec and match_capabilities against real Nova, and the reasons that they give."""

from __future__ import annotations

import json
import random

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._nova.capabilities import match_capabilities
from ansible_collections.kindred.cluster.plugins.module_utils._nova.errors import SpecError
from ansible_collections.kindred.cluster.plugins.module_utils._nova.lint import lint_extra_specs
from ansible_collections.kindred.cluster.plugins.module_utils._nova.operators import Requirement
from tests.support.judges.nova import ask_nova

pytestmark = pytest.mark.once

OPERATORS = ["=", "==", "!=", ">=", "<=", "s==", "s!=", "s<", "s<=", "s>", "s>=", "<in>", "<all-in>", "<or>"]
NUMBERS = ["0", "4", "4.0", "-1", "8", "10", "1e1", "1_0", "nan", "inf", "\u0664", "46"]
WORDS = [*NUMBERS, "16Gi", "a", "b", "avx", "avx2", "True", "None", "é", "'a',", ">", "<", "<OR>", "<or>"]
SPACES = [" "] * 12 + ["", "  ", "\t", "\n", "\u00a0", "\x1f"]
VALUES = [*WORDS, "", " 4 ", "a b", None, True, False, 0, 4, 4.0, 10**400, ["a", "avx2"], [], {"a": 1}, [4]]
NAMES = ["a", "b", "stats", "cpu_info", "free_ram_mb", "host_ip", "update", "real", "", "maxphysaddr", "bits"]
HOST = {
    "host": "h1",
    "free_ram_mb": 4096,
    "cpu_info": '{"model": "Skylake Server", "features": ["aes", "avx2"], "maxphysaddr": {"bits": 46}}',
    "stats": {"gpu": "a100"},
}


def requirement(rng):
    words = [rng.choice(OPERATORS)] if rng.random() < 0.85 else []
    words += rng.choices(rng.choice([NUMBERS, WORDS]), k=rng.choice([0, 1, 1, 1, 1, 1, 2, 3, 4, 5]))
    return rng.choice(["", "", "", " "]) + "".join(word + rng.choice(SPACES) for word in words)[: rng.choice([-1, 99])]


def noise(rng):
    return "".join(rng.choices([*"<>=!s- \t:.,014ae\x00\u2265\ud800", *OPERATORS], k=rng.randrange(8)))


def tree(rng, depth):
    if depth == 0 or rng.random() < 0.4:
        return rng.choice(rng.choice([NUMBERS, VALUES]))
    branch = {name: tree(rng, depth - 1) for name in rng.sample(["a", "b", "stats", "maxphysaddr", "bits"], 4)}
    return json.dumps(branch) if rng.random() < 0.4 else branch


def filter_case(rng):
    host = {name: tree(rng, 2) for name in rng.sample(["a", "b", "cpu_info", "free_ram_mb"], 3)}
    if rng.random() < 0.8:
        host["stats"] = {name: tree(rng, 1) for name in rng.sample(["a", "b", "host_ip", "free_ram_mb", "update"], 3)}
    specs = {}
    for _spec in range(rng.randint(1, 3)):
        scope = rng.choice([["capabilities"]] * 3 + [[], [], ["capability"], ["hw"]])
        path = rng.choices(rng.choice([NAMES, NAMES[:3]]), k=rng.choice([1, 1, 1, 2, 2, 3]))
        specs[":".join(scope + path)] = rng.choice([requirement(rng)] * 8 + [4, True])
    if rng.random() < 0.2:
        host["cpu_info"] = {"maxphysaddr": {"bits": 46}}
        extra = [("hw:maxphysaddr_bits", rng.choice(["4", "52", "x"]))]
        extra += [("capabilities:cpu_info:maxphysaddr:bits", requirement(rng))] * rng.randrange(2)
        specs = dict(rng.sample([*specs.items(), *extra], len(specs) + len(extra)))
    return host, specs, rng.random() < 0.05


def matches(value, text):
    try:
        return Requirement.parse(text).matches(value)
    except SpecError:
        return None


def passes(host, specs, rebuild):
    try:
        return match_capabilities([host], specs, rebuild)[0]["passes"]
    except SpecError:
        return None


@pytest.fixture(scope="module")
def judged():
    rng = random.Random(6)
    pairs = [(rng.choice(VALUES), rng.choice([requirement] * 3 + [noise])(rng)) for _case in range(20000)]
    hosts = [filter_case(rng) for _case in range(5000)]
    questions = [("host_state_defaults", []), *(("match", pair) for pair in pairs), *(("passes", c) for c in hosts)]
    defaults, *answers = ask_nova(questions)
    hosts = [({**defaults, **host}, specs, rebuild) for host, specs, rebuild in hosts]
    cases = list(zip(pairs + hosts, answers, strict=True))
    return {matches: cases[: len(pairs)], passes: cases[len(pairs) :]}


@pytest.mark.parametrize("ours", [matches, passes])
@pytest.mark.programs
def test_generated_cases_agree_with_nova(judged, ours):
    assert [(case, answer) for case, answer in judged[ours] if ours(*case) is not answer] == []
    answers = [answer for _case, answer in judged[ours]]
    assert min(answers.count(kind) for kind in (True, False, None)) > 200


def test_recorded_cases_agree_with_nova(shared):
    recorded = shared("nova/extra-specs.json")
    for case in recorded["match"]:
        assert matches(case["value"], case["req"]) is case["result"], case
    for case in recorded["filter"]:
        host = {**recorded["host_defaults"], **case["host"]}
        assert passes(host, case["extra_specs"], case["check_type"] == ["rebuild"]) is case["result"], case


def test_fuzzed_specs_always_get_a_verdict_with_a_reason_and_lint_foresees_novas_errors():
    rng = random.Random(7)
    raised = 0
    for _case in range(5000):
        text = rng.choice([noise, requirement])(rng)
        specs = {"capabilities:a": text, noise(rng): text}
        verdicts = match_capabilities([{"a": "4"}], specs, errors="report")[0]["specs"]
        assert all(bool(verdict["reason"]) != (verdict["status"] == "passed") for verdict in verdicts.values())
        errors = [found["key"] for found in lint_extra_specs(specs) if found["severity"] == "error"]
        if verdicts["capabilities:a"]["status"] == "error":
            raised += 1
            assert "capabilities:a" in errors, text
    assert raised > 100


@pytest.mark.parametrize(
    ("key", "text", "status", "value", "reason"),
    [
        ("capabilities:free_ram_mb", "= 1024", "passed", "4096", ""),
        ("capabilities:free_ram_mb", ">= 8192", "failed", "4096", "4096 is not at least 8192"),
        ("capabilities:free_ram_mb", "> 1", "failed", "4096", "starts with no operator"),
        ("capabilities:free_ram_mb", ">=", "failed", "4096", "nothing follows >="),
        ("gpu", "<or> h100 <or> t4", "failed", "a100", "'a100' is none of 'h100', 't4'"),
        ("gpu", ">= 1", "error", "a100", "the value 'a100' cannot be read as one"),
        ("gpus", "h100", "ignored", None, "capabilities:gpus would require it"),
        ("capability:gpu", "h100", "ignored", None, "the scope is 'capability'"),
        ("capabilities:gpus", "h100", "failed", None, "nor its stats have a value for 'gpus'"),
        ("capabilities:cpu_info:arch", "x", "failed", None, "cpu_info has no value for 'arch'"),
        ("capabilities:gpu:size", "x", "failed", None, "gpu is neither a mapping nor the JSON of one"),
        ("capabilities:free_ram_mb:__class__", "s!= x", "failed", None, "has no '__class__'"),
        ("capabilities:cpu_info:model", "s== Skylake Server", "failed", "Skylake Server", "only the first word"),
        ("capabilities:cpu_info:features", "<all-in> aes vmx", "failed", "['aes', 'avx2']", "does not contain 'vmx'"),
        ("hw:maxphysaddr_bits", "52", "failed", "46", "46 is not at least 52"),
    ],
)
def test_each_verdict_has_the_value_and_the_reason(key, text, status, value, reason):
    (result,) = match_capabilities([HOST], {key: text}, errors="report")
    verdict = result["specs"][key]
    assert (result["passes"], verdict["status"], verdict["value"]) == (status in ("passed", "ignored"), status, value)
    assert reason in verdict["reason"]
    assert result["reason"] == ("" if result["passes"] else f"{key}: {verdict['reason']}")


def test_an_error_counts_only_where_nova_reaches_it():
    (result,) = match_capabilities([HOST], {"free_ram_mb": "1", "gpu": ">= 1"})
    assert [verdict["status"] for verdict in result["specs"].values()] == ["failed", "error"]
    with pytest.raises(SpecError, match="Host h1, extra spec gpu: Nova raises an error on '>= 1'"):
        match_capabilities([HOST], {"gpu": ">= 1", "free_ram_mb": "1"})


def test_a_rebuild_passes_and_says_why():
    (result,) = match_capabilities([HOST], {"gpu": "h100"}, rebuild=True)
    assert (result["passes"], result["specs"]["gpu"]["status"]) == (True, "ignored")
    assert result["reason"] == "ComputeCapabilitiesFilter does not run on a rebuild"


def test_hosts_are_named():
    hosts = [HOST, {"metadata": {"name": "node"}}, {"hostname": "facts"}, {}]
    assert [result["name"] for result in match_capabilities(hosts, {})] == ["h1", "node", "facts", "3"]
    assert match_capabilities({"key": HOST}, None)[0]["name"] == "key"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((HOST, {}), "Put a single host in a list"),
        (("h1", {}), "list of mappings"),
        ((None, {}), "list of mappings"),
        (([HOST], ["a"]), "Extra specs are a mapping"),
        (([HOST], {"gpu": ["a"]}), "holds only text"),
        (([HOST], {}, "false"), "rebuild is true or false"),
        (([HOST], {}, False, "ignore"), "errors is 'raise' or 'report'"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(SpecError, match=message):
        match_capabilities(*arguments)
