"""Run real playbooks and hand back each task's result."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tests.support.harness.programs import BUILD

BIN = Path(sys.executable).parent
IN_PROCESS, MODULE = ADAPTERS = ("in-process", "module")


def task(name, module, arguments=None, **keywords):
    """A task whose result is registered as `name`. A failure does not end the play: assert on it."""
    action = module if "." in module else f"kindred.cluster.{module}"
    return {"name": name, action: arguments or {}, "register": name, "ignore_errors": True, **keywords}


@dataclass
class Run:
    """`run["name"]` is the last result of the task of that name, always with changed, failed, diff and warnings."""

    returncode: int
    output: str
    records: list

    def __getitem__(self, name):
        found = [record["result"] for record in self.records if record["task"] == name]
        assert found, f"no task named {name} ran:\n{self.output}"
        return found[-1]

    def ok(self, name):
        """The result of a task that must not have failed."""
        assert not self[name]["failed"], self[name]
        return self[name]

    def error(self, name):
        """The message of a task that must have failed."""
        assert self[name]["failed"], self[name]
        return self[name]["msg"]

    @property
    def changed(self):
        """The names of the tasks that reported a change."""
        return [record["task"] for record in self.records if record["result"]["changed"]]


def environment(home):
    """An environment in which Ansible sees the collection and none of the caller's clusters or settings."""
    hidden = ("ANSIBLE_", "K8S_AUTH_", "KUBE", "KINDRED_")
    kept = {key: value for key, value in os.environ.items() if not key.startswith(hidden)}
    return {
        **{key: value for key, value in kept.items() if not key.lower().endswith("_proxy")},
        "HOME": str(home),
        "PATH": os.pathsep.join([str(BIN), str(BUILD / "programs/clients/bin"), os.environ["PATH"]]),
        "ANSIBLE_COLLECTIONS_PATH": f"{BUILD / 'collections'}:{BUILD / 'peers'}",
        "ANSIBLE_INVENTORY_UNPARSED_WARNING": "false",
        "ANSIBLE_LOCALHOST_WARNING": "false",
        "ANSIBLE_ASYNC_DIR": f"{home}/async",
        "ANSIBLE_PIPELINING": "true",
    }


def run_playbook(folder, plays, *arguments, env=None, adapter=IN_PROCESS, timeout=600):
    """Write `plays` into `folder` and run them. `arguments` go to ansible-playbook."""
    with tempfile.TemporaryDirectory() as scratch, tempfile.NamedTemporaryFile("w", dir=folder, suffix=".yml") as book:
        json.dump(plays, book, default=str)
        book.flush()
        record = Path(scratch, "record")
        record.touch()
        settings = {
            "ANSIBLE_CONFIG": Path(__file__).parent / "ansible.cfg",
            "ANSIBLE_CALLBACK_PLUGINS": Path(__file__).parent / "callbacks",
            "KINDRED_TEST_RECORD": record,
            "KINDRED_CLUSTER_IN_PROCESS": adapter == IN_PROCESS,
            **(env or {}),
        }
        done = subprocess.run(
            [BIN / "ansible-playbook", book.name, *arguments],
            cwd=scratch,
            env={**environment(scratch), **{key: str(value) for key, value in settings.items()}},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=timeout,
            check=False,
        )
        return Run(done.returncode, done.stdout, [json.loads(line) for line in record.read_text().splitlines()])


def run_tasks(folder, tasks, *arguments, play=None, **options):
    """Run `tasks` on localhost. `play` adds play keywords."""
    plays = [{"hosts": "localhost", "gather_facts": False, "tasks": tasks, **(play or {})}]
    return run_playbook(folder, plays, *arguments, **options)
