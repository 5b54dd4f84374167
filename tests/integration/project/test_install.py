"""The getting-started page, followed to the letter outside the checkout, on the real node."""

from __future__ import annotations

import re
import shutil
import subprocess

import pytest

from tests.support.cluster.manifests import config_map
from tests.support.harness.collection_checks import copy_collection
from tests.support.harness.playbook import MODULE, environment, task
from tests.support.harness.programs import ROOT
from tests.support.node.fixtures import cluster, namespace, real_node
from tests.support.node.kubeadm import BUSYBOX

__all__ = ["cluster", "namespace", "real_node"]
# The node can pull no image.
PAGE = (ROOT / "docs/getting-started.md").read_text().replace("busybox:1.36", BUSYBOX)
BLOCKS = re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL)
pytestmark = pytest.mark.once


def shell(command, folder, env, fails=False):
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(["sh", "-ec", command], cwd=folder, env=env, text=True, check=False, **options)
    assert bool(done.returncode) == fails, f"{command}\n{done.stdout}"
    return done.stdout


def follow(blocks, folder, env):
    """Save each file under the name in its first line. Run each command, and find its comment in the output."""
    for language, text in blocks:
        if language == "yaml":
            path = folder / text.splitlines()[0].removeprefix("# ")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
            continue
        for line in text.splitlines():
            command, _mark, promised = line.partition(" # ")
            output = shell(command, folder, env, fails="failed=1" in promised)
            assert all(part in output for part in promised.split("; ")), f"{line}\n{output}"


@pytest.mark.parametrize("source", ["package", "git"])
def test_getting_started(cluster, play, tmp_path, source):
    checkout, home = tmp_path / "checkout", tmp_path / "home"
    home.mkdir()
    # This environment stands in for the page's new one, so pip must find the requirements met.
    _new_environment, from_git, from_package, *steps = BLOCKS
    env = {**environment(home), "KUBECONFIG": str(cluster.kubeconfig), "PIP_NO_INDEX": "1", "PIP_DRY_RUN": "1"}
    del env["ANSIBLE_COLLECTIONS_PATH"]

    copy_collection(checkout)
    if source == "git":
        shell("git add . && git -c user.name=test -c user.email=test@example.com commit --message All", checkout, env)
        install = ("sh", from_git[1].replace("URL", checkout.as_uri()))
    else:
        shell(f"ansible-galaxy collection build --output-path {home}", checkout, env)
        install = from_package
    follow([install], home, env)
    shutil.rmtree(checkout)
    # Both ways install the same files, so one of them goes only as far as the first object, and then removes it.
    follow(
        steps
        if source == "package"
        else [*steps[:3], *steps[-2:-1], ("sh", "ansible-playbook remove.yml # changed=1")],
        home,
        env,
    )

    namespaces = [one["metadata"]["name"] for one in cluster.get("/api/v1/namespaces")["items"]]
    assert "kindred-tutorial" not in namespaces
    installed = {"ANSIBLE_COLLECTIONS_PATH": home / ".ansible/collections"}
    as_module = play([task("packed", "k8s", {"definition": config_map("packed")})], env=installed, adapter=MODULE)
    assert as_module.changed == ["packed"], as_module.output
