"""Which nodes a holder may claim within a budget of unavailable nodes."""

from __future__ import annotations

import collections
import hashlib
import math
import re
from dataclasses import dataclass, field
from fractions import Fraction

from .._base.data import Json, dig
from .._base.errors import Failure
from .._base.wording import some
from .._objects.readiness import condition
from .locks import EXCLUSIVE, Record

ALLOCATION_LOCK = "kindred-node-allocation"
CLAIM_PREFIX = "kindred-claim-"
_LONGEST_NAME, _DIGEST_LENGTH = 253, 16
_AMOUNT = re.compile(r"(?P<number>[0-9]{1,9})|(?P<percent>[0-9]{1,3}(?:\.[0-9]{1,6})?) ?%")


def lock_name(node: str) -> str:
    name = CLAIM_PREFIX + node
    if len(name) <= _LONGEST_NAME:
        return name
    digest = hashlib.sha256(node.encode(errors="replace")).hexdigest()[:_DIGEST_LENGTH]
    return name[: _LONGEST_NAME - _DIGEST_LENGTH] + digest


def troubles(node: Json) -> list[str]:
    cordoned = ["cordoned"] if dig(node, "spec", "unschedulable") else []
    return cordoned if condition(node, "Ready").get("status") == "True" else [*cordoned, "not ready"]


@dataclass(frozen=True)
class Budget:
    amount: Fraction
    is_percentage: bool = False
    # With it, each value of this label has a budget of its own.
    zone_label: str | None = None

    @classmethod
    def parse(cls, given: object, zone_label: str | None = None) -> Budget:
        match = _AMOUNT.fullmatch(str(given).strip())
        if not match or Fraction(match["percent"] or 0) > 100:
            raise Failure(f'max_unavailable is "{given}". Give a whole number such as 2, or a percentage such as 25%.')
        return cls(Fraction(match["number"] or match["percent"]), bool(match["percent"]), zone_label)

    def limit(self, nodes: int) -> int:
        """A percentage rounds down, but not to nothing: a small cluster could then never be maintained."""
        if self.is_percentage and self.amount:
            return max(1, math.floor(self.amount * nodes / 100))
        return int(self.amount)

    def zone_of(self, node: Json) -> str:
        return (dig(node, "metadata", "labels", self.zone_label) or "") if self.zone_label else ""


@dataclass(frozen=True)
class Wish:
    """Either `names`, or any `count` nodes."""

    holder: str
    budget: Budget
    names: tuple[str, ...] = ()
    count: int = 0
    selectors: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        return len(self.names) or self.count


@dataclass(frozen=True)
class Survey:
    """`pool` is the nodes that the selectors match, and `others` the names of the rest. `claims` is by lock name."""

    now: int
    claims: dict[str, Record]
    pool: dict[str, Json]
    others: frozenset[str] = frozenset()

    def record(self, node: str) -> Record:
        return self.claims.get(lock_name(node), Record())

    def is_claimed(self, node: str) -> bool:
        return bool(self.record(node).at(self.now).holders)

    def is_held_by(self, node: str, holder: str) -> bool:
        hold = self.record(node).at(self.now).hold_of(holder)
        return hold is not None and hold.mode == EXCLUSIVE

    def vanished(self) -> list[str]:
        """Claimed nodes that have no Node just now, as when a machine is being replaced."""
        known = {lock_name(node) for node in (*self.pool, *self.others)}
        names = [name[len(CLAIM_PREFIX) :] for name in self.claims if name not in known]
        return sorted(filter(self.is_claimed, names))

    def why_out(self, node: str) -> str:
        """Empty for a node that is in service."""
        reasons = troubles(self.pool[node]) if node in self.pool else ["gone"]
        if self.is_claimed(node):
            reasons += [f"claimed by {one}" for one in self.record(node).at(self.now).holders]
        elif reasons:
            reasons += [f'the claim of "{one.holder}" has expired' for one in self.record(node).holders]
        return ", ".join(reasons)


@dataclass
class Choice:
    kept: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    # Sentences on why there are no more.
    obstacles: list[str] = field(default_factory=list)
    # Why each node is out, before the new claims.
    unavailable: dict[str, str] = field(default_factory=dict)


def choose(wish: Wish, survey: Survey) -> Choice:
    budget, vanished = wish.budget, survey.vanished()
    _check_names(wish, survey, vanished)
    reasons = {node: survey.why_out(node) for node in sorted([*survey.pool, *vanished])}
    choice = Choice(unavailable={node: why for node, why in reasons.items() if why})
    choice.kept = [node for node in wish.names or reasons if survey.is_held_by(node, wish.holder)][: wish.size]

    zones = {node: budget.zone_of(body) for node, body in survey.pool.items()}
    sizes = collections.Counter(zones.values())
    # Nobody knows the zone of a node that is gone, so it counts in each.
    out = {zone: [*vanished] for zone in sizes}
    claimed = {zone: [*vanished] for zone in sizes}
    for node, zone in sorted(zones.items()):
        out[zone] += [node] if reasons[node] else []
        claimed[zone] += [node] if survey.is_claimed(node) else []

    full: dict[str, None] = {}
    for node in _candidates(wish, survey, choice):
        if len(choice.kept) + len(choice.new) == wish.size:
            break
        if survey.is_claimed(node):
            choice.obstacles.append(f"{node} is {reasons[node]}.")
            continue
        zone = zones[node]
        # A node that is out already can be claimed for repair, or a spent budget could never be won back.
        if len(claimed[zone] if reasons[node] else out[zone]) >= budget.limit(sizes[zone]):
            full[zone] = None
            continue
        choice.new.append(node)
        claimed[zone].append(node)
        out[zone] += [] if reasons[node] else [node]

    if len(choice.kept) + len(choice.new) == wish.size:
        choice.obstacles.clear()
        return choice
    for zone in full:
        where = f' in zone "{zone}"' if budget.zone_label else ""
        spent = some([f"{node} ({reasons[node] or 'claimed now'})" for node in out[zone]])
        choice.obstacles.append(
            f"max_unavailable allows {budget.limit(sizes[zone])} of {sizes[zone]} nodes{where}. Unavailable: {spent or 'none'}."
        )
    if not choice.obstacles:
        choice.obstacles.append(f"No more of the {len(survey.pool)} matching nodes are in service and unclaimed.")
    return choice


def _candidates(wish: Wish, survey: Survey, choice: Choice) -> list[str]:
    if wish.names:
        return [node for node in wish.names if node not in choice.kept]
    unclaimed = [node for node in sorted(survey.pool) if not survey.is_claimed(node)]
    unfinished = [node for node in unclaimed if node in choice.unavailable and survey.record(node).hold_of(wish.holder)]
    return unfinished + [node for node in unclaimed if node not in choice.unavailable]


def _check_names(wish: Wish, survey: Survey, vanished: list[str]) -> None:
    """What waiting will not mend is a failure, and not "none free"."""
    selectors = ",".join(wish.selectors)
    # The work on a claimed node may well change its labels.
    if outside := [node for node in wish.names if node in survey.others and not survey.is_held_by(node, wish.holder)]:
        raise Failure(f'label_selectors "{selectors}" do not match {some(outside)}. Correct them, or leave them out.')
    known = {*survey.pool, *survey.others, *vanished}
    if missing := [node for node in wish.names if node not in known]:
        raise Failure(f"Node {some(missing)} not found. Use the names that kubectl get nodes shows.")
    if not (wish.names or survey.pool or any(survey.is_held_by(node, wish.holder) for node in vanished)):
        raise Failure(f'No node matches label_selectors "{selectors}".' if selectors else "The cluster has no nodes.")
