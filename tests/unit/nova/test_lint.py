from __future__ import annotations

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._nova.lint import lint_extra_specs

pytestmark = pytest.mark.once
KEY = "capabilities:x"


@pytest.mark.parametrize(
    ("key", "value", "severity", "code", "advice"),
    [
        (KEY, "> 4", "error", "unknown_operator", "'>= 5'"),
        (KEY, "<4", "error", "unknown_operator", "'<= 3'"),
        (KEY, "> 0.5", "error", "unknown_operator", "Use >="),
        (KEY, "=> 4", "error", "unknown_operator", "'>= 4'"),
        (KEY, "\u2265 4", "error", "unknown_operator", "'>= 4'"),
        (KEY, "<all_in> a b", "error", "unknown_operator", "'<all-in> a b'"),
        (KEY, "<IN> a", "error", "unknown_operator", "'<in> a'"),
        (KEY, "<not> a", "error", "unknown_operator", "The operators are"),
        (KEY, ">=4", "error", "missing_space", "'>= 4'"),
        (KEY, "<in>avx", "error", "missing_space", "'<in> avx'"),
        (KEY, "s==kvm", "error", "missing_space", "'s== kvm'"),
        (KEY, ">= 16Gi", "error", "unit", "raises on '16Gi'"),
        (KEY, "16Gi", "warning", "unit", "no units"),
        (KEY, "== kvm", "error", "not_a_number", "s=="),
        (KEY, ">= 1,5", "error", "not_a_number", "'1,5'"),
        (KEY, ">= 16 GB", "error", "extra_words", "drops 'GB'"),
        (KEY, ">= 4 <= 8", "error", "extra_words", "drops '<= 8'"),
        (KEY, "s== Skylake Server", "error", "extra_words", "Drop the operator"),
        (KEY, "<in> a b", "error", "extra_words", "<all-in>"),
        (KEY, "<or> a b c", "error", "bad_separator", "as: a, c."),
        (KEY, "<or> a b", "error", "bad_separator", "as: a."),
        (KEY, "<all-in> a <all-in> b", "error", "bad_separator", "'<all-in> a b'"),
        (KEY, "a <or> b", "error", "misplaced_operator", "first word"),
        (KEY, "<all-in> a,b", "warning", "comma", "separates nothing"),
        (KEY, ">=", "error", "missing_operand", "Nothing follows"),
        (KEY, "= 4", "warning", "at_least", "'== 4'"),
        (KEY, "s>= 10", "warning", "text_order", "as text"),
        (KEY, "kvm ", "warning", "stray_space", "Remove it"),
        (KEY, True, "warning", "not_text", "'True'"),
        (KEY, ["a"], "error", "not_text", "only text"),
        ("aggregate_instance_extra_specs:x", ">=4", "error", "missing_space", "'>= 4'"),
        ("capability:gpu", "a", "error", "misspelt_scope", "capabilities:gpu"),
        ("Capabilities:gpu", "a", "error", "misspelt_scope", "capabilities:gpu"),
        ("capabilities.gpu", "a", "error", "misspelt_scope", "colon"),
        ("aggregate_instance_extra_spec:x", "a", "error", "misspelt_scope", "aggregate_instance_extra_specs:x"),
        ("resource:VGPU", "1", "error", "misspelt_scope", "resources:VGPU"),
        ("HW:cpu_policy", "shared", "error", "misspelt_scope", "hw:cpu_policy"),
        ("traits:CUSTOM_X", "required", "warning", "misspelt_scope", "trait:CUSTOM_X"),
        ("capabilities::gpu", "a", "error", "empty_name", "empty"),
        ("gpus", "h100", "warning", "no_scope", "capabilities:gpus"),
        ("resources:VGPU", ">= 1", "error", "misplaced_operator", "value alone"),
        ("hw:maxphysaddr_bits", ">= 42", "error", "not_a_number", "'>= 42'"),
        ("hw:cpu_policy", "dedicate", "error", "invalid_value", "dedicated, shared, mixed. Did you mean dedicated?"),
        ("hw:mem_page_size", "Large", "error", "invalid_value", "Did you mean large?"),
        ("hw:numa_nodes", 0, "error", "invalid_value", "a whole number from 1."),
        ("hw:numa_cpus.0", "1-2," * 60, "error", "invalid_value", "a set of CPUs"),
        ("hw:pmem", "a" * 256, "error", "invalid_value", "at most 255 characters"),
        ("trait:CUSTOM_X", True, "error", "invalid_value", "one of required, forbidden"),
        ("group_policy", "isolated", "error", "invalid_value", "Did you mean isolate?"),
        ("hw:cpu_polcy", "shared", "warning", "unknown_key", "Did you mean hw:cpu_policy?"),
        ("trait:HW_CPU_X86_AVX_2", "required", "warning", "unknown_key", "Did you mean trait:HW_CPU_X86_AVX2?"),
        ("trait:fast-disk", "required", "warning", "unknown_key", "trait:CUSTOM_FAST_DISK"),
    ],
)
def test_a_slip_gets_one_finding_with_advice(key, value, severity, code, advice):
    (found,) = lint_extra_specs({key: value})
    assert (found["key"], found["requirement"], found["severity"], found["code"]) == (key, str(value), severity, code)
    assert advice in found["message"]


def test_a_spec_that_nova_replaces_is_named():
    specs = {"hw:maxphysaddr_bits": 42, "capabilities:cpu_info:maxphysaddr:bits": ">= 52"}
    assert [found["code"] for found in lint_extra_specs(specs)] == ["overridden"]


def test_sound_specs_get_none():
    texts = [">= 4", "== 1e3", "s== 2.1.0", "<in> gcc", "<all-in> aes mmx", "<or> a <or> b", "ssd", "Xeon Gold", 4]
    specs = {f"{KEY}{number}": text for number, text in enumerate(texts)}
    others = {"hw:mem_page_size": "1GB", "trait1:CUSTOM_X": "required", "resources_NIC:VGPU": 1, "hw:pmu": False}
    others.update({"hw:tpm_version": 2.0, "acme:tier": "1GB", "ovh:x": "1GB", "group_policy": "isolate"})
    assert lint_extra_specs({**specs, **others}) == []
