"""kube_scheduler_config through playbooks, with Python 3.9 and no third-party package on the host."""

from __future__ import annotations

import base64
import json

import pytest
import yaml

from tests.support.harness import programs
from tests.support.harness.playbook import run_tasks, task
from tests.support.judges.kube_scheduler_configs import HEADER

PACK = [{"name": "default-scheduler", "preset": "binpack"}]
KEY, NEW_KEY = (base64.b64encode(key).decode() for key in (b"a private key", b"another one"))
OLD = "# By hand.\n" + yaml.safe_dump({**HEADER, "parallelism": 16, "leaderElection": {"leaseDuration": "0.25m"}})


def with_key(key):
    return {**HEADER, "extenders": [{"urlPrefix": "https://127.0.0.1:1", "tlsConfig": {"keyData": key}}]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("config")


@pytest.fixture(scope="module")
def run(folder):
    def case(name, check_mode=False, **options):
        return task(name, "kube_scheduler_config", {"dest": folder / name, **options}, check_mode=check_mode)

    for name in ("same", "predicted", "refused", "by_binary", "strict", "no_owner", "mode_only", "target"):
        (folder / name).write_text(OLD)
        (folder / name).chmod(0o640)
    (folder / "link").symlink_to("target")
    (folder / "key").write_text(json.dumps(with_key(KEY)))
    (folder / "files").mkdir()
    windows = yaml.safe_dump({**HEADER, "profiles": [{"schedulerName": "{{ 1 + 1 }}"}]}).replace("\n", "\r\n")
    (folder / "files/windows.yaml").write_bytes(windows.encode("utf-16"))
    old, new = (programs.program(release, "kube-scheduler") for release in ("kubernetes-1_29", "kubernetes"))
    typo = {"profiles": [{"pluginConfig": [{"name": "NodeResourceFit"}]}]}
    ebs = {"profiles": [{"plugins": {"filter": {"enabled": [{"name": "EBSLimits"}]}}}]}
    custom = {"profiles": [{"plugins": {"multiPoint": {"enabled": [{"name": "Coscheduling"}]}}}]}
    tasks = [
        case("new", profiles=PACK, binary=new, defaults={"clientConnection": {"kubeconfig": "/not/here"}}),
        case("same", config={}),
        case("predicted", check_mode=True, profiles=PACK),
        case("refused", config={"percentageOfNodesToScore": 150, **typo}),
        case("by_binary", config=custom, extra_plugins=["Coscheduling"], binary=new),
        case("warned", config=typo),
        case("strict", config=typo, strict=True),
        case("ignored", config=typo, strict=True, ignore=["unknown-plugin"], dest=None),
        case("old_binary", config=ebs, binary=old, dest=None),
        case("other_version", config={}, binary=old, kubernetes_version="1.34"),
        case("unquoted_version", config={}, kubernetes_version=1.30),
        case("from_src", src="windows.yaml"),
        case("no_src", src="missing.yaml"),
        case("nothing"),
        case("no_binary", config={}, binary=folder / "missing"),
        case("no_folder", config={}, dest=folder / "missing/file"),
        case("no_owner", profiles=PACK, owner="no-such-user"),
        case("mode_only", config={}, mode="0600"),
        case("link", profiles=PACK),
        case("key", config=with_key(NEW_KEY), ignore=["inline-key"]),
    ]
    variables = {"ansible_python_interpreter": programs.program("python-host", "python")}
    return run_tasks(folder, tasks, "--diff", play={"vars": variables})


def test_writes_a_new_file(run, folder):
    result = run.ok("new")
    assert (result["changed"], result["findings"], result["kubernetes_version"]) == (True, [], "1.34")
    assert (folder / "new").read_text() == result["content"] == result["diff"]["after"]
    assert yaml.safe_load(result["content"]) == result["config"]
    assert result["config"]["clientConnection"] == {"kubeconfig": "/not/here"}
    assert (folder / "new").stat().st_mode & 0o777 == 0o644


def test_a_file_that_means_the_same_is_unchanged(run, folder):
    assert not run.ok("same")["changed"]
    assert run.ok("mode_only")["changed"]
    assert (folder / "same").read_text() == (folder / "mode_only").read_text() == OLD
    assert (folder / "mode_only").stat().st_mode & 0o777 == 0o600


def test_check_mode_predicts(run, folder):
    assert run.ok("predicted")["changed"]
    assert run["predicted"]["diff"]["before"] == OLD == (folder / "predicted").read_text()
    assert "MostAllocated" in run["predicted"]["diff"]["after"]


def test_a_failure_returns_every_finding(run):
    assert "percentageOfNodesToScore: 150 is out of range. Give 0 to 100." in run.error("refused")
    found = [(finding["severity"], finding["path"]) for finding in run["refused"]["findings"]]
    assert found == [("error", "percentageOfNodesToScore"), ("warning", "profiles[0].pluginConfig[0].name")]


def test_the_binary_has_the_last_word(run):
    assert '"Coscheduling" does not exist' in run["by_binary"]["findings"][0]["message"]
    assert run.ok("old_binary")["kubernetes_version"] == "1.29"


def test_warnings(run):
    assert run.ok("warned")["changed"]
    assert "Did you mean NodeResourcesFit?" in run["warned"]["warnings"][0]
    assert "Did you mean NodeResourcesFit?" in run.error("strict")
    assert run.ok("ignored")["findings"] == []


@pytest.mark.parametrize("name", ["refused", "by_binary", "strict", "no_owner"])
def test_a_failure_writes_nothing(run, folder, name):
    assert run.error(name)
    assert not run[name]["changed"]
    assert (folder / name).read_text() == OLD
    assert not list(folder.glob(f".{name}*"))


def test_src_is_found_decoded_and_never_a_template(run, folder):
    assert run.ok("from_src")["changed"]
    assert yaml.safe_load((folder / "from_src").read_text())["profiles"] == [{"schedulerName": "{{ 1 + 1 }}"}]


def test_a_link_and_the_old_mode_are_kept(run, folder):
    assert run.ok("link")["changed"]
    assert (folder / "link").is_symlink()
    assert "MostAllocated" in (folder / "target").read_text()
    assert (folder / "target").stat().st_mode & 0o777 == 0o640


def test_a_private_key_is_written_and_never_shown(run, folder):
    written = yaml.safe_load((folder / "key").read_text())["extenders"][0]["tlsConfig"]["keyData"]
    assert run.ok("key")["changed"]
    assert written == NEW_KEY
    assert all(key not in run.output + json.dumps(run["key"]) for key in (KEY, written))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("other_version", "is v1.29.4. Leave one of them out."),
        ("unquoted_version", "If you meant 1.30, quote it"),
        ("no_src", "Cannot read `src` on the controller"),
        ("nothing", "Give one of: src, content, config, profiles."),
        ("no_binary", "Correct `binary` or leave it out."),
        ("no_folder", "Make its folder"),
    ],
)
def test_bad_input(run, folder, name, message):
    assert message in run.error(name)
    assert run[name]["findings"] == []
    assert not (folder / name).exists()
