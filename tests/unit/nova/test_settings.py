"""The checks of the settings, and their tables and files against real Nova."""

from __future__ import annotations

import random

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._nova import block, releases
from ansible_collections.kindred.cluster.plugins.module_utils._nova.errors import ConfigError
from ansible_collections.kindred.cluster.plugins.module_utils._nova.lint import lint_extra_specs
from ansible_collections.kindred.cluster.plugins.module_utils._nova.settings import Request, check
from tests.support.judges.nova import ask_nova, loading

pytestmark = pytest.mark.once

NEWEST = releases.NEWEST
OPTIONS = releases.present(releases.OPTIONS, NEWEST)
FILTERS = releases.present(releases.FILTERS, NEWEST)
WEIGHERS = releases.present(releases.WEIGHERS, NEWEST)
TYPES = {"boolean": "Bool", "integer": "Int", "number": "Float", "text": "Str", "lines": "MultiStr"}
PIECES = ["a", "$", "$host", "${my_ip}", "'", '"', "#", ";", "=", ":", " ", "[x]", "é", "%s", "\\a", "{{"]


def text(rng):
    return "".join(rng.choices(PIECES, k=rng.randrange(4)))


def generated_value(rng, option):
    floor = -5 if option.minimum is None else option.minimum
    return {
        "boolean": rng.random() < 0.5,
        "integer": floor + rng.randrange(3),
        "number": floor + rng.choice([0, 0.1, 1e-9, 1e22, rng.random()]),
        "text": rng.choice(option.choices) if option.choices else text(rng),
        "list": [text(rng).strip() or "b" for _item in range(rng.randrange(3))],
        "weights": [f"os_distro={rng.random()}"],
        "lines": [releases.ALL_FILTERS],
    }[option.kind]


def generated_values(rng):
    values = {key: generated_value(rng, option) for key, option in OPTIONS.items()}
    values[releases.ENABLED_FILTERS] = rng.sample(sorted(FILTERS), rng.randint(1, len(FILTERS)))
    values[releases.WEIGHT_CLASSES] = [releases.weigher_class(name) for name in rng.sample(sorted(WEIGHERS), 9)]
    return values


@pytest.fixture(scope="module")
def nova(tmp_path_factory):
    rng, folder = random.Random(6), tmp_path_factory.mktemp("nova")
    wanted = [generated_values(rng) for _file in range(60)]
    for number, values in enumerate(wanted):
        options = {section: {k[1]: v for k, v in values.items() if k[0] == section} for section in releases.SECTIONS}
        (folder / f"{number}.conf").write_text(block.render(check(Request(NEWEST, options=options)).lines), "utf-8")
    tables, *loaded = ask_nova([("tables", []), *(loading(folder / f"{n}.conf") for n in range(len(wanted)))])
    return {**tables, "files": list(zip(wanted, loaded, strict=True))}


@pytest.mark.programs
def test_the_table_of_options_is_novas(nova):
    assert releases.parse_release(nova["version"]) == NEWEST
    facts = ("type", "minimum", "maximum", "choices", "deprecated")
    assert {tuple(option["key"]): tuple(option[fact] for fact in facts) for option in nova["options"]} == {
        key: (f"{TYPES.get(ours.kind, 'List')}Opt", ours.minimum, None, sorted(ours.choices), ours.deprecated <= NEWEST)
        for key, ours in OPTIONS.items()
    }
    defaults = {tuple(option["key"]): option["default"] for option in nova["options"]}
    assert defaults[releases.ENABLED_FILTERS] == releases.default_filters(NEWEST)


@pytest.mark.programs
def test_the_tables_of_filters_and_weighers_are_novas(nova):
    assert {name: entry.runs_on_rebuild(NEWEST) for name, entry in FILTERS.items()} == nova["filters"]
    assert sorted(map(releases.weigher_class, WEIGHERS)) == nova["weighers"]


@pytest.mark.programs
def test_lint_accepts_each_scope_that_novas_api_knows(nova):
    assert "hw" in nova["scopes"]
    findings = lint_extra_specs({f"{scope.format(group='_1')}:x": "1" for scope in nova["scopes"]})
    assert {finding["code"] for finding in findings} == {"unknown_key"}


@pytest.mark.programs
def test_nova_reads_generated_files_to_the_intended_values(nova):
    for values, loaded in nova["files"]:
        assert loaded.get("values") == {".".join(key): value for key, value in values.items()}, loaded
        assert loaded["filters"] == values[releases.ENABLED_FILTERS]
        assert len(loaded["multipliers"]) == len(values[releases.WEIGHT_CLASSES])
        for name, multiplier in loaded["multipliers"].items():
            sign = -1 if name == "BuildFailureWeigher" else 1
            assert multiplier == sign * values[WEIGHERS[name].multiplier], name


@pytest.mark.parametrize("release", [29, "29", "29.2.0", 29.2, "29.0.0.0rc1", 2024.1, "2024.1", "Caracal"])
def test_a_release_has_many_names(release):
    assert releases.parse_release(release) == 29


def in_section(**options):
    return {"options": {"filter_scheduler": options}}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"release": "caracl"}, "Did you mean caracal?"),
        ({"release": 15}, "from 16 (Pike) on"),
        ({"release": "2015.1"}, "from 16 (Pike) on"),
        ({"release": 2024}, "is not a Nova release"),
        ({"enabled_filters": ["ComputFilter"]}, "Did you mean ComputeFilter?"),
        ({"enabled_filters": ["NumaTopologyFilter"]}, "Did you mean NUMATopologyFilter?"),
        ({"enabled_filters": ["RamFilter"]}, "removed in Nova 20. Placement does its work"),
        ({"enabled_filters": ["AvailabilityZoneFilter"], "release": 28}, "removed in Nova 28"),
        ({"enabled_filters": ["acme.RackFilter"]}, "write RackFilter"),
        ({"enabled_filters": ["RackFilter"]}, "Declare an out-of-tree filter"),
        ({"enabled_filters": []}, "AllHostsFilter"),
        ({"enabled_filters": ["JsonFilter"] * 2}, "enabled 2 times"),
        ({"enabled_filters": ["JsonFilter"], **in_section(enabled_filters="JsonFilter")}, "given twice"),
        ({"enabled_filters": ["JsonFilter"], **in_section(available_filters=["a.B"])}, "is not in [filter_scheduler]"),
        ({"custom_filters": [{"class_path": "RackFilter"}]}, "package.module.Class"),
        ({"custom_filters": [{"class_path": "a.F"}, {"class_path": "b.F"}]}, "Two declared filters are named F"),
        ({"weighers": ["RamWeigher"]}, "Did you mean RAMWeigher?"),
        ({"weighers": ["nova.scheduler.weights.RAMWeigher"]}, "nova.scheduler.weights.ram.RAMWeigher?"),
        ({"weighers": ["NumInstancesWeigher"], "release": 27}, "came with Nova 28"),
        ({"weighers": [releases.ALL_WEIGHERS, "RAMWeigher"]}, "2 times"),
        ({"multipliers": {"rma": 1}}, "Did you mean ram?"),
        ({"multipliers": {"ram": 1, "RAMWeigher": 2}}, "given twice"),
        ({"multipliers": {"ram": "1,5"}}, "is a number"),
        ({"multipliers": {"ram": True}}, "is a number"),
        ({"multipliers": {"ram": "nan"}}, "is a number"),
        ({"multipliers": {"pci": -1}}, "at least 0"),
        ({"options": {"filter_sheduler": {}}}, "Did you mean filter_scheduler?"),
        ({"options": {"max_attempts": 3}}, "Put it under scheduler"),
        ({"options": {"scheduler": [1]}}, "is a mapping"),
        ({"options": {"scheduler": {"driver": "x"}}}, "removed in Nova 23"),
        (in_section(host_subset_sise=2), "Did you mean [filter_scheduler] host_subset_size?"),
        (in_section(max_attempts=2), "Move it to [scheduler]"),
        (in_section(scheduler_default_filters="a"), "Use [filter_scheduler] enabled_filters"),
        (in_section(host_subset_size=1.5), "whole number"),
        (in_section(host_subset_size=True), "whole number"),
        (in_section(host_subset_size=0), "at least 1"),
        (in_section(pci_in_placement="maybe"), "true or false"),
        (in_section(available_filters=[]), "is empty"),
        (in_section(image_properties_default_architecture="x86-64"), "Did you mean x86_64?"),
        (in_section(image_props_weight_setting=["os_distro"]), "name=number"),
        (in_section(isolated_hosts=["a,b"]), "at commas"),
        (in_section(isolated_hosts=["a\n[database]"]), "line break"),
        (in_section(isolated_hosts=["a\\$b"]), "backslash"),
        ({"custom_options": {"scheduler": {"workers": 1}}}, "Nova's own"),
        ({"custom_options": {"scheduler": {"a = 1\nb": 1}}}, "not the name of an option"),
    ],
)
def test_a_fault_is_named_with_its_remedy(given, message):
    with pytest.raises(ConfigError) as raised:
        check(Request(**{"release": NEWEST, **given}))
    assert message in str(raised.value)
    assert str(raised.value).count("\n- ") <= 1


def test_all_faults_are_named_at_once():
    with pytest.raises(ConfigError, match=r"(?s)multiplier x.*RetryFilter was removed.*no weigher Y"):
        check(Request(NEWEST, ["RetryFilter"], weighers=["Y"], multipliers={"x": 1}))


@pytest.mark.parametrize("value", ["{{ x }}", "a{#", '"a"', " a"])
def test_text_that_kolla_ansible_would_alter_is_refused(value):
    with pytest.raises(ConfigError, match="kolla-ansible reads the file as a template"):
        check(Request(NEWEST, **in_section(aggregate_image_properties_isolation_namespace=value)), kolla=True)


def test_an_older_release_keeps_what_it_had():
    assert check(Request(27, ["AvailabilityZoneFilter"])).values[releases.ENABLED_FILTERS] == ["AvailabilityZoneFilter"]
    assert list(check(Request("rocky", multipliers={"soft_affinity": -1})).values.values()) == [-1]


def test_a_later_release_and_a_deprecated_option_get_warnings():
    settings = check(Request("2027.1", **in_section(aggregate_image_properties_isolation_separator="-")))
    assert settings.warnings == [
        "Nova 35 is newer than this collection. The settings were checked against Nova 34.",
        "Nova 34 deprecates [filter_scheduler] aggregate_image_properties_isolation_separator.",
    ]


def test_values_are_taken_as_an_inventory_spells_them():
    given = in_section(host_subset_size="3", pci_in_placement="Yes", isolated_hosts="a, b,", isolated_images=None)
    given["options"]["metrics"] = {"weight_setting": {"cpu.percent": -1}}
    values = check(Request(NEWEST, multipliers={"metrics": "1e6"}, **given)).values
    assert list(values.values()) == [1e6, 3, True, ["a", "b"], ["cpu.percent=-1"]]
