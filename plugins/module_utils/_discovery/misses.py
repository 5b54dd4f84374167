"""What the cluster has that is close to a kind that it does not serve."""

from __future__ import annotations

from .._base.wording import nearest
from .._objects.kinds import is_built_in
from . import legacy
from .catalog import Catalog, Resource
from .question import Question
from .resolver import is_named

_NEAR_ENOUGH = 0.8
_NEAR_ENOUGH_FOR_A_GROUP = 0.9


def served_elsewhere(catalog: Catalog, question: Question) -> list[Resource]:
    found = [one for one in catalog.resources if is_named(one, question.name)]
    return sorted(found, key=lambda one: (one.served_at.oapi, one.group, catalog.rank(one.served_at), one.plural))


def near_names(catalog: Catalog, question: Question, same_group_only: bool = False) -> list[Resource]:
    """The resources with the names most like the one asked for; those of the named group if it has any."""
    in_group = [one for one in catalog.resources if legacy.home_group(one) == question.group]
    for resources in [in_group] if same_group_only else [in_group, list(catalog.resources)]:
        ranked = sorted(resources, key=lambda one: (one.group, catalog.rank(one.served_at), one.plural))
        names = nearest(question.name, {name for one in ranked for name in one.full_names}, 6, _NEAR_ENOUGH)
        near = dict.fromkeys(next(one for one in ranked if name in one.full_names) for name in names)
        if near:
            return list(near)[:3]
    return []


def is_truly_gone(catalog: Catalog, question: Question) -> bool:
    """Whether no object of the kind can exist, as after its CRD was removed."""
    group = question.group
    if group is None or any(one.group == group for one in catalog.unavailable):
        return False
    for home in {legacy.home_group(one) for one in served_elsewhere(catalog, question)}:
        misspelt = nearest(group, [home], cutoff=_NEAR_ENOUGH_FOR_A_GROUP)
        if home == group or (is_built_in(home) and (is_built_in(group) or misspelt)):
            return False
    return not near_names(catalog, question, same_group_only=True)


def may_come(catalog: Catalog, question: Question) -> bool:
    """Whether a CRD that is yet to be installed can explain the miss. Some have a group that ends in .k8s.io."""
    group = question.group or ""
    is_kubernetes_own = "." not in group or (
        is_built_in(group) and any(one.group == group for one in catalog.resources)
    )
    return not is_kubernetes_own and is_truly_gone(catalog, question)
