"""Hosts as Nova's API lists them, and the specs that Placement decides. tests/services has the running scheduler."""

from __future__ import annotations

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._nova import hypervisors, releases, spec_table
from ansible_collections.kindred.cluster.plugins.module_utils._nova.capabilities import match_capabilities
from ansible_collections.kindred.cluster.plugins.module_utils._nova.lint import lint_extra_specs
from tests.support.judges.nova import ask_nova

pytestmark = pytest.mark.once

LISTED = {"id": 1, "hypervisor_hostname": "c1.example", "state": "up", "status": "enabled", "service": {"host": "c1"}}
DETAIL = {**LISTED, "vcpus": 32, "free_disk_gb": 9, "disk_available_least": 2, "cpu_info": {"vendor": "AMD"}}
# The specs beside which others change the request.
CONTEXTS = [
    {},
    {"hw:cpu_policy": "dedicated"},
    {"hw:cpu_policy": "mixed", "hw:cpu_realtime": "true", "hw:cpu_realtime_mask": "^0"},
    {"hw:cpu_policy": "mixed", "hw:cpu_dedicated_mask": "0"},
    {"hw:tpm_version": "2.0"},
    {"hw:mem_encryption": "true"},
    {"hw:ephemeral_encryption": "true"},
]


@pytest.mark.parametrize(
    ("host", "specs", "passes"),
    [
        (DETAIL, {"capabilities:vcpus_total": ">= 16", "capabilities:host": "c1", "vcpus": "1"}, True),
        (DETAIL, {"capabilities:free_disk_mb": "2048", "capabilities:cpu_info:vendor": "AMD"}, True),
        (DETAIL, {"capabilities:vcpus": ">= 16"}, False),
        (DETAIL, {"capabilities:cpu_info:nothing": "x"}, False),
        (DETAIL, {"capabilities:gpu": "t4"}, None),
        (DETAIL, {"gpu": "t4"}, None),
        (DETAIL, {"capabilities:uuid": "1"}, None),
        (DETAIL, {"capabilities:gpu": "t4", "vcpus_total": "8"}, False),
        (LISTED, {"capabilities:vcpus_total": ">= 16"}, None),
        ({**LISTED, "cpu_info": {}}, {"capabilities:cpu_info:vendor": "AMD"}, None),
        (LISTED, {"group_policy": "none"}, True),
    ],
)
def test_a_listed_host_is_judged_by_the_schedulers_names(host, specs, passes):
    (verdict,) = match_capabilities({"hypervisors": [host]}, specs)
    assert (verdict["name"], verdict["passes"], bool(verdict["reason"])) == ("c1.example", passes, not passes)


@pytest.mark.parametrize(
    ("key", "severity"), [("capabilities:vcpus", "error"), ("vcpus", "error"), ("capabilities:vcpu_total", "warning")]
)
def test_lint_names_a_field_that_the_scheduler_lacks(key, severity):
    (finding,) = lint_extra_specs({key: ">= 4"})
    assert (finding["code"], finding["severity"]) == ("unknown_field", severity)
    assert "capabilities:vcpus_total" in finding["message"]


@pytest.mark.programs
def test_novas_fields_metrics_and_requests_to_placement_are_all_known():
    cases = [
        (context, key, value)
        for context in CONTEXTS
        for key, rule in spec_table.RULES.items()
        if "{" not in key
        for value in rule.get("enum") or (["True", "no"] if rule["type"] == "bool" else ["1"])
    ]
    flavors = [*CONTEXTS, *({**context, key: value} for context, key, value in cases)]
    tables, *requests = ask_nova([("tables", []), *(("placement_request", [specs]) for specs in flavors)])
    assert tables["metrics"] == sorted(releases.METRIC_NAMES)
    assert {*tables["host_fields"], "stats", "service"} == set(hypervisors.HOST_STATE_FIELDS)
    assert None not in requests[: len(CONTEXTS)]

    needless = set()
    for (context, key, value), request in zip(cases, requests[len(CONTEXTS) :], strict=True):
        (verdict,) = match_capabilities([{}], {**context, key: value})
        is_named, is_asked = key in verdict["left_to_placement"], request != requests[CONTEXTS.index(context)]
        if request and key not in context:
            assert is_named or not is_asked, (context, key, value, request)
            needless |= {key} if is_named and not (is_asked or context or value == "mixed") else set()
    # This needs an option that is off by default. The policy mixed asks only beside a mask.
    assert needless == {"pci_passthrough:alias"}
