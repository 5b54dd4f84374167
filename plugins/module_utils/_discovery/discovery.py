"""Fetch as little of a cluster's catalog as a question needs. What is fetched lasts for one task."""

from __future__ import annotations

import functools
import operator
import threading

from .._base.data import Json
from .._base.errors import Failure
from .._client.client import Client
from .._client.concurrency import map_concurrently
from .._client.errors import ApiError, Unreachable
from .._client.retries import asks_to_wait
from . import catalog
from .catalog import CORE, OAPI, Catalog, GroupVersion
from .question import Question
from .resolver import Resolution, resolve

_AGGREGATED = ",".join(
    [f"application/json;g=apidiscovery.k8s.io;v={version};as=APIGroupDiscoveryList" for version in ("v2", "v2beta1")]
    + ["application/json"]
)
# A group that is down tends to stay down, and a search must not wait long for it.
_TRIES_FOR_A_GROUP = 3


class Discovery:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._lock = threading.RLock()
        self._versions: dict[GroupVersion, Catalog] = {}
        self._groups: Catalog | None = None
        self.expected = Catalog()

    def forget(self) -> None:
        """Call after a change to what the cluster serves."""
        with self._lock:
            self._versions, self._groups = {}, None

    def expect(self, crd: Json) -> None:
        """Resolve the kind of a CRD that is not written yet, as in check mode."""
        self.expected |= catalog.from_crd(crd)

    def resolve(self, question: Question, thorough: bool = False) -> tuple[Catalog, Resolution]:
        """The answer, and the catalog that it came from. `thorough` also lists namesakes that cannot change it."""
        with self._lock:
            if question.group is not None and question.version:
                known = self.version(GroupVersion(question.group, question.version)) | self.expected
                resolution = resolve(known, question)
                if resolution.candidates or resolution.unavailable:
                    return known, resolution
            elif question.group:
                known = self._all_groups() | self.expected
                if (resolution := resolve(known, question)).candidates:
                    return known, resolution
            else:
                known = self.version(CORE)
                resolution = resolve(known, question)
                if _core_settles(resolution, thorough):
                    return known, resolution
            known = self.everything() | self.expected
            return known, resolve(known, question)

    def everything(self) -> Catalog:
        with self._lock:
            return self.version(CORE) | self._all_groups()

    def version(self, served_at: GroupVersion) -> Catalog:
        if served_at not in self._versions:
            self._versions[served_at] = self._fetch_version(served_at)
        return self._versions[served_at]

    def _all_groups(self) -> Catalog:
        if self._groups is None:
            self._groups = self._fetch_groups()
        return self._groups

    def _fetch_groups(self) -> Catalog:
        try:
            reply = self._client.request("GET", "/apis", accept=_AGGREGATED)
        except ApiError as error:
            if error.status == 401:
                raise
            raise error.within("The cluster's list of API groups is unavailable") from None
        if "as=APIGroupDiscoveryList" in reply.headers.get("Content-Type", ""):
            return catalog.from_aggregated(reply.body)
        if "groups" not in reply.body:
            raise self._not_kubernetes()
        preference = catalog.preference_of_group_list(reply.body)
        versions = [GroupVersion(group, version) for group, names in preference.items() for version in names]
        fetched = map_concurrently(self.version, [*versions, OAPI], self._client.connection.concurrency)
        return functools.reduce(operator.or_, fetched, Catalog(preference=preference))

    def _fetch_version(self, served_at: GroupVersion) -> Catalog:
        def give_up(error: Failure, tries: int) -> bool:
            group_is_down = isinstance(error, ApiError) and not asks_to_wait(error) and served_at != CORE
            return group_is_down and tries >= _TRIES_FOR_A_GROUP

        try:
            document = self._client.request("GET", served_at.path, give_up=give_up).body
        except (ApiError, Unreachable) as error:
            status = error.details.get("status")
            if served_at.oapi and status in (403, 404):
                return Catalog()
            if not isinstance(error, ApiError) or not (status in (403, 404) or error.status >= 500):
                raise
            if served_at == CORE:
                raise self._not_kubernetes() if status == 404 else error.within("The core API is unavailable") from None
            return Catalog() if status == 404 else Catalog(unavailable={served_at: error.message})
        if "resources" not in document and "groupVersion" not in document:
            raise self._not_kubernetes()
        return catalog.from_resource_list(served_at, document)

    def _not_kubernetes(self) -> Unreachable:
        return Unreachable(
            f"{self._client.server} does not answer as a Kubernetes API. Check the address and its path."
        )


def _core_settles(resolution: Resolution, thorough: bool) -> bool:
    """Whether a match in the core group is the answer, whatever the other groups hold."""
    question, match = resolution.question, resolution.resolved
    if match is None or question.version or question.group is not None:
        return bool(resolution.candidates)
    return not thorough and not question.policy.strict and question.name in match.full_names
