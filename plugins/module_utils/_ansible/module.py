"""A module's logic as a plain function, and how its outcome or failure becomes a task result."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Callable, ClassVar

from .._base.data import Json, without
from .._base.errors import Failure
from .._objects import redaction


class HostTask:
    """One run of a module, with its validated options. It needs only the standard library."""

    def __init__(self, options: Json, check_mode: bool = False, diff_mode: bool = False) -> None:
        self.options = options
        self.check_mode = check_mode
        self.diff_mode = diff_mode
        self.redactor = redaction.Redactor()
        # The AnsibleModule, for file attributes. A task that runs in-process has none.
        self.ansible: Any = None
        self.failure: Failure | None = None
        self._warnings: dict[str, None] = {}

    def warn(self, message: str) -> None:
        self._warnings[message] = None

    @property
    def warnings(self) -> list[str]:
        return [self.redactor.scrub(message) for message in self._warnings]

    def open(self) -> None:
        """Refuse what no module of this sort can work with."""

    def close(self) -> None:
        pass


@dataclass(frozen=True)
class Outcome:
    """`values` are the module's return values. With `failure` the task fails, and still says what it did."""

    changed: bool = False
    values: Json = field(default_factory=dict)
    diff: Json | list[Json] | None = None
    failure: Failure | None = None


@dataclass
class HostModule:
    """What both adapters need to know of a module. `rules` are those of an argument spec, such as mutually_exclusive.

    An option of a shared set brings its own rules along: `excludes` and `requires` name other options of the set.
    """

    name: str
    options: Json
    run: Callable[[Any], Outcome]
    rules: dict[str, Any] = field(default_factory=dict)
    task_type: ClassVar[type[HostTask]] = HostTask

    def __post_init__(self) -> None:
        exclusive, required = list(self.rules.get("mutually_exclusive", ())), dict(self.rules.get("required_by", {}))
        for name, spec in self.options.items():
            pairs = [(other, name) for other in spec.get("excludes", ())]
            exclusive += [pair for pair in pairs if not any(set(pair) <= set(wider) for wider in exclusive)]
            if "requires" in spec:
                required[name] = spec["requires"]
        self.options = {name: without(spec, "excludes", "requires") for name, spec in self.options.items()}
        self.rules = {**self.rules, "mutually_exclusive": exclusive, "required_by": required}


def execute(module: HostModule, task: HostTask) -> Json:
    """Run the module and return the task's result. Its warnings are in `task.warnings`."""
    try:
        task.open()
        outcome = module.run(task)
    except Failure as failure:
        outcome = Outcome(failure=failure)
    finally:
        task.close()
    task.failure = outcome.failure
    result = {"changed": outcome.changed, **outcome.values}
    if outcome.diff and task.diff_mode:
        result["diff"] = outcome.diff
    if outcome.failure:
        # Ansible prints the whole result of a failed task.
        result = {**redaction.mask_everywhere(result), **describe(outcome.failure, task), "failed": True}
        result["changed"] = outcome.changed or outcome.failure.may_have_changed
    return result


def describe(failure: Failure, task: HostTask) -> Json:
    message = failure.message
    if failure.uncertain:
        message += "\nThe write may or may not have been carried out, so the task reports a change."
    return {**failure.details, "msg": task.redactor.scrub(message)}
