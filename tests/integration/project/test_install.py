from __future__ import annotations

import subprocess

import pytest

from tests.support.cluster.manifests import config_map
from tests.support.harness.collection_checks import copy_collection
from tests.support.harness.playbook import BIN, environment, task


@pytest.mark.parametrize("source", ["package", "git"])
def test_the_installed_collection_runs(play, tmp_path, source):
    checkout, installed = tmp_path / "checkout", tmp_path / "installed"
    env = {**environment(tmp_path), "ANSIBLE_COLLECTIONS_PATH": str(installed)}

    def run(*command):
        done = subprocess.run(
            command, cwd=checkout, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stderr

    copy_collection(checkout)
    if source == "git":
        run("git", "add", ".")
        run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message", "All")
        run(BIN / "ansible-galaxy", "collection", "install", f"git+file://{checkout}")
    else:
        run(BIN / "ansible-galaxy", "collection", "build")
        run(BIN / "ansible-galaxy", "collection", "install", "--offline", *checkout.glob("*.tar.gz"))
    assert (installed / "ansible_collections/kindred/cluster/requirements.txt").exists()
    tasks = [
        task(name, "k8s", {"definition": config_map(name)}, vars={"kindred_cluster_in_process": name == "fast"})
        for name in ("fast", "slow")
    ]
    assert play(tasks, env={"ANSIBLE_COLLECTIONS_PATH": installed}).changed == ["fast", "slow"]
