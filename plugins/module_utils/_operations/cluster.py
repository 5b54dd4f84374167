"""One task's hold on a cluster: its client, its resolver, and what it has to tell the user."""

from __future__ import annotations

import contextlib
import functools
import re
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Callable, TypeVar

from .._base.data import Json, dig, without
from .._base.errors import Failure
from .._client import refusals
from .._client.client import Client
from .._client.concurrency import map_concurrently
from .._client.settings import Connection
from .._discovery import legacy, misses, report
from .._discovery.catalog import GroupVersion, Resource
from .._discovery.discovery import Discovery
from .._discovery.loop_memory import LoopMemory
from .._discovery.question import Policy, Question, ask
from .._discovery.resolver import Status
from .._objects import kinds
from .._objects.kinds import GroupKind, Traits
from .._objects.manifests import Manifest, is_crd
from .._objects.redaction import Redactor

READ = ("get",)
WRITE = ("get", "create")
PATCH = ("get", "patch")
DELETE = ("delete",)

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class NoSuchKind(Failure):
    """The cluster does not serve the kind."""

    # No object of it can exist under another name.
    truly_gone = False
    # A CRD may yet bring it: it is neither misspelt nor in one of Kubernetes' own groups.
    may_come = False


@dataclass(frozen=True)
class Target:
    """One object: where it lives, and what the task says of it."""

    resource: Resource
    namespace: str | None
    name: str | None
    body: Json

    @classmethod
    def of(cls, resource: Resource, body: Json) -> Target:
        return cls(resource, dig(body, "metadata", "namespace"), dig(body, "metadata", "name"), body)

    @classmethod
    def as_written(cls, manifest: Manifest) -> Target:
        """For a manifest whose kind is not resolved. It can be reported, and nothing else."""
        group, _slash, version = (manifest.api_version or "").rpartition("/")
        return cls.of(Resource(GroupVersion(group, version), "", manifest.kind, namespaced=True), manifest.body)

    @property
    def path(self) -> str:
        return self.resource.path(self.namespace, self.name or "")

    @property
    def kind(self) -> GroupKind:
        return self.resource.group, self.resource.kind

    @property
    def traits(self) -> Traits:
        return kinds.traits(legacy.home_group(self.resource), self.resource.kind)

    @property
    def deletes_itself(self) -> bool:
        return self.kind == kinds.JOB and dig(self.body, "spec", "ttlSecondsAfterFinished") is not None

    @property
    def bare(self) -> Target:
        """The same object, with a body that asks for nothing."""
        return Target.of(self.resource, {"metadata": {"name": self.name, "namespace": self.namespace}})

    @property
    def key(self) -> tuple[str, str, str | None, str | None]:
        """The same for every version of one object."""
        return self.resource.group, self.resource.plural, self.namespace, self.name

    @property
    def label(self) -> str:
        name = self.name or f"{dig(self.body, 'metadata', 'generateName') or ''}*"
        return f"{self.resource.kind} {self.namespace}/{name}" if self.namespace else f"{self.resource.kind} {name}"


def assumption(missing: str) -> str:
    return f"{missing} does not exist. Check mode assumes that an earlier task creates it."


class Cluster:
    def __init__(
        self, connection: Connection, policy: Policy, check_mode: bool, warn: Callable[[str], None], redactor: Redactor
    ) -> None:
        self.client = Client(connection, warn, redactor)
        self.discovery = Discovery(self.client)
        self.policy = policy
        self.check_mode = check_mode
        self.warn = warn
        self.redactor = redactor
        self._resolved: dict[Question, Resource] = {}
        self.earlier_items = LoopMemory(self.client)
        # The OpenAPI documents that have been read.
        self.openapi: dict[GroupVersion, Json] = {}
        self._version_lock = threading.Lock()

    def close(self) -> None:
        if self.client.has_changed_kinds:
            self.earlier_items.give_up()
        self.client.close()

    def resolve(self, kind: str, api_version: str | None = None, verbs: tuple[str, ...] = READ) -> Resource:
        """The resource that `kind` means, or a Failure that lists the candidates."""
        question = ask(kind, api_version, verbs, self.policy)
        if question in self._resolved:
            return self._resolved[question]
        # A CRD that is about to be written can change the answer.
        may_share = not self.discovery.expected.resources
        resource, warning = (
            self.earlier_items.answer(question, lambda: self._discover(question))
            if may_share
            else self._discover(question)
        )
        if warning:
            self.warn(warning)
        return self._resolved.setdefault(question, resource)

    def _discover(self, question: Question) -> tuple[Resource, str]:
        catalog, resolution = self.discovery.resolve(question)
        message = report.explain(catalog, resolution)
        if resolution.status is Status.NO_MATCH:
            miss = NoSuchKind(message, **report.details(resolution))
            miss.truly_gone = misses.is_truly_gone(catalog, question)
            miss.may_come = misses.may_come(catalog, question)
            raise miss
        if resolution.resolved is None:
            raise Failure(message, **report.details(resolution))
        return resolution.resolved, message

    def predicts_instead_of(self, refused_dry_run: Failure) -> bool:
        """Whether the refusal only says that the user may not write, so that check mode goes on without the server."""
        if not (self.check_mode and refusals.lacks_a_right(refused_dry_run)):
            return False
        self.warn(
            "This is a prediction: the user may not write, so the server's defaults and admission were not asked."
        )
        return True

    def assume(self, missing: str) -> None:
        self.warn(assumption(missing))

    def forget_kinds(self) -> None:
        """Call after a change to what the cluster serves."""
        self._resolved.clear()
        self.earlier_items.give_up()
        self.discovery.forget()

    @contextlib.contextmanager
    def expecting(self, bodies: Iterable[Json]) -> Iterator[None]:
        """Inside, the kinds of the CRDs among `bodies` resolve although they are not written yet."""
        before = self.discovery.expected
        for body in filter(is_crd, bodies):
            self.discovery.expect(body)
        try:
            yield
        finally:
            self.discovery.expected = before
            self._resolved.clear()

    def namespace_for(self, resource: Resource, given: str | None) -> str | None:
        """The namespace of an object: none for a cluster-wide kind, else the one `given` or the context's."""
        if not resource.namespaced:
            return None
        namespace = given or self.client.context.namespace
        if not namespace:
            raise Failure(
                f"Namespace is required for {resource.api_version}.{resource.kind}, and neither the task nor the "
                "kubeconfig's context gives one. Set namespace."
            )
        return namespace

    def target(self, manifest: Manifest, verbs: tuple[str, ...]) -> Target:
        """Resolve a manifest. The target's body has the resource's own apiVersion and kind, and its namespace."""
        self.redactor.learn_object(manifest.body)
        resource = self.resolve(manifest.kind, manifest.api_version, verbs)
        namespace = self.namespace_for(resource, manifest.namespace)
        resource.path(namespace, manifest.name)  # Refuses a name that would lead to another URL.
        metadata = without(manifest.body["metadata"], "namespace") | ({"namespace": namespace} if namespace else {})
        body = {**manifest.body, "apiVersion": resource.api_version, "kind": resource.kind, "metadata": metadata}
        return Target(resource, namespace, manifest.name, body)

    def each(self, function: Callable[[_Item], _Result], items: Iterable[_Item]) -> list[_Result]:
        """`function` over `items`, concurrently, with the results in order."""
        return map_concurrently(function, items, self.client.connection.concurrency)

    @functools.cached_property
    def version(self) -> Json:
        return self.earlier_items.answer("version", lambda: self.client.get("/version"))

    def has_dry_run(self, since: tuple[int, int] = Traits.dry_run_since) -> bool:
        """Older servers, OpenShift 3 among them, ignore dryRun and carry the write out."""
        with self._version_lock:
            numbers = re.match(r"v?([0-9]+)\.([0-9]+)", str(self.version.get("gitVersion")))
        return bool(numbers and (int(numbers[1]), int(numbers[2])) >= since)
