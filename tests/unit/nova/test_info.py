"""nova_scheduler_info, and its verdicts on seeded files against real Nova."""

from __future__ import annotations

import random

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._nova.errors import ConfigError
from tests.support.judges.nova import ask_nova
from tests.support.stand_ins.nova_hosts import FIVE, SOUND, UNIT, Host, filters
from tests.support.stand_ins.stand_in_systemctl import describe, install

pytestmark = pytest.mark.once

PACKAGE = "nova.scheduler.filters"
# For each option: texts that Nova accepts, then texts that it may not.
TEXTS = {
    "filter_scheduler": {
        "enabled_filters": (
            ["ComputeFilter", " JsonFilter , ComputeFilter,", "ComputeFilter,\n  JsonFilter", '"JsonFilter"', ""],
            ["RamFilter", "RackFilter", "ComputeFilter,,JsonFilter", "ComputeFilter JsonFilter", "['JsonFilter']"],
        ),
        "available_filters": (
            [f"{PACKAGE}.all_filters"],
            ["acme.RackFilter", f"{PACKAGE}.ram_filter.RamFilter", f"{PACKAGE}.all_filters,acme.RackFilter"],
        ),
        "weight_classes": (["nova.scheduler.weights.ram.RAMWeigher", "acme.PowerWeigher", ""], ["RAMWeigher", "x"]),
        "ram_weight_multiplier": (["2", "-1e3", "", "1_0"], ["1,5", "2 # two"]),
        "pci_weight_multiplier": (["0", ".5"], ["-1"]),
        "track_instance_changes": (["True", "off"], ["", "y"]),
        "isolated_hosts": (["a$$b, c", "a\\$b", "a,,b"], []),
        "image_properties_default_architecture": (["x86_64"], ["amd64", ""]),
    },
    "scheduler": {"max_attempts": (["3", "+4", "'5'"], ["0", "3.0"]), "workers": (["", "2"], ["-1"])},
    "metrics": {"weight_setting": (["a=1,\n b=2", "a"], [])},
}
NOISE = ["# c", "; c", "", "[DEFAULT]\nenabled_filters = X", "[filter_schedular]\nenabled_filters = X"]
BROKEN = ["word", "[api", "[api] # c", "\n  a = b", "= b", "[]"]
FLAGS = [[], ["file"], ["dir"], ["file", "dir"], ["dir", "file"], ["file", "other"], ["other"]]


def generated_file(rng):
    lines = [] if rng.random() > 0.01 else [rng.choice(["a = b", "\ufeff"])]
    for section in rng.choices(sorted(TEXTS), k=2):
        lines.append(f"[{rng.choice([section, section.upper()])}]")
        for name in rng.choices(sorted(TEXTS[section]), k=3):
            good, doubtful = TEXTS[section][name]
            lines.append(f"{name}{rng.choice([' = ', '=', ': '])}{rng.choice(good * 2 + doubtful[: rng.randrange(6)])}")
        lines.append(rng.choice(BROKEN if rng.random() < 0.02 else NOISE))
    return rng.choice(["\n", "\r\n"]).join(lines)


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    rng, reports, questions = random.Random(19), [], []
    base = tmp_path_factory.mktemp("seeded")
    with pytest.MonkeyPatch.context() as patch:
        for name, value in install(base).items():
            patch.setenv(name, value)
        for number in range(200):
            host = Host(base / str(number))
            for name in ("nova.conf", "nova.conf.d/10.conf", "nova.conf.d/9.conf", "other/a.conf"):
                host.put(name, generated_file(rng).encode().decode("latin-1"))
            places = {"file": "file={}/nova.conf", "dir": "dir={}/nova.conf.d", "other": "dir={}/other"}
            flags = [f"--config-{places[kind].format(host.root)}" for kind in FLAGS[number % len(FLAGS)]]
            describe(base, " ".join(["/usr/bin/nova-scheduler", *flags]))
            reports.append(host.info(using=UNIT if flags else None))
            questions.append(("load", [flags, [f"{host.root}/nova.conf"], [f"{host.root}/nova.conf.d"]]))
    options, *loaded = ask_nova([("every_option", []), *questions])
    return options, list(zip(reports, loaded, strict=True))


def errors(report):
    return [finding["code"] for finding in report["findings"] if finding["severity"] == "error"]


@pytest.mark.programs
def test_there_is_an_error_just_where_nova_does_not_start(judged):
    for report, loaded in judged[1]:
        assert bool(errors(report)) == ("error" in loaded), (report, loaded.get("error"))
    assert 40 < sum("error" in loaded for _report, loaded in judged[1]) < 160
    kinds = {"syntax", "invalid_value", "removed_filter", "unknown_filter", "unavailable_filter", "unknown_weigher"}
    assert {code for report, _loaded in judged[1] for code in errors(report)} == kinds


@pytest.mark.programs
def test_each_value_and_the_file_that_wins_it_are_novas(judged):
    for report, loaded in judged[1]:
        if "error" in loaded:
            continue
        ours = {
            f"{section}.{name}": one for section, found in report["settings"].items() for name, one in found.items()
        }
        values = {**loaded["values"]}
        declared = values.pop("filter_scheduler.available_filters")
        assert set(ours.pop("filter_scheduler.available_filters")["value"]) == set(declared)
        assert {key: one["value"] for key, one in ours.items()} == {key: values[key] for key in ours}
        from_files = {key: source for key, source in loaded["sources"].items() if key in values}
        assert {key: one["source"] for key, one in ours.items() if one["line"]} == from_files


@pytest.mark.programs
def test_no_option_of_another_section_is_taken_for_a_misplaced_one(judged, host):
    others = {section: names for section, names in judged[0].items() if section not in TEXTS}
    assert len(others) > 30
    lines = [f"[{section}]\n" + "".join(f"{name} = 1\n" for name in names) for section, names in others.items()]
    host.put("nova.conf", "".join(lines))
    assert host.info()["findings"] == []


def test_a_setting_names_its_winner_and_losers_and_no_password_is_shown(host):
    nova_conf = host.put("nova.conf", "[scheduler]\nmax_attempts = 2\nacme_token = hunter2\n[database]\nx = hunter2")
    host.deploy(custom_options={"scheduler": {"acme_tier": "hunter2"}}, **FIVE)
    report = host.info()
    assert report["settings"]["scheduler"] == {
        "max_attempts": {"value": 5, "source": str(host.path), "line": 4, "overrides": [str(nova_conf)]}
    }
    assert report["settings"]["filter_scheduler"]["enabled_filters"]["source"] == "default"
    assert report["files"] == [str(nova_conf), str(host.path)]
    assert [(found["code"], found["line"]) for found in report["findings"]] == [("ignored_option", 3)]
    assert "hunter2" not in repr(report)


def test_a_later_release_has_findings_of_its_own(host):
    host.put("nova.conf", "[DEFAULT]\nscheduler_default_filters = ComputeFilter,ImagePropertiesFilter")
    report = host.info(23, 24)
    assert [(len(one["enabled_filters"]), one["findings"][0]["code"]) for one in (report, report["target"])] == [
        (2, "old_name"),
        (5, "ignored_option"),
    ]
    host.deploy(release=27, enabled_filters=[*SOUND, "AvailabilityZoneFilter"])
    report = host.info(27, "2027.1")
    assert (errors(report), errors(report["target"])) == ([], ["removed_filter"])
    assert report["target"]["findings"][-1]["code"] == "newer_release"
    with pytest.raises(ConfigError, match="older than release"):
        host.info(28, 27)


def test_a_deployed_block_that_has_lost_its_effect_is_found(host):
    assert [found["code"] for found in host.info()["findings"]] == ["no_files"]
    host.deploy(**FIVE)
    nova_conf = host.put("nova.conf", filters(*SOUND) + "[scheduler]\nmax_attempts = 2")
    for flags, code in ((f"--config-file {nova_conf}", "overridden"), (f"--config-dir {host.root}/bin", "not_read")):
        describe(host.root, f"/usr/bin/nova-scheduler {flags}")
        assert [found["code"] for found in host.info(using=UNIT)["findings"]] == [code]
