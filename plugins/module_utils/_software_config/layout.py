# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""software_config_layout: plan, carry out, and look again."""

from __future__ import annotations

import contextlib
import fcntl
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from .errors import Refusal
from .plan import make_plan
from .steps import Step, StepKind, carry_out
from .tree import Tree
from .wanted import Wanted

# A running agent may fill its cache again between two steps, so a repair ends with a look that finds nothing to do.
_MOST_ROUNDS = 4


@dataclass
class Repair:
    """After a failure too, `steps` holds just what was done."""

    steps: list[Step] = field(default_factory=list)
    backups: dict[str, str] = field(default_factory=dict)
    init_data_source: str | None = None
    warnings: list[str] = field(default_factory=list)
    error: str | None = None

    def result(self, with_diff: bool) -> dict[str, Any]:
        result: dict[str, Any] = {
            "changed": bool(self.steps),
            "steps": [step.summary() for step in self.steps],
            "backups": self.backups,
            "init_data_source": self.init_data_source,
        }
        if with_diff and self.steps:
            lines = [line for step in self.steps for line in (f"{step.action.value} {step.path}", *step.diff)]
            result["diff"] = {"prepared": "\n".join(lines)}
        return result


def run(root: str, wanted: Wanted, backup_dir: str, check_mode: bool = False) -> Repair:
    repair = Repair()
    try:
        tree = Tree(root)
        with _exclusive(tree):
            _repair(tree, wanted, backup_dir, check_mode, repair)
    except Refusal as refusal:
        ending = (
            "The steps so far are kept, and the next run goes on from there."
            if repair.steps
            else "Nothing was changed."
        )
        repair.error = f"{refusal} {ending}"
    return repair


def _repair(tree: Tree, wanted: Wanted, backup_dir: str, check_mode: bool, repair: Repair) -> None:
    plan = make_plan(tree, wanted, backup_dir)
    repair.init_data_source, repair.warnings = plan.init_data_source, plan.warnings
    if check_mode:
        repair.steps, repair.backups = plan.steps, plan.backups
        return
    rounds = 0
    while plan.steps:
        rounds += 1
        if rounds > _MOST_ROUNDS:
            raise Refusal(f"{plan.steps[-1].path} does not stay as it was left. Stop whatever changes it.")
        for step in plan.steps:
            if step.action is not StepKind.BACK_UP:  # Those come first, so all are made by now.
                repair.backups = {**plan.backups, **repair.backups}
            try:
                carry_out(tree, step)
            except OSError as error:
                raise Refusal(f"The step {step.action.value} {step.path} failed: {error.strerror}.") from None
            repair.steps.append(step)
        plan = make_plan(tree, wanted, backup_dir)


@contextlib.contextmanager
def _exclusive(tree: Tree) -> Iterator[None]:
    """Hold a lock on the root, and a umask under which modes come out as planned."""
    with contextlib.ExitStack() as stack:
        try:
            descriptor = os.open(tree.root, os.O_RDONLY | os.O_DIRECTORY)
        except OSError as error:
            raise Refusal(f"{tree.root} cannot be opened: {error.strerror}. Run the task with become.") from None
        stack.callback(os.close, descriptor)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Refusal(f"Another run holds the lock on {tree.root}. Try again when it has ended.") from None
        except OSError:
            pass  # NFS cannot lock a directory, and that is no reason to leave a host broken.
        stack.callback(os.umask, os.umask(0o022))
        yield
