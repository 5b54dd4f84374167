"""A task that can reach a cluster, and the modules that run as one."""

from __future__ import annotations

from dataclasses import fields

from .._base.errors import Failure
from .._base.libraries import require
from .._client.settings import Connection
from .._discovery.question import Policy
from .._operations.cluster import Cluster
from .module import HostModule, HostTask

_HIGHEST = {"request_timeout": 86400, "concurrency": 1000, "write_concurrency": 1000}


class Task(HostTask):
    _cluster: Cluster | None = None

    def open(self) -> None:
        require("yaml")
        for name, highest in _HIGHEST.items():
            if self.options.get(name) is not None and not 0 < self.options[name] <= highest:
                raise Failure(f"{name} must be greater than 0 and at most {highest}.")

    @property
    def connection(self) -> Connection:
        return Connection(**{one.name: self.options[one.name] for one in fields(Connection)})

    @property
    def policy(self) -> Policy:
        favourites = tuple("" if group == "core" else group for group in self.options["prefer_groups"] or ())
        return Policy(self.options["on_ambiguity"] == "fail", favourites)

    @property
    def cluster(self) -> Cluster:
        """Made on first use, so that a task that needs no cluster needs no kubeconfig."""
        if self._cluster is None:
            self._cluster = Cluster(self.connection, self.policy, self.check_mode, self.warn, self.redactor)
        return self._cluster

    def close(self) -> None:
        if self._cluster:
            self._cluster.close()


class Module(HostModule):
    task_type = Task
