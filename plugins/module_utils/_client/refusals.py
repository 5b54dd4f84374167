"""Tell the API server's refusals apart. All matching on its wording is here, since it promises none of it."""

from __future__ import annotations

import re
from typing import NamedTuple

from .._base.data import Json, dig
from .._base.errors import Failure
from .errors import ApiError

_IMMUTABLE = re.compile(
    r"immutable|(can ?not|may not) (be )?(change|update|less than)|updates to .* are forbidden", re.IGNORECASE
)
_RIVAL = re.compile(r'conflict with "(.*?)"(?: with subresource "(\w+)")?')


def _says(error: Failure, pattern: str, *statuses: int) -> bool:
    if not isinstance(error, ApiError) or (statuses and error.status not in statuses):
        return False
    return bool(re.search(pattern, str(error.body.get("message") or error.message)))


def causes(error: Failure) -> list[Json]:
    return (dig(error.body, "details", "causes") or []) if isinstance(error, ApiError) else []


def blames_the_request(error: Failure) -> bool:
    """The server reports some faults of the request itself as 500, and would only do so again."""
    is_malformed = _says(
        error, "typed patch object|failed to convert new object|does not contain declared merge key", 500
    )
    return is_malformed or has_several_budgets(error)


def is_immutable(error: Failure) -> bool:
    return isinstance(error, ApiError) and error.status == 422 and bool(_IMMUTABLE.search(error.message))


def is_held_by_another(error: Failure) -> bool:
    """A creation fails only because an address, a port or a quota is taken."""
    reasons = [str(cause) for cause in causes(error)] or [error.message]
    return all(re.search("already allocated|exceeded quota", reason) for reason in reasons)


def webhook_is_down(error: Failure) -> bool:
    return _says(error, "failed calling webhook")


def is_from_a_webhook(error: Failure) -> bool:
    return _says(error, "admission webhook")


def is_from_a_policy(error: Failure) -> bool:
    return _says(error, "AdmissionPolicy")


def refuses_dry_runs(error: Failure) -> bool:
    return _says(error, "does not support dry run")


def lacks_a_right(error: Failure) -> bool:
    return _says(error, r"cannot \w+ resource")


def needs_another_object(error: Failure) -> bool:
    return _says(error, "not found|does not exist")


def lacks_the_namespace(error: Failure) -> bool:
    return isinstance(error, ApiError) and error.status == 404 and dig(error.body, "details", "kind") == "namespaces"


def was_replaced(error: Failure) -> bool:
    """A delete's uid is not that of the object which now has the name."""
    return _says(error, "UID in", 409)


def has_several_budgets(error: Failure) -> bool:
    return _says(error, "more than one PodDisruptionBudget")


def needs_a_container(error: Failure) -> bool:
    return _says(error, "a container name must be specified")


def lacks_replicas(error: Failure) -> bool:
    """A custom object has no value where its scale subresource looks."""
    return _says(error, "the spec replicas field")


class Rival(NamedTuple):
    """Another manager's hold on a field. `below` is the subresource that it wrote through, if any."""

    field: str
    manager: str
    below: str

    def __str__(self) -> str:
        return f'{self.field} is managed by "{self.manager}"' + f' with subresource "{self.below}"' * bool(self.below)


def rivals(error: Failure) -> list[Rival]:
    """Those in a server-side apply's conflict."""
    found = [(cause.get("field", ""), _RIVAL.match(cause.get("message", ""))) for cause in causes(error)]
    return [Rival(field.lstrip("."), rival[1], rival[2] or "") for field, rival in found if rival]
