"""The pipeline page, followed outside the checkout with the built package."""

from __future__ import annotations

import re
import shutil
import subprocess

import pytest
import yaml

from tests.support.cluster.manifests import workload
from tests.support.harness.collection_checks import copy_collection
from tests.support.harness.examples import documented
from tests.support.harness.playbook import environment, task
from tests.support.harness.programs import ROOT, for_a_sandbox

pytestmark = pytest.mark.once
BLOCKS = re.findall(r"```(\w*)\n(.*?)```", (ROOT / "docs/pipelines.md").read_text(), re.DOTALL)


def test_the_three_checks(tmp_path):
    checkout, home, project = tmp_path / "checkout", tmp_path / "home", tmp_path / "home/project"
    env = {**for_a_sandbox(environment(home)), "NO_COLOR": "1"}
    del env["ANSIBLE_COLLECTIONS_PATH"]

    def shell(command, code=0, folder=project):
        done = subprocess.run(["sh", "-ec", command], cwd=folder, env=env, text=True, capture_output=True, check=False)
        assert done.returncode == code, done.stdout + done.stderr
        return " ".join(done.stdout.split())

    def write(name, text):
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)

    for language, text in BLOCKS:
        if language == "yaml" and text.startswith("# "):
            write(text.splitlines()[0].removeprefix("# "), text)
    write("templates/web.yml.j2", yaml.safe_dump(workload("Deployment", "web", replcas=2)))
    deploy = {
        "kindred.cluster.k8s": {"definition": workload("Deployment", "web"), "namespace": "default", "wait": True}
    }
    converge = [{"hosts": "localhost", "gather_facts": False, "tasks": [deploy]}]
    copy_collection(checkout)
    shell("ansible-galaxy collection build && ansible-galaxy collection install --offline *.tar.gz", folder=checkout)
    shutil.rmtree(checkout)

    rules, lint, validate, molecule = BLOCKS[0][1].splitlines()
    linted, validated = (text.splitlines() for language, text in BLOCKS if not language)
    said = shell(f"{rules}\n{lint} --offline", 2)
    assert all(line in said for line in linted), said
    assert validated[1].partition("templates/")[2] in shell(validate, 2)
    write("molecule/default/converge.yml", yaml.safe_dump(converge))
    assert "changed=1" in shell(molecule)
    assert not list(home.rglob("kindred-sandbox"))


def test_saving_a_catalog(play):
    tasks = [
        one for one in documented("docs/pipelines.md") if not one.keys() & {"hosts", "ansible.builtin.import_playbook"}
    ]
    given = {"catalog": "production.json", "definition": workload("Deployment", "web", replcas=2)}
    assert "did you mean replicas" in play([*tasks, task("check", "k8s_validate", given)]).error("check")
