"""A Subscription of the Operator Lifecycle Manager, as far as its own status tells."""

from __future__ import annotations

from ..._base.data import Json, dig
from .rows import Condition, Field, Row
from .verdict import PRESUMED, READY, Verdict, pending

_AWAITS_APPROVAL = Condition("InstallPlanPending", reasons=("RequiresApproval",))
_UNRESOLVED = Condition("ResolutionFailed")
_FAILURES = (Condition("InstallPlanFailed"), Condition("BundleUnpackFailed"))
# Resolution also fails while a catalog is starting: with another reason, or beside this condition.
_UNSATISFIABLE = Condition("ResolutionFailed", reasons=("ConstraintsNotSatisfiable",))
_ILL_CATALOG = Condition("CatalogSourcesUnhealthy")


def subscription(body: Json) -> Verdict:
    """PRESUMED leaves it to the ClusterServiceVersion that `status.installedCSV` names."""
    installed, current = (dig(body, "status", key) for key in ("installedCSV", "currentCSV"))
    failures = _FAILURES if _ILL_CATALOG.holds(body) else (*_FAILURES, _UNSATISFIABLE)
    if _AWAITS_APPROVAL.holds(body):
        plan = dig(body, "status", "installPlanRef", "name")
        # An upgrade that is held back is what manual approval is for.
        return PRESUMED if installed else pending(f"its InstallPlan {plan} awaits approval. Set spec.approved on it")
    verdict = Row((Field("status.installedCSV"),), held=(_UNRESOLVED,), failed=failures)(body)
    if verdict != READY:
        return verdict
    return PRESUMED if current in (None, installed) else pending(f"it has {installed}, and is to install {current}")
