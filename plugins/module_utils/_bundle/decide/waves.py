"""Sort a bundle's objects into waves. What an early object needs in order to start is moved up to its wave."""

from __future__ import annotations

import collections
from collections.abc import Iterable, Iterator, Mapping
from typing import Optional

from ..._base.data import dig, without
from ..._objects import kinds, references
from ..._objects.kinds import Stage
from ..snapshot import Member
from . import restarts
from .markers import ORDINARY, Wave

# A kind, a namespace and a name. The kind is None where any custom kind may be meant.
_Name = tuple[Optional[str], Optional[str], Optional[str]]


def split(asked: Mapping[Member, Wave | None]) -> list[set[Member]]:
    """The waves in their order."""
    waves = {member: wave or ORDINARY for member, wave in asked.items()}
    if len(set(waves.values())) > 1:
        index = _Index(asked)
        for first in sorted(asked, key=waves.__getitem__):
            needy = [first]
            while needy:
                user = needy.pop()
                for needed in index.needs_of(user):
                    # An object that exists blocks nobody, so it stays in a wave that its author chose.
                    may_stay = needed.live and asked[needed] and not restarts.rolls_for(user, needed)
                    if waves[needed] > waves[first] and not may_stay:
                        waves[needed] = waves[first]
                        needy.append(needed)
    grouped = collections.defaultdict(set)
    for member, wave in waves.items():
        grouped[wave].add(member)
    return [grouped[wave] for wave in sorted(grouped)]


def _secret_made_by(member: Member) -> str | None:
    """The name of the Secret that a custom object has its operator make, as a Certificate or an ExternalSecret does."""
    spec = member.target.body.get("spec")
    own_name = member.kind[1].endswith("Secret") and (dig(spec, "target", "name") or member.target.name)
    name = own_name or dig(spec, "secretName")
    return name if member.target.traits.stage is Stage.CUSTOM and isinstance(name, str) else None


class _Index:
    """Holds only what can be a prerequisite. A workload never is: its place in the order is its author's choice."""

    def __init__(self, members: Iterable[Member]) -> None:
        self._named: dict[_Name, list[Member]] = collections.defaultdict(list)
        for member in members:
            for name in self._names_of(member):
                self._named[name].append(member)

    @staticmethod
    def _names_of(member: Member) -> Iterator[_Name]:
        target, traits = member.target, member.target.traits
        if traits.stage <= Stage.SETTINGS or member.kind in (kinds.CLAIM, kinds.VOLUME):
            yield member.nature[1], target.namespace, target.name
        elif traits.stage is Stage.CUSTOM and not references.pod_of(target.body):
            yield None, target.namespace, target.name
        if secret := _secret_made_by(member):
            yield "Secret", target.namespace, secret
        subjects = target.body.get("subjects")
        for subject in subjects if isinstance(subjects, list) else ():
            yield "rights", str(dig(subject, "namespace") or target.namespace), str(dig(subject, "name"))

    def needs_of(self, member: Member) -> list[Member]:
        target = member.target
        named = list(references.of(without(target.body, "metadata")))
        if _secret_made_by(member):  # Its issuer or store.
            named += [(None, name) for _kind, name in named]
        else:
            named = [(kind, name) for kind, name in named if kind]
        if pod := references.pod_of(target.body):
            account = str(dig(pod, "spec", "serviceAccountName") or dig(pod, "spec", "serviceAccount") or "default")
            named += [("ServiceAccount", account), ("rights", account)]
        named += [(kinds.NAMESPACE[1], str(target.namespace)), (kinds.CRD[1], member.crd_name)]
        return [
            one
            for kind, name in named
            for home in (target.namespace, None)
            for one in self._named.get((kind, home, name), ())
        ]
