"""Read the conditions in a status."""

from __future__ import annotations

from ..._base.data import Json, dig
from ..._base.wording import some


def items(body: Json, *keys: str) -> list[Json]:
    """The mappings in a list. A custom kind may have anything there."""
    found = dig(body, *keys)
    return [one for one in found if isinstance(one, dict)] if isinstance(found, list) else []


def condition(body: Json, name: str) -> Json:
    """The condition of this type, in any letter case."""
    found = [one for one in items(body, "status", "conditions") if str(one.get("type")).lower() == name.lower()]
    return next((one for one in reversed(found) if one.get("type") == name), found[-1]) if found else {}


def has(body: Json, name: str, status: str = "True") -> bool:
    return str(condition(body, name).get("status")).lower() == status.lower()


def why(found: Json) -> str:
    return ": ".join(str(found[key]) for key in ("reason", "message") if found.get(key))


def is_behind(body: Json, observer: Json | None) -> bool:
    generation, observed = dig(body, "metadata", "generation"), dig(observer, "observedGeneration")
    if isinstance(observed, str) and observed.isdecimal():  # As Argo Rollouts writes it.
        observed = int(observed)
    return isinstance(generation, int) and isinstance(observed, int) and observed < generation


def stated(body: Json, name: str) -> str:
    """How the condition stands, for a message."""
    found = condition(body, name)
    if not found:
        others = [str(one.get("type")) for one in items(body, "status", "conditions")]
        return f"it has no {name} condition" + (f", only {some(others)}" if others else "")
    if is_behind(body, found):
        return f"its {name} condition is about generation {found['observedGeneration']}, an older one"
    said = f"{name} is {found['status']}" if "status" in found else f"it has {name}"
    return said + (f" ({why(found)})" if why(found) else "")
