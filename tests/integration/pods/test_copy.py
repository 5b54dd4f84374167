"""k8s_cp in real containers, with busybox and with GNU programs."""

from __future__ import annotations

import hashlib
import os
import random
import shutil
import stat
import time

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._client.client import Client
from ansible_collections.kindred.cluster.plugins.module_utils._client.settings import Connection
from ansible_collections.kindred.cluster.plugins.module_utils._objects.redaction import Redactor
from ansible_collections.kindred.cluster.plugins.module_utils._pods.container import Container, Input
from tests.support.harness.programs import eventually
from tests.support.node import workloads

pytestmark = pytest.mark.once

ODD_NAMES = ["a b", "-rf", "it's", "$(touch x)", "*", "line\nfeed\n", "back\\slash", "é", "\udcff", "..x", "n" * 255]


@pytest.fixture
def push(run, toolbox):
    def copy(local, remote, **options):
        paths = {"local_path": local and str(local), "remote_path": remote}
        return run(
            "k8s_cp",
            **{key: value for key, value in {**toolbox.options, **paths, **options}.items() if value is not None},
        )

    return copy


@pytest.fixture
def pull(push):
    return lambda remote, local, **options: push(local, remote, state="from_pod", **options)


def changed(result):
    assert not result["failed"], result["msg"]
    return result["changed"]


def snapshot(root):
    return {
        str(path.relative_to(root)): os.readlink(path)
        if path.is_symlink()
        else (stat.S_IMODE(path.stat().st_mode), path.is_file() and path.read_bytes())
        for path in root.rglob("*")
    }


@pytest.fixture
def site(tmp_path):
    root = tmp_path / "site"
    (root / "sub/empty").mkdir(parents=True)
    (root / "index").write_text("one")
    (root / "sub/run").write_text("#!/bin/sh")
    (root / "sub/run").chmod(0o750)
    (root / "sub/nothing").touch()
    (root / "sub/link").symlink_to("../index")
    return root


def test_thirty_mebibytes_there_and_back(push, pull, toolbox, remote, tmp_path, proxy):
    data = random.Random(1).randbytes(30 * 2**20)
    (tmp_path / "there").write_bytes(data)
    assert changed(push(tmp_path / "there", remote)) and changed(pull(remote, tmp_path / "back"))
    assert toolbox.run(f"sha256sum <{remote}")[:64] == hashlib.sha256(data).hexdigest()
    assert (tmp_path / "back").read_bytes() == data
    proxy.tamper = lambda direction, offset, chunk: chunk if offset < 100_000 else None
    assert not changed(push(tmp_path / "there", remote)) and not changed(pull(remote, tmp_path / "back"))


@pytest.mark.parametrize("image", ["main", "gnu", "limited"])
def test_a_folder_with_odd_names(push, pull, toolbox, remote, site, tmp_path, image):
    for name in ODD_NAMES:
        (site / name).mkdir()
        (site / name / name).write_bytes(os.fsencode(name))
    remote, back = f"{remote}/it's $HOME\n/new", tmp_path / "deep/er"
    assert changed(push(site, remote, container=image)) and changed(pull(remote, back, container=image))
    assert snapshot(back) == snapshot(site)
    assert not changed(push(site, remote, container=image)) and not changed(pull(remote, back, container=image))
    (site / "index").write_text("two")
    (site / "sub/run").chmod(0o700)
    assert push(f"{site}/", remote, container=image)["changed_paths"] == [f"{remote}/index", f"{remote}/sub/run"]
    assert pull(f"{remote}/", back, container=image)["changed_paths"] == [f"{back}/index"]
    assert (back / "index").read_text() == "two"
    assert toolbox.run("ls -RA /data | grep -ac kindred || :") == "0\n"


def test_new_files_are_not_flushed_one_by_one(pull, toolbox, remote, tmp_path, monkeypatch):
    flushed = []
    monkeypatch.setattr(os, "fsync", flushed.append)
    toolbox.run(f"mkdir {remote}; cd {remote}; touch $(seq 50)")
    assert changed(pull(f"{remote}/", tmp_path)) and not flushed
    toolbox.run(f"echo new >{remote}/1")
    assert changed(pull(f"{remote}/", tmp_path)) and flushed, "a crash must not cost the file that is replaced"


def test_more_files_than_one_command_line_holds(push, pull, remote, site, tmp_path):
    for number in range(700):
        (site / f"{number:0200}").write_text(str(number))
    assert changed(push(site, remote)) and changed(pull(remote, tmp_path / "back"))
    assert snapshot(tmp_path / "back") == snapshot(site)


def test_where_the_copy_goes(push, pull, toolbox, remote, site, tmp_path):
    toolbox.run(f"mkdir -m 777 {remote}; cd {remote}; mkdir real; echo old >target; ln -s target alias")
    assert push(site, remote)["dest"] == f"{remote}/site"
    toolbox.run(f"ln -s real {remote}/sub")
    assert push(site / "index", remote)["dest"] == f"{remote}/index"
    assert push(site / "index", f"{remote}/new/")["dest"] == f"{remote}/new/index"
    assert push(site / "sub/link", f"{remote}/alias")["dest"] == f"{remote}/target"
    assert push(f"{site}/", remote)["dest"] == remote
    assert push(None, remote[1:] + "/relative", content="")["dest"] == f"{remote}/relative"
    assert push(None, "~/at-home", content="x")["dest"] == "/root/at-home"
    assert toolbox.run(f"cd {remote}; cat alias real/run; stat -c ' %a' .") == "one#!/bin/sh 777\n"
    assert pull(f"{remote}/new", f"{tmp_path}/")["dest"] == f"{tmp_path}/new"
    assert pull(f"{remote}/alias", tmp_path)["dest"] == f"{tmp_path}/alias"
    assert (tmp_path / "alias").read_text() == "one"


@pytest.mark.parametrize("edit", ["content", "every name", "a folder of its own name"])
def test_a_task_never_reaches_a_second_place(push, pull, toolbox, remote, site, tmp_path, edit):
    if edit == "a folder of its own name":
        (site / "site").mkdir()
    www, back = f"{remote}/site", tmp_path / "back"
    assert push(site, www)["dest"] == www and pull(www, back)["dest"] == str(back)
    assert not changed(push(site, www)) and not changed(pull(www, back))
    if edit == "every name":
        shutil.rmtree(site / "sub")
        (site / "index").rename(site / "other")
    else:
        (site / "index").write_text("two")
    refused = push(site, www)
    assert refused["failed"] and not refused["changed"]
    assert f"local_path: {site}/ and remote_path: {www}\n" in refused["msg"]
    assert f"local_path: {site}/ and remote_path: {www}/site" in refused["msg"]
    toolbox.run(f"rm -r {www}")
    assert changed(push(f"{site}/", www))
    assert f"remote_path: {www}/ and local_path: {back}/site" in pull(www, back)["msg"]


def test_a_copy_inside_a_folder_stays_there(push, toolbox, remote, site):
    assert "Write one of" in push(site, f"{remote}/")["msg"]
    toolbox.run(f"mkdir {remote}")
    for text in "two", "six":
        (site / "index").write_text(text)
        assert push(site, remote)["dest"] == f"{remote}/site"
        toolbox.run(f"touch {remote}/stranger")


@pytest.mark.parametrize("is_new", [True, False], ids=["new", "existing"])
def test_folders_are_right_after_a_cut_upload(push, toolbox, remote, site, proxy, is_new):
    owner = 1234 if os.geteuid() == 0 else 0
    (site / "sub/large").write_bytes(bytes(2_000_000))
    if owner:
        os.chown(site / "sub", owner, owner)
    (site / "sub/empty").chmod(0o555)
    toolbox.run(":" if is_new else f"mkdir {remote}")
    proxy.tamper = lambda direction, offset, data: data if offset < 500_000 else None
    cut = push(f"{site}/", remote)
    proxy.tamper = lambda direction, offset, data: data
    assert cut["failed"] and changed(push(f"{site}/", remote))
    assert toolbox.run(f"cd {remote}/sub; stat -c '%a %u' . empty") == f"755 {owner}\n555 0\n"
    assert not cut["changed"] and toolbox.run("ls -RA /data | grep -ac kindred || :") == "0\n"


def test_a_file_that_cannot_be_looked_at_is_not_left_out_in_silence(pull, toolbox, remote, tmp_path):
    # The last name makes a path that is too long for the system to open.
    deep = "/".join(["d" * 250] * 16)
    toolbox.run(f"mkdir -p {remote}/{deep} && cd {remote}/{deep} && echo data >{'f' * 250}")
    result = pull(f"{remote}/", tmp_path / "back", check_mode=True)
    assert result["failed"] and "lists it, but cannot look at it" in result["msg"]


def test_backslashes_in_names(pull, toolbox, remote, tmp_path):
    toolbox.run(rf"mkdir {remote}; cd {remote}; touch 'a\tb' 'c\\d' 'e\101'")
    assert changed(pull(remote, tmp_path / "back", container="gnu"))
    assert sorted(os.listdir(tmp_path / "back")) == [r"a\tb", r"c\\d", r"e\101"]


def test_a_vaulted_file_is_not_copied_as_if_it_were_the_secret(push, remote, tmp_path):
    (tmp_path / "key").write_text("$ANSIBLE_VAULT;1.1;AES256\n6162\n")
    assert "is encrypted with Ansible Vault" in push(tmp_path / "key", remote)["msg"]
    assert changed(push(f"{tmp_path}/", remote))


def test_a_diff_shows_lines_only_of_a_file_that_anyone_may_read(push, toolbox, remote):
    for _case in "new", "private":
        result = push(None, remote, content=f"s3cret {_case}")
        assert changed(result) and "s3cret" not in str(result["diff"])
    toolbox.run(f"echo old >{remote}; chmod 644 {remote}")
    diff = push(None, remote, content="è\r\n", check_mode=True)["diff"]
    assert (diff["before"], diff["after"]) == ("old\n", "è\r\n")


def test_modes_and_owners(push, pull, toolbox, remote, site, tmp_path):
    def facts(name):
        return toolbox.run(f"stat -c '%a %u' {remote}/{name}").strip()

    script = site / "sub/run"
    script.chmod(0o777)
    owner = 0
    if os.geteuid() == 0:  # Otherwise the node has a single id.
        os.chown(script, owner := 1234, 1234)
        assert changed(push(script, f"{remote}/owned")) and facts("owned") == "777 1234"
    without_chown = push(script, f"{remote}/kept", container="limited")
    assert facts("kept") == "777 0" and "may not change owners" in without_chown["warnings"][0]
    assert changed(push(script, f"{remote}/plain", no_preserve=True)) and facts("plain") == "755 0"
    assert not changed(push(script, f"{remote}/plain", no_preserve=True))
    assert changed(push(None, f"{remote}/text", content="a")) and facts("text") == "600 0"
    toolbox.run(f"cd {remote}; chown {owner} text; chmod 4640 text")
    assert changed(pull(f"{remote}/text", tmp_path / "text")) and (tmp_path / "text").stat().st_mode == 0o100640
    assert changed(push(None, f"{remote}/text", content="b")) and facts("text") == f"640 {owner}"


def test_content_check_mode_and_diff(push, pull, remote, site, tmp_path):
    assert (
        push(None, remote, content="a\n", check_mode=True)["diff"]["after"] == f"{remote}: file, 2 bytes, mode 0600\n"
    )
    assert f"{remote}/sub/run: file, 9 bytes, mode 0750\n" in push(site, remote, check_mode=True)["diff"]["after"]
    assert "does not exist" in pull(remote, tmp_path / "back")["msg"]
    assert [changed(push(None, remote, content="é\r\n")) for _run in range(2)] == [True, False]
    assert changed(push(None, remote, content="è\r\n", check_mode=True))
    read = pull(remote, None)
    assert not changed(read) and read["content"] == "é\r\n"
    planned = pull(remote, tmp_path / "new/back", check_mode=True)
    assert changed(planned) and "é" not in str(planned["diff"]) and not (tmp_path / "new").exists()
    assert "not UTF-8" in pull("/bin/busybox", None)["msg"]


def damage(data):
    return data[:5000] + bytes([data[5000] ^ 1]) + data[5001:]


@pytest.mark.parametrize("as_folder", [False, True], ids=["file", "folder"])
@pytest.mark.parametrize(("fault", "image"), [("cut", "main"), ("damage", "main"), ("damage", "gnu")])
def test_a_failed_copy_leaves_the_old_file(push, pull, toolbox, remote, tmp_path, proxy, fault, image, as_folder):
    toolbox.run(f"mkdir {remote}; head -c 3000000 /dev/zero >{remote}/file")
    (tmp_path / "d").mkdir()
    (tmp_path / "d/file").write_bytes(b"x" * 2_000_000)
    ends = [f"{tmp_path}/d/", f"{remote}/"] if as_folder else [f"{tmp_path}/d/file", f"{remote}/file"]

    def tamper(direction, offset, data):
        if offset < 500_000 or len(data) <= 5000:
            return data
        return None if fault == "cut" else damage(data)

    proxy.tamper = tamper
    for result in push(*ends, container=image), pull(*reversed(ends), container=image):
        assert result["failed"] and not result["changed"], result
        assert (
            ("was cut" in result["msg"])
            if fault == "cut"
            else ("not match" in result["msg"] or "damaged" in result["msg"])
        )
    assert toolbox.run(f"cd {remote}; ls -A; wc -c <file") == "file\n3000000\n"
    assert snapshot(tmp_path / "d") == {"file": (0o644, b"x" * 2_000_000)}


def test_files_with_the_same_md5_are_not_alike(push, pull, toolbox, remote, tmp_path):
    # Marc Stevens published this collision in 2024.
    one, other = (f"TEXTCOLLBYfGiJUETHQ4h{c}cKSMd5zYpgqf1YRDhkmxHkhPWptrkoyz28wnI9V0aHeAuaKnak" for c in "AE")
    assert hashlib.md5(one.encode()).digest() == hashlib.md5(other.encode()).digest()
    local = tmp_path / "file"
    local.write_text(one)
    assert changed(push(None, remote, content=other)) and changed(push(local, remote))
    assert toolbox.run(f"cat {remote}") == one
    local.write_text(other)
    assert changed(pull(remote, local)) and local.read_text() == one


def test_a_growing_file_hard_links_and_special_files(pull, toolbox, remote, tmp_path):
    toolbox.run(f"mkdir {remote}; cd {remote}; echo a >one; ln one two; mkfifo pipe; touch log")
    toolbox.run(f"cd {remote}; (while [ -e one ]; do echo line >>log; usleep 2000; done) >/dev/null 2>&1 &")
    for image in ("main", "gnu"):
        result = pull(remote, tmp_path / image, container=image)
        assert changed(result) and result["not_copied"] == [f"{remote}/pipe"] and "pipe" in result["warnings"][0]
        assert (tmp_path / image / "two").read_text() == "a\n"
    assert changed(pull(f"{remote}/log", tmp_path / "log")) and set((tmp_path / "log").read_text().split()) == {"line"}
    toolbox.run(f"rm {remote}/one")


def test_links_never_lead_a_write_out_of_the_destination(pull, toolbox, remote, tmp_path):
    outside, local = tmp_path / "outside", tmp_path / "local"
    outside.mkdir()
    (outside / "file").write_text("mine")
    links = f"ln -s {outside} absolute; ln -s ../outside up; ln -s . here; ln -s here/.. around"
    toolbox.run(f"mkdir -p {remote}/folder; cd {remote}; echo theirs | tee file >folder/file; {links}")
    assert pull(remote, local)["not_copied"] == [f"{remote}/{name}" for name in ("absolute", "around", "up")]
    (local / "file").unlink()
    (local / "file").symlink_to(outside / "file")
    assert changed(pull(f"{remote}/", local)) and not (local / "file").is_symlink()
    shutil.rmtree(local / "folder")
    (local / "folder").symlink_to(outside)
    assert "because a link is there" in pull(f"{remote}/", local)["msg"]
    assert snapshot(outside) == {"file": (0o644, b"mine")}


def test_only_listed_names_are_taken_from_an_archive(ok, error, real_node, tmp_path):
    # This image's tar answers with a member that lies above the folder.
    tar = "#!/bin/sh\nexec busybox cat /archive"
    (tmp_path / "scratch").mkdir()
    made = real_node.run("sh", "-c", "cd /etc/cni && tar cPf - ../hosts", stdin=b"").stdout
    real_node.add_image(
        "localhost/odd-tar:1", programs=["/bin/sh"], files={"/bin/tar": tar, "/archive": made, "/src/a": "a"}
    )
    ok("k8s", definition=workloads.pod("odd", workloads.container(image="localhost/odd-tar:1")), wait=True)
    from_pod = {"state": "from_pod", "pod": "odd", "remote_path": "/src/", "local_path": str(tmp_path / "scratch")}
    assert "'../hosts', which was not asked for" in error("k8s_cp", **from_pod)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["scratch"]


def test_refusals(push, pull, toolbox, remote, site, tmp_path):
    toolbox.run(f"mkdir -p {remote}/index; touch {remote}/file; echo x >{remote}/locked; chmod 0 {remote}/locked")
    for result, said in [
        (push(site, f"{remote}/new", container="no-tar"), 'no program "tar" in container no-tar'),
        (pull(f"{remote}/", tmp_path, container="no-tar"), 'no program "tar" in container no-tar'),
        (push(site, remote, container="no-sh"), 'no program "sh" in container no-sh'),
        (push(f"{site}/", remote), "because a folder is there"),
        (push(site, f"{remote}/file"), "because a file is there"),
        (push(None, remote, content="x"), "must name the file"),
        (push(None, "/sys/new", content="x"), "Cannot write /sys/new"),
        (push(None, "/etc/hosts", content="x"), "Cannot write /etc/hosts"),
        (push(tmp_path / "gone", remote), "No such file"),
        (push("/dev/null", remote), "device, pipe or socket"),
        (push(None, remote), "nothing to copy"),
        (pull(f"{remote}/locked", tmp_path / "locked", container="limited"), "Permission denied"),
        (pull(remote, None), "is a folder"),
    ]:
        assert result["failed"] and said in result["msg"], result
        assert not result["changed"] or said.startswith('no program "tar"'), result
    assert toolbox.run(f"ls -A {remote}").split() == ["file", "index", "locked"]
    assert changed(push(site / "index", f"{remote}/file", container="no-tar"))


def test_copy_timeout(push, remote, proxy, toolbox):
    proxy.tamper = lambda direction, offset, data: (offset > 100_000 and proxy.closed.wait(60)) or data
    result = push(None, f"{remote}/file", content="x" * 1_000_000, copy_timeout=3)
    assert "did not end within 3 s" in result["msg"] and not result["changed"]
    eventually(lambda: not toolbox.run(f"ls -A {remote} || :"), "the draft to go")


def test_a_script_that_fails_before_it_has_read_its_input(toolbox, proxy):
    client = Client(Connection(**proxy.options), print, Redactor())
    container = Container(client, toolbox.namespace, "toolbox", "main")
    container.deadline = time.monotonic() + 120
    assert container.shell("sleep 1; exit 3", Input.of(bytes(2_000_000))).finish().code == 3
