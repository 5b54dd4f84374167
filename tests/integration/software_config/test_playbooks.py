"""The role, the modules and the filters in real playbooks, with Python 3.9 and no packages on the host."""

from __future__ import annotations

import json
import subprocess

import pytest

from tests.support.harness.examples import documented, examples
from tests.support.harness.playbook import BIN, environment, run_tasks, task
from tests.support.harness.programs import program
from tests.support.stand_ins.heat_hosts import BOOT, BOOT_PATHS, LOCAL, SECRET, document, faulty_host, lay, state

ROLE = "kindred.cluster.software_config"
LAYOUT = "Lay out the boot data and the local data"


def on_host(folder, tasks, *arguments, **options):
    host = {"ansible_python_interpreter": program("python-host", "python3.9")}
    run = run_tasks(folder, tasks, *arguments, play={"vars": host}, **options)
    # ansible-core 2.16 warns of its own check of any role's arguments.
    assert run.output.count("DEPRECATION") == run.output.count("Using a mapping for `action`")
    return run


def role(root, check_mode=False, **variables):
    named = {f"software_config_{name}": value for name, value in {"root": root, **variables}.items()}
    return {
        "ansible.builtin.import_role": {"name": ROLE},
        "vars": named,
        "check_mode": check_mode,
        "ignore_errors": True,
    }


def test_the_modules_repair_explain_and_show_no_value(tmp_path):
    root = faulty_host(tmp_path / "root", "inside")
    lay(root, {f"{LOCAL}/caf\udce9": {}})
    vault = tmp_path / "password"
    vault.write_text("open")
    encrypt = [BIN / "ansible-vault", "encrypt_string", f"--vault-password-file={vault}", "--name=token", SECRET]
    encrypted = subprocess.run(encrypt, env=environment(tmp_path), input=b"", capture_output=True, check=True).stdout
    (tmp_path / "secrets.yml").write_bytes(b"boot: " + json.dumps(BOOT).encode() + b"\n" + encrypted + b"\n")
    documents = {"init_data": "{{ boot }}", "local_data": {"db.json": {"db": {"token": "{{ token }}", "n": 1}}}}
    run = on_host(
        tmp_path,
        [
            task("before", "software_config_info", {"root": root}),
            task("planned", "software_config_layout", {"root": root, **documents}, check_mode=True),
            task("done", "software_config_layout", {"root": root, **documents}),
            role(root, **documents),
            task("shape", "software_config_layout", {"root": root, "init_data": {"deployments": "{{ token }}"}}),
            task("typo", "software_config_layout", {"root": root, "rot": 1, **documents}),
            task("nowhere", "software_config_info", {"root": tmp_path / "nowhere"}),
        ],
        "--diff",
        "-vvv",
        f"--extra-vars=@{tmp_path}/secrets.yml",
        f"--vault-password-file={vault}",
    )
    assert run.ok("before")["findings"][0]["code"] == "boot_data_in_local_data"
    assert run.changed == ["planned", "done"]
    assert run.ok("planned")["steps"] == run.ok("done")["steps"]
    assert run["done"]["steps"][-1]["path"] == f"{LOCAL}/cfn-init-data"
    assert run.ok(LAYOUT)["init_data_source"] == "init_data"
    assert "+ db.token" in run.output
    assert document(root, f"{LOCAL}/db.json") == {"db": {"token": SECRET, "n": 1}}
    assert [document(root, path) for path in BOOT_PATHS] == [BOOT, BOOT]
    assert "deployments must be a list" in run.error("shape")
    assert "Unsupported parameters" in run.error("typo")
    assert "not the absolute path of a directory" in run.error("nowhere")
    assert SECRET not in run.output


def test_the_role_changes_once_and_shadows_only_on_request(tmp_path):
    root, untouched = (faulty_host(tmp_path / name, "file") for name in ("root", "untouched"))
    before = state(untouched)
    shadowing = {"off.json": {"deployments": []}}
    run = on_host(
        tmp_path,
        [
            role(untouched, check_mode=True),
            role(root),
            role(root),
            role(untouched, local_data=shadowing),
            role(root, local_data=shadowing, allow_shadowing=True),
        ],
    )
    layouts = [record["result"] for record in run.records if record["task"] == LAYOUT]
    assert [result["changed"] for result in layouts] == [True, True, False, False, True]
    assert "software_config_allow_shadowing" in layouts[3]["msg"]
    assert state(untouched) == before
    assert document(root, f"{LOCAL}/off.json") == {"deployments": []}


def rooted(tasks, root):
    """The tasks with `root` in place of the host's own."""
    for entry in tasks:
        for module in (f"{ROLE}_layout", f"{ROLE}_info"):
            if module in entry:
                entry[module] = {**(entry[module] or {}), "root": root}
    return tasks


@pytest.mark.platform
def test_the_examples_run(tmp_path):
    root = faulty_host(tmp_path / "root", "file")
    tasks = [
        *examples("software_config_info", "software_config_layout"),
        *examples(*(f"filter.software_config_{name}" for name in ("merge", "ignition", "write_files"))),
        *documented("docs/software-config.md", "roles/software_config/README.md"),
        task("facts", "ansible.builtin.debug", {"msg": "{{ [user_data.storage.files, cloud_config.write_files] }}"}),
        task("text", "ansible.builtin.debug", {"msg": "{{ ['{}'] | kindred.cluster.software_config_merge }}"}),
        task(
            "undefined", "ansible.builtin.debug", {"msg": "{{ [{'a': nil}] | kindred.cluster.software_config_merge }}"}
        ),
    ]
    overrides = json.dumps({"software_config_root": str(root), "software_config_service": ""})
    run = on_host(tmp_path, rooted(tasks, root), f"--extra-vars={overrides}")
    assert run.returncode == 0, run.output
    assert "dies with NotADirectoryError" in run.output
    assert run.ok(examples("filter.software_config_merge")[0]["name"])["msg"] == {
        "deployments": [],
        "site": {"rack": 4, "row": 2},
    }
    assert [files[0]["path"] for files in run.ok("facts")["msg"]] == [f"{LOCAL}/50-tuning.json"] * 2
    assert "ignores document 1" in run.output
    assert "'nil' is undefined" in run.error("undefined")
    assert document(root, f"{LOCAL}/50-tuning.json") == {"os-collect-config": {"polling_interval": 10}}
