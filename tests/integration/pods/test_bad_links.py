"""Over a link that delays, cuts, falls silent or drops the end of a stream, a result is whole or a failure."""

from __future__ import annotations

import os
import random

import pytest

from tests.integration.pods.test_playbooks import RAW, in_pod
from tests.support.harness.playbook import run_playbook, task
from tests.support.node.bad_link import BadLink

pytestmark = pytest.mark.once

SEEDS = int(os.environ.get("KINDRED_TEST_SEEDS", "4"))


def files_in(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


@pytest.mark.parametrize("seed", range(SEEDS))
def test_seeded_copies(run, toolbox, proxy, remote, tmp_path, seed):
    dice = random.Random(seed)
    new = {name: dice.randbytes(dice.randrange(100_000, 200_000)).hex() for name in "abc"}
    where = {**toolbox.options, "container": dice.choice(["main", "gnu"])}
    for name, text in new.items():
        (tmp_path / name).write_text(text)
    assert not run("k8s_cp", **where, local_path=f"{tmp_path}/", remote_path=remote)["failed"]
    faults = [None, "delay", "cut", "drop", "drop"]
    proxy.tamper = link = BadLink(lambda: (dice.choice(faults), int(2 ** dice.uniform(0, 19))))
    outcomes = []

    def succeeds(**options):
        outcomes.append(run("k8s_cp", **where, **options))
        return not outcomes[-1]["failed"]

    for _round in range(3):
        for name in new:
            (tmp_path / name).write_text("old")
        is_whole = succeeds(state="from_pod", remote_path=f"{remote}/a", local_path=str(tmp_path / "a"))
        assert files_in(tmp_path) == {"a": new["a"] if is_whole else "old", "b": "old", "c": "old"}
        is_whole = succeeds(state="from_pod", remote_path=f"{remote}/", local_path=str(tmp_path))
        found = files_in(tmp_path)
        assert found.keys() == new.keys()
        assert all(found[name] == new[name] or (found[name] == "old" and not is_whole) for name in new)
        if succeeds(state="from_pod", remote_path=f"{remote}/b"):
            assert outcomes[-1]["content"] == new["b"]
        toolbox.run(f"printf old >{remote}-up")
        is_whole = succeeds(content=new["c"], remote_path=f"{remote}-up")
        assert toolbox.run(f"cat {remote}-up") in ([new["c"]] if is_whole else [new["c"], "old"])
    assert {"cut", "drop"} & set(link.struck) and not all(one["failed"] for one in outcomes)


@pytest.mark.parametrize("fault", ["drop", "cut"])
def test_a_download_is_tried_again(run, toolbox, proxy, remote, tmp_path, fault):
    toolbox.run(f"mkdir {remote}; cd {remote}; seq 100000 | tee a b >c")
    for source, target in (f"{remote}/a", tmp_path / "file"), (remote, tmp_path / "folder"):
        proxy.tamper = link = BadLink(lambda: (None if link.struck else fault, 500_000))  # noqa: B023
        result = run("k8s_cp", **toolbox.options, state="from_pod", remote_path=source, local_path=str(target))
        assert not result["failed"] and link.struck == [fault], result
    whole = toolbox.run(f"cat {remote}/a")
    assert [path.read_text() == whole for path in tmp_path.rglob("*") if path.is_file()] == [True] * 4


def test_silence_ends_at_the_request_timeout(run, toolbox, proxy, tmp_path):
    where = {**toolbox.options, "request_timeout": 2}
    assert run("k8s_exec", **where, command="sleep 4")["rc"] == 0
    proxy.tamper = link = BadLink(lambda: ("silence", 100_000))
    for result in (
        run("k8s_exec", **where, command="seq 100000", timeout=15),
        run("k8s_cp", **where, state="from_pod", remote_path="/bin/busybox", local_path=str(tmp_path / "file")),
    ):
        assert result["failed"] and "was silent for 2 s" in result["msg"]
    link.ended.set()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("options", [{"stdin": "x"}, {"env": {"A": "b"}}], ids=["stdin", "env"])
def test_a_command_whose_output_lost_its_end(run, toolbox, proxy, options):
    proxy.tamper = BadLink(lambda: ("drop", 100_000))
    result = run("k8s_exec", **toolbox.options, command=["sh", "-c", "seq 100000; exit 3"], **options)
    assert result["failed"] and result["changed"] and "rc" not in result and "not sent again" in result["msg"]


def test_streams_are_not_left_to_the_api_servers_translation(run, toolbox, proxy):
    """It drops output for a slow reader and then reports exit code 0. That takes 20 MB and 40 s to show."""
    for options in {}, {"stdin": "x"}:
        assert run("k8s_exec", **toolbox.options, command="cat", **options)["rc"] == 0
    assert {seen.headers["Sec-WebSocket-Protocol"] for seen in proxy.streams} == {"v4.channel.k8s.io"}


def test_a_connection_whose_output_lost_its_end(real_node, toolbox, proxy, tmp_path):
    proxy.tamper = BadLink(lambda: ("drop", 100_000))
    (tmp_path / "back").write_text("old")
    fetch = {"src": "/bin/busybox", "dest": tmp_path / "back", "flat": True, "validate_checksum": False}
    tasks = [
        task("raw", RAW, "seq 100000", ignore_unreachable=True),
        task("fetch", "ansible.builtin.fetch", fetch, ignore_unreachable=True),
    ]
    variables = in_pod(toolbox, container="python", host=proxy.url, token=real_node.tokens["admin"])
    done = run_playbook(
        tmp_path, [{"hosts": "all", "gather_facts": False, "vars": variables, "tasks": tasks}], "-i", "p,"
    )
    assert done.output.count("UNREACHABLE!") == 2 and (tmp_path / "back").read_bytes() == b"old"
