"""The keys that Nova's API knows, and the values that it allows for them."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from .._base.wording import did_you_mean, nearest
from .operators import quote
from .spec_table import RESOURCE_CLASSES, RULES, TRAITS

LONGEST_VALUE = 255
TRUE = ("true", "yes", "on", "1", "t", "y")
_BOOLEANS = (*TRUE, "false", "no", "off", "0", "f", "n")
_STANDARD = {"resources": frozenset(RESOURCE_CLASSES.split()), "trait": frozenset(TRAITS.split())}
_PLACEMENT = re.compile(r"(resources|trait)([a-zA-Z0-9_-]{0,64}):(.*)", re.DOTALL)
_CUSTOM = re.compile(r"CUSTOM_[A-Z0-9_]+")
_NUMBERED = re.compile(r"(hw:numa_(?:cpus|mem)).\d+")
_SCOPES = {name.partition(":")[0] for name in RULES if ":" in name}
_CPU_SET = (r"\^?\d+(-\d+|,\^?\d+)*", "a set of CPUs, such as 0-3,^2")
# Each of Nova's patterns, with one that accepts the same texts and what that is in words. On a long wrong value,
# most of Nova's own take exponential time.
FORMATS = {
    r"(\^)?\d+((-\d+)?(,\^?\d+(-\d+)?)?)*": _CPU_SET,
    r"\^?\d+((-\d+)?(,\^?\d+(-\d+)?)?)*": _CPU_SET,
    r"(large|small|any|\d+([kKMGT]i?)?(b|bit|B)?)": (
        r"large|small|any|\d+([kKMGT]i?)?(b|bit|B)?",
        "large, small, any, or a size such as 2MB or 1GB",
    ),
    r"([a-zA-Z0-9_]+(,)?)+": (r"([a-zA-Z0-9_],?)+", "labels with commas between them, such as SMALL,LARGE"),
    r"[^:]+:\d+(?:\s*,\s*[^:]+:\d+)*": (r"[^:]+:\d+(\s*,[^:]+:\d+)*", "pairs of alias and count, such as gpu:1,nic:2"),
}


def names_resource_or_trait(key: str) -> bool:
    return bool(_PLACEMENT.fullmatch(key))


def _rule(key: str) -> Mapping[str, Any] | None:
    if found := _PLACEMENT.fullmatch(key):
        is_known = found[3] in _STANDARD[found[1]] or _CUSTOM.fullmatch(found[3])
        return RULES[f"{found[1]}{{group}}:{{standard}}"] if is_known else None
    if found := _NUMBERED.fullmatch(key):
        return RULES[f"{found[1]}.{{num}}"]
    return None if "{" in key else RULES.get(key)


def key_problem(key: str) -> str:
    """Why the API refuses a key in one of its own scopes; nothing if it knows the key, or not the scope."""
    scope, colon, name = key.partition(":")
    if _rule(key) is not None:
        return ""
    if found := _PLACEMENT.fullmatch(key):
        custom = "CUSTOM_" + re.sub(r"[^A-Z0-9_]", "_", name.upper().removeprefix("CUSTOM_"))
        meant = [] if name.upper().startswith("CUSTOM") else nearest(name, _STANDARD[found[1]], cutoff=0.8)
        remedy = f"Did you mean {scope}:{meant[0]}?" if meant else f"Write a name of your own as {scope}:{custom}."
    elif colon and scope in _SCOPES:
        known = [known.replace("{num}", "0") for known in RULES if "{group}" not in known]
        remedy = did_you_mean(key, known, "Check its name, or move it to a scope of your own.", cutoff=0.8)
    else:
        return ""
    return f"Nova's API does not know {key}, and refuses it from microversion 2.86 on. {remedy}"


def _expected_number(text: str, rule: Mapping[str, Any]) -> str:
    lowest, highest = rule.get("min"), rule.get("max")
    try:
        number = int(text)
        if (lowest is None or number >= lowest) and (highest is None or number <= highest):
            return ""
    except ValueError:
        pass
    limits = ("" if lowest is None else f" from {lowest}") + ("" if highest is None else f" to {highest}")
    return f"a whole number{limits}"


def value_problem(key: str, text: str) -> str:
    """Why the API refuses this value for a key that it knows; nothing if it accepts it."""
    rule = _rule(key)
    choices: Sequence[str] = ()
    if rule is None:
        return ""
    if len(text) > LONGEST_VALUE:
        expected = f"at most {LONGEST_VALUE} characters"
    elif rule["type"] == "int":
        expected = _expected_number(text, rule)
    elif rule["type"] == "bool":
        expected, choices = "" if text.strip().lower() in _BOOLEANS else "true or false", ("true", "false")
    elif "pattern" in rule:
        pattern, words = FORMATS[rule["pattern"]]
        expected, choices = "" if re.fullmatch(pattern, text) else words, re.findall(r"([a-z]{3,})\|", pattern)
    else:
        choices = rule.get("enum", ())
        expected = f"one of {', '.join(choices)}" if choices and text not in choices else ""
    if not expected:
        return ""
    hint = did_you_mean(text[:LONGEST_VALUE], choices, cutoff=0.6)
    return f"Nova's API refuses {quote(text)}: {key} takes {expected}. {hint}".rstrip()
