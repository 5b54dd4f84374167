"""Give a Template's generated parameters the values that they already have in the cluster."""

from __future__ import annotations

import collections

from .._base.data import Json, dig, with_metadata
from .._base.documents import Document
from .._base.errors import Failure
from .._base.wording import some
from .._objects import manifests
from .._objects.manifests import Defaults, Manifest
from .._operations import read
from .._operations.cluster import READ, Cluster, NoSuchKind, Target
from .._operations.strategies import Patch, Request
from . import generated_values
from .template_parameters import Parameters
from .templates import Template


def manifests_of(objects: list[Json], namespace: str | None) -> list[Manifest]:
    documents = [Document(body, f"object {number} of the Template") for number, body in enumerate(objects, 1)]
    return manifests.manifests(documents, Defaults(namespace=namespace))


class LiveValues(Patch):
    """`values` has every parameter. As a strategy, it patches no object that has come to hold another generated value."""

    def __init__(self, cluster: Cluster, template: Template, parameters: Parameters, namespace: str | None) -> None:
        super().__init__()
        self.values = parameters.values()
        self._cluster = cluster
        self._template = template
        self._parameters = parameters
        self._namespace = namespace
        self._sources: dict[tuple[object, ...], Json] = {}
        # By parameter: each value that was seen, and where.
        self._seen: dict[str, dict[str | None, str]] = collections.defaultdict(dict)

    def recover(self) -> set[str]:
        """Read the live values. Returns the parameters that objects are named after, and that no other object holds."""
        waiting = self._holders()
        while True:
            known = {name for name, seen in self._seen.items() if seen.keys() - {None}}
            findable = [source for source in waiting if self._naming(source) <= known]
            waiting = [source for source in waiting if source not in findable]
            if not findable:
                return {name for source in waiting for name in self._naming(source)} - known
            self._cluster.each(self._look, findable)
            self.values |= {name: value for name, seen in self._seen.items() for value in seen if value}

    def check(self) -> None:
        """Fail if a write would put another value over a live one."""
        for name, seen in sorted(self._seen.items()):
            places = sorted(place for value, place in seen.items() if value)
            if len(places) != 1:
                cause = f"differs between {some(places)}" if places else f"cannot be told from the text of {seen[None]}"
                raise Failure(
                    f"Nothing was written: the live value of the generated parameter {name} {cause}. "
                    f"Give {name} in parameters to say which value it is to have."
                )

    def update(self, body: Json, live: Json) -> Request | None:
        source = self._sources.get(_identity(body), {})
        for sighting in generated_values.sightings(source, live, self._parameters):
            if sighting.value not in (None, self.values[sighting.parameter]):
                raise Failure(
                    f"another writer has just set {sighting.parameter}. Run the task again to keep its value."
                )
        return super().update(body, live)

    def _holders(self) -> list[Json]:
        """The objects that refer to a generated parameter, with their references."""
        template = self._template
        sources: list[Json] = []
        for body in template.objects:
            items = body.get("items") if str(body["kind"]).endswith("List") else None
            sources += [one for one in items if isinstance(one, dict)] if isinstance(items, list) else [body]
        labelled = [
            with_metadata(one, labels={**(dig(one, "metadata", "labels") or {}), **template.labels}) for one in sources
        ]
        return [one for one in labelled if generated_values.names_in(one, self._parameters)]

    def _naming(self, source: Json) -> set[str]:
        return generated_values.names_in(
            [dig(source, "metadata", key) for key in ("name", "namespace")], self._parameters
        )

    def _look(self, source: Json) -> None:
        rendered = Template([source], [], {}, "").render(self.values)
        try:
            target: Target = self._cluster.target(manifests_of(rendered, self._namespace)[0], READ)
        except NoSuchKind:  # The Template may bring its CRD. If not, the write says so.
            return
        self._sources[_identity(target.body)] = source
        live = read.get_live(self._cluster, target)
        for sighting in generated_values.sightings(source, live, self._parameters) if live else []:
            self._seen[sighting.parameter].setdefault(sighting.value, f"{target.label} ({sighting.field})")


def _identity(body: Json) -> tuple[object, ...]:
    return body["apiVersion"], body["kind"], body["metadata"].get("namespace"), body["metadata"].get("name")
