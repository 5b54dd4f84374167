"""The rules for custom kinds that need more than a row of the table."""

from __future__ import annotations

from ..._base.data import Json, dig
from .conditions import condition, is_behind, items
from .rows import Condition, Field, Row, Sign
from .verdict import PRESUMED, READY, Verdict, pending

_AWAITS_APPROVAL = Condition("InstallPlanPending", reasons=("RequiresApproval",))
_FAILURES = (Condition("InstallPlanFailed"), Condition("BundleUnpackFailed"), Field("status.state", ("UpgradeFailed",)))
# installedCSV is set once that object exists, while the rest of the plan may be to come, and stays if it is deleted.
_UNFINISHED: tuple[Sign, ...] = (
    *map(Condition, ("ResolutionFailed", "BundleUnpacking", "InstallPlanPending")),
    Field("status.state", ("UpgradePending",)),
)
# Resolution also fails while a catalog is starting: with another reason, or beside this condition.
_UNSATISFIABLE = Condition("ResolutionFailed", reasons=("ConstraintsNotSatisfiable",))
_ILL_CATALOG = Condition("CatalogSourcesUnhealthy")
_ATTACHED = Row(
    (Condition("Accepted"),),
    held=(Condition("ResolvedRefs", "False"), Condition("Programmed", "False"), Condition("PartiallyInvalid")),
)


def subscription(body: Json) -> Verdict:
    """PRESUMED leaves it to the ClusterServiceVersion that `status.installedCSV` names."""
    installed, current = (dig(body, "status", key) for key in ("installedCSV", "currentCSV"))
    failures = _FAILURES if _ILL_CATALOG.holds(body) else (*_FAILURES, _UNSATISFIABLE)
    if _AWAITS_APPROVAL.holds(body):
        plan = dig(body, "status", "installPlanRef", "name")
        # An upgrade that is held back is what manual approval is for.
        return PRESUMED if installed else pending(f"its InstallPlan {plan} awaits approval. Set spec.approved on it")
    verdict = Row((Field("status.installedCSV"),), held=_UNFINISHED, failed=failures)(body)
    if verdict != READY:
        return verdict
    return PRESUMED if current in (None, installed) else pending(f"it has {installed}, and is to install {current}")


def gateway_route(body: Json) -> Verdict:
    """A parent that does not exist gets no entry in the status, and the entry of a former one may stay."""
    entries = [(dig(one, "parentRef", "name"), {**body, "status": one}) for one in items(body, "status", "parents")]
    current = [(name, one) for name, one in entries if not is_behind(body, condition(one, "Accepted"))]
    parents = [one.get("name") for one in items(body, "spec", "parentRefs")]
    if dig(body, "spec", "useDefaultGateways") == "All":
        parents += [name for name, _one in current] or ["by default"]
    for parent in parents:
        verdicts = [_ATTACHED(one) for name, one in current if name == parent]
        for verdict in verdicts or [pending("no controller has answered for it")]:
            if verdict != READY:
                return pending(f"parent {parent}: {verdict.message}")
    return READY


def is_stopped(body: Json) -> bool:
    """Whether a VirtualMachine is off, and is not to be started."""
    is_off = not dig(body, "status", "created") or dig(body, "status", "printableStatus") == "Stopped"
    is_manual = dig(body, "spec", "runStrategy") == "Manual" and not dig(body, "status", "stateChangeRequests")
    return is_off and (is_manual or is_halted(body))


def is_halted(body: Json) -> bool:
    return dig(body, "spec", "running") is False or dig(body, "spec", "runStrategy") == "Halted"
