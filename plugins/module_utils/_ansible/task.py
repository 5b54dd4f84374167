"""A module's logic as a plain function, and how its outcome or failure becomes a task result."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any, Callable

from ansible.module_utils.basic import missing_required_lib

from .._base.data import Json
from .._base.errors import Failure, MissingLibrary
from .._base.libraries import require, require_installed
from .._client.settings import Connection
from .._discovery.question import Policy
from .._objects import redaction
from .._operations.cluster import Cluster

_HIGHEST = {"request_timeout": 86400, "concurrency": 1000, "write_concurrency": 1000}


class Task:
    """One run of a module: its validated options, and the cluster that they name."""

    def __init__(self, options: Json, check_mode: bool = False, diff_mode: bool = False) -> None:
        self.options = options
        self.check_mode = check_mode
        self.diff_mode = diff_mode
        self.redactor = redaction.Redactor()
        self._warnings: dict[str, None] = {}
        self._cluster: Cluster | None = None

    def warn(self, message: str) -> None:
        self._warnings[message] = None

    @property
    def warnings(self) -> list[str]:
        return [self.redactor.scrub(message) for message in self._warnings]

    @property
    def cluster(self) -> Cluster:
        """Made on first use, so that a task that needs no cluster needs no kubeconfig."""
        if self._cluster is None:
            require_installed("kubernetes")
            require("urllib3")
            options = self.options
            connection = Connection(**{one.name: options[one.name] for one in fields(Connection)})
            favourites = tuple("" if group == "core" else group for group in options["prefer_groups"] or ())
            policy = Policy(options["on_ambiguity"] == "fail", favourites)
            self._cluster = Cluster(connection, policy, self.check_mode, self.warn, self.redactor)
        return self._cluster

    def close(self) -> None:
        if self._cluster:
            self._cluster.client.close()


@dataclass(frozen=True)
class Outcome:
    """`values` are the module's return values. With `failure` the task fails, and still says what it did."""

    changed: bool = False
    values: Json = field(default_factory=dict)
    diff: Json | list[Json] | None = None
    failure: Failure | None = None


@dataclass(frozen=True)
class Module:
    """What both adapters need to know of a module. `rules` are those of an argument spec, such as mutually_exclusive."""

    name: str
    options: Json
    run: Callable[[Task], Outcome]
    rules: dict[str, Any] = field(default_factory=dict)


def execute(module: Module, task: Task) -> Json:
    """Run the module and return the task's result. Its warnings are in `task.warnings`."""
    try:
        require("yaml")
        _check_ranges(task.options)
        outcome = module.run(task)
    except Failure as failure:
        outcome = Outcome(failure=failure)
    finally:
        task.close()
    result = {"changed": outcome.changed, **outcome.values}
    if outcome.diff and task.diff_mode:
        result["diff"] = outcome.diff
    if outcome.failure:
        # Ansible prints the whole result of a failed task.
        result = {**redaction.mask_everywhere(result), **describe(outcome.failure, task), "failed": True}
        result["changed"] = outcome.changed or outcome.failure.uncertain
    return result


def _check_ranges(options: Json) -> None:
    for name, highest in _HIGHEST.items():
        if options.get(name) is not None and not 0 < options[name] <= highest:
            raise Failure(f"{name} must be greater than 0 and at most {highest}.")


def describe(failure: Failure, task: Task) -> Json:
    message = missing_required_lib(failure.package) if isinstance(failure, MissingLibrary) else failure.message
    if failure.uncertain:
        message += "\nThe write may or may not have been carried out, so the task reports a change."
    return {**failure.details, "msg": task.redactor.scrub(message)}
