"""The kubeconfig module, with kubectl as the judge of its files."""

from __future__ import annotations

import concurrent.futures
import json
import subprocess

import pytest
import yaml

from ansible_collections.kindred.cluster.plugins.module_utils._tasks.kubeconfig import MODULE
from tests.support.harness import programs
from tests.support.harness.direct import call

pytestmark = pytest.mark.once

THEIRS = """\
apiVersion: v1
kind: Config
current-context: old
extensions: [{name: tool, extension: {seen: 3}}]
clusters: [{name: old, cluster: {server: "https://127.0.0.1:1", certificate-authority: ca.crt, disable-compression: true}}]
users: [{name: old, user: {token: old-token, as: guest, exec: {command: login, env: [{name: KEY, value: env-token}]}}}]
contexts: [{name: old, context: {cluster: old, user: old}}]
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "config").write_text(THEIRS)
    (tmp_path / "config").chmod(0o644)
    return tmp_path / "config"


def edit(path, check_mode=False, **arguments):
    return call(MODULE, {"path": str(path), **arguments}, check_mode)


def as_kubectl_reads(path):
    command = [programs.program("clients", "kubectl"), "config", "view", "--raw", "-o=json", f"--kubeconfig={path}"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


@pytest.mark.programs
def test_a_new_file_is_private_and_rests(tmp_path):
    path = tmp_path / "new/config"
    wanted = {
        "clusters": [{"name": "n", "cluster": {"server": "https://127.0.0.1:1"}}],
        "users": [{"name": "1e3", "user": {"token": "0o17"}}],
        "contexts": [{"name": "y", "context": {"cluster": "n", "user": "1e3"}}],
    }
    assert edit(path, True, **wanted)["changed"] and not path.parent.exists()
    assert [edit(path, **wanted, current_context="y")["changed"] for _time in range(2)] == [True, False]
    assert {**wanted, "current-context": "y"}.items() <= as_kubectl_reads(path).items()
    assert path.stat().st_mode & 0o777 == 0o600


def test_all_else_is_kept_and_no_credential_is_shown(path):
    expected = yaml.safe_load(THEIRS)
    expected["users"][0]["user"]["token"] = "new-token"
    result = edit(path, users=[{"name": "old", "user": {"token": "new-token"}}])
    assert yaml.safe_load(path.read_text()) == expected and path.stat().st_mode & 0o777 == 0o600
    assert "-token" not in json.dumps(result)
    assert result["diff"]["after"]["users"][0]["user"]["token"] == "(hidden, changed)"


def test_only_the_mode_changes_where_the_content_is_right(path):
    assert [edit(path)["changed"] for _time in range(2)] == [True, False]
    assert path.read_text() == THEIRS and path.stat().st_mode & 0o777 == 0o600


@pytest.mark.programs
def test_the_behaviors(path):
    edit(
        path,
        clusters=[{"name": "old", "cluster": {"certificate-authority-data": "YQ==", "disable-compression": None}}],
        users=[
            {"name": "old", "behavior": "replace", "user": {"token": "a"}},
            {"name": "old", "behavior": "keep", "user": {"token": "b"}},
        ],
        contexts=[{"name": "old", "behavior": "remove"}, {"name": "never", "behavior": "remove"}],
    )
    found = as_kubectl_reads(path)
    assert found["clusters"][0]["cluster"] == {"server": "https://127.0.0.1:1", "certificate-authority-data": "YQ=="}
    assert (found["users"][0]["user"], found["contexts"], found["current-context"]) == ({"token": "a"}, None, "")


def test_a_copy_elsewhere_finds_the_same_files(path):
    copy = path.parent / "elsewhere/config"
    assert [edit(path, dest=str(copy))["changed"] for _time in range(2)] == [True, False]
    assert (
        yaml.safe_load(copy.read_text())["clusters"][0]["cluster"]["certificate-authority"] == f"{path.parent}/ca.crt"
    )
    assert path.read_text() == THEIRS


def test_edits_at_the_same_time_lose_none(path):
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: edit(path, users=[{"name": f"u{number}", "user": {"token": "t"}}]), range(16)))
    assert len(yaml.safe_load(path.read_text())["users"]) == 17


@pytest.mark.parametrize(
    ("text", "arguments", "words"),
    [
        (THEIRS, {"current_context": "odl"}, "is not among the contexts: old"),
        (THEIRS, {"clusters": [{"name": "new", "cluster": {}}]}, "server is missing"),
        (THEIRS, {"clusters": [{"name": "old", "cluster": {"insecure-skip-tls-verify": "no"}}]}, "true or false"),
        ("users: {", {}, "Cannot read"),
        ("kind: Deployment", {}, "is not a kubeconfig"),
        ("users: [me]", {}, "users must be a list"),
    ],
)
def test_bad_input_leaves_the_file_alone(path, text, arguments, words):
    path.write_text(text)
    assert words in edit(path, **arguments)["msg"] and path.read_text() == text
