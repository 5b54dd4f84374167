from __future__ import annotations

import os

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._base import documents, programs
from ansible_collections.kindred.cluster.plugins.module_utils._base.errors import Failure
from ansible_collections.kindred.cluster.plugins.module_utils._base.files import replacing

pytestmark = pytest.mark.once


def test_a_replaced_file_keeps_its_mode_and_its_link(tmp_path):
    (tmp_path / "real").write_text("old")
    (tmp_path / "real").chmod(0o640)
    (tmp_path / "link").symlink_to("real")
    with replacing(tmp_path / "link") as file:
        file.write(b"new")
    assert (tmp_path / "link").is_symlink()
    assert ((tmp_path / "real").read_text(), (tmp_path / "real").stat().st_mode & 0o777) == ("new", 0o640)


def test_a_failure_on_the_way_leaves_the_old_file_and_no_draft(tmp_path):
    (tmp_path / "file").write_text("old")
    with pytest.raises(FileNotFoundError), replacing(tmp_path / "file", prepare=lambda draft: os.stat("/none")) as file:
        file.write(b"new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_program_gets_its_input_and_may_leave_a_child_behind():
    done = programs.run(["sh", "-c", "cat; echo a >&2; sleep 3 & exit 3"], 2, stdin=b"given ", may_daemonize=True)
    assert (done.code, done.output) == (3, "given a\n")


def test_what_a_program_wrote_survives_its_opening_the_stream_anew():
    assert programs.run(["sh", "-c", "echo a >&2; echo b > /dev/stderr"]).complaint == "a\nb"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
def test_text_in_any_unicode_encoding(encoding):
    assert documents.decode("name: é\n".encode(encoding), "file") == "name: é\n"


@pytest.mark.parametrize(
    ("text", "line"),
    [('// a\n{"a": 1}', 1), ('{\n  // a\n  "a": 1}', 2), ('{"a": 1, // b\n "b": 2}', 1), ('{"a": 1\n /* b */}', 2)],
)
def test_a_comment_in_json_is_named(text, line):
    with pytest.raises(Failure, match=f"line {line}: .*Remove the // comment"):
        documents.parse(text, "file")


def test_a_program_that_is_cut_short_gets_time_to_end(tmp_path):
    script = f"trap 'sleep 0.2; touch {tmp_path}/ended; exit' TERM; while :; do sleep 0.05; done"
    with pytest.raises(programs.TookTooLong):
        programs.run(["sh", "-c", script], 0.5)
    assert (tmp_path / "ended").exists()
    with pytest.raises(programs.TookTooLong):
        programs.run(["sh", "-c", "trap '' TERM; while :; do sleep 0.05; done"], 0.2, grace=0.2)
