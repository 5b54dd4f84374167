"""ComputeCapabilitiesFilter on plain mappings, with a reason for each verdict."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Callable, Optional

from . import hypervisors
from .errors import SpecError
from .operators import Requirement, quote
from .placement import left_to_placement

SCOPE = "capabilities"
ADDRESS_BITS = "hw:maxphysaddr_bits"
ADDRESS_BITS_CAPABILITY = "capabilities:cpu_info:maxphysaddr:bits"
PASSED, FAILED, IGNORED, UNKNOWN, ERROR = "passed", "failed", "ignored", "unknown", "error"
UNSCOPED_BY_DESIGN = ("group_policy", "hide_hypervisor_id")
_REBUILD = "ComputeCapabilitiesFilter does not run on a rebuild"
_NAME_KEYS = ("inventory_hostname", "host", "name", "hostname", "ansible_hostname", "hypervisor_hostname", "nodename")
# Nova looks names up as Python attributes. These are the ones that are followed here: a spec must not be a way to
# walk the interpreter's own objects.
_HOST_STATE_METHODS = ("update", "consume_from_request")
_NUMBER_ATTRIBUTES = ("real", "imag", "numerator", "denominator")

Verdict = dict[str, Optional[str]]
Reader = Callable[[Mapping[str, Any], str], Any]
_Path = tuple[str, ...]


def _get(mapping: Mapping[str, Any], name: str) -> Any:
    return mapping.get(name)


def _verdict(status: str, reason: str, value: str | None = None) -> Verdict:
    return {"status": status, "value": value, "reason": reason}


@dataclass(frozen=True)
class _Missing:
    reason: str
    status: str = FAILED


class _Host:
    """Lookups on one host. Each step is taken once, since Ansible templates a value whenever it is read."""

    def __init__(self, values: Mapping[str, Any], documents: dict[str, Any], read: Reader) -> None:
        self._values = values
        self._read = read
        self._known_stats: Mapping[str, Any] | None = None
        self._documents = documents
        self._found: dict[_Path, Any] = {}

    def has(self, name: str) -> bool:
        return name in self._values or name in self._stats() or self._is_method(name)

    def find(self, path: _Path) -> Any:
        found = self._found.get(path)
        if found is None:
            found = self._found[path] = self._top(path[0]) if len(path) == 1 else self._below(path[:-1], path[-1])
        return found

    def _stats(self) -> Mapping[str, Any]:
        if self._known_stats is None:
            stats = self._read(self._values, "stats")
            self._known_stats = stats if isinstance(stats, (dict, Mapping)) else {}
        return self._known_stats

    def _is_method(self, name: str) -> bool:
        return name in _HOST_STATE_METHODS and "host" in self._values and "nodename" in self._values

    def _top(self, name: str) -> Any:
        found = self._read(self._values, name)
        if found is None:
            found = f"<bound method HostState.{name}>" if self._is_method(name) else self._read(self._stats(), name)
        return _Missing(f"neither the host nor its stats have a value for {name!r}") if found is None else found

    def _below(self, path: _Path, name: str) -> Any:
        parent = self.find(path)
        if isinstance(parent, _Missing):
            return parent
        if isinstance(parent, str):
            parent = self._document(parent)
        if isinstance(parent, (dict, Mapping)):
            found = self._read(parent, name)
            return _Missing(f"{':'.join(path)} has no value for {name!r}") if found is None else found
        if isinstance(parent, (int, float)) and name in _NUMBER_ATTRIBUTES and hasattr(parent, name):
            return getattr(parent, name)
        return _Missing(f"{':'.join(path)} is neither a mapping nor the JSON of one, so it has no {name!r}")

    def _document(self, text: str) -> Any:
        if text not in self._documents:
            try:
                self._documents[text] = json.loads(text)
            except (ValueError, RecursionError):
                self._documents[text] = None
        return self._documents[text]


class _ListedHost(_Host):
    """From Nova's API, which shows some of the scheduler's fields and none of a host's stats."""

    def has(self, name: str) -> bool:
        return name not in hypervisors.LISTING_ONLY and name not in UNSCOPED_BY_DESIGN

    def _top(self, name: str) -> Any:
        if name in self._values:
            return self._values[name]
        if meant := hypervisors.LISTING_ONLY.get(name):
            return _Missing(f"the scheduler's hosts have no {name!r}; see {SCOPE}:{meant}")
        return _Missing(f"this listing does not tell what the scheduler has for {name!r}", UNKNOWN)


@dataclass
class _Spec:
    key: str
    requirement: Requirement
    path: _Path = ()
    optional: bool = False
    ignored: str = ""
    _verdicts: dict[str, Verdict] = field(default_factory=dict)

    def judge(self, host: _Host) -> Verdict:
        if self.ignored:
            return _verdict(IGNORED, self.ignored)
        if self.optional and not host.has(self.key):
            return _verdict(IGNORED, f"the key has no scope and the host lacks it; {SCOPE}:{self.key} would require it")
        found = host.find(self.path)
        if isinstance(found, _Missing):
            return _verdict(found.status, found.reason)
        text = str(found)
        return self._verdicts.get(text) or self._verdicts.setdefault(text, self._compare(text))

    def _compare(self, text: str) -> Verdict:
        try:
            if self.requirement.matches(text):
                return _verdict(PASSED, "", text)
        except SpecError as error:
            return _verdict(ERROR, str(error), text)
        return _verdict(FAILED, self.requirement.why_not(text), text)


def spec_mapping(specs: object) -> Mapping[Any, Any]:
    if specs is None:
        return {}
    if not isinstance(specs, Mapping):
        raise SpecError(
            f"Extra specs are a mapping, such as {{'capabilities:vcpus_total': '>= 4'}}, not {quote(specs)}."
        )
    return specs


def stored_text(key: str, value: object) -> str:
    """The text that a flavor holds for a value."""
    if not isinstance(value, (str, int, float)):
        raise SpecError(f"The extra spec {key} is {quote(value)}, but a flavor holds only text. Put it in quotes.")
    return str(value)


def _read_spec(key: str, text: str) -> _Spec:
    requirement = Requirement.parse(text)
    scope, *path = key.split(":")
    if not path:
        return _Spec(key, requirement, (key,), optional=True)
    if scope != SCOPE:
        return _Spec(key, requirement, ignored=f"the scope is {scope!r}, not {SCOPE!r}")
    return _Spec(key, requirement, tuple(path))


def _read_specs(given: Mapping[str, str]) -> list[_Spec]:
    """The specs in the order in which Nova tries them, which decides whether it reaches one that raises."""
    texts = dict(given)
    bits = texts.pop(ADDRESS_BITS, None)
    read = [_read_spec(key, text) for key, text in texts.items()]
    if bits is not None:
        position = len(read)
        if ADDRESS_BITS_CAPABILITY in texts:
            position = list(texts).index(ADDRESS_BITS_CAPABILITY)
            read[position].ignored = f"{ADDRESS_BITS} takes its place"
        rewritten = _read_spec(ADDRESS_BITS_CAPABILITY, f">= {bits}")
        rewritten.key = ADDRESS_BITS
        read.insert(position, rewritten)
    return read


def _name(host: Mapping[str, Any], position: int, read: Reader) -> str:
    metadata = host.get("metadata")
    if metadata is not None and isinstance(metadata, Mapping) and (name := read(metadata, "name")):
        return str(name)
    for key in _NAME_KEYS:
        if key in host and isinstance(name := read(host, key), str) and name:
            return name
    return str(position)


def _named_hosts(hosts: object, read: Reader) -> Iterable[tuple[str, _Host]]:
    documents: dict[str, Any] = {}
    shape = "Hosts are a list of mappings, or a mapping of names to mappings"
    if isinstance(hosts, (str, bytes)) or not isinstance(hosts, Iterable):
        raise SpecError(f"{shape}, not {type(hosts).__name__}.")
    if isinstance(hosts, Mapping) and isinstance(whole_answer := hosts.get("hypervisors"), list):
        hosts = whole_answer
    by_name = isinstance(hosts, Mapping)
    for label, host in hosts.items() if isinstance(hosts, Mapping) else enumerate(hosts):
        if not isinstance(host, (dict, Mapping)):
            raise SpecError(f"{shape}, but the entry {label!r} is no mapping. Put a single host in a list: [host].")
        if hypervisors.is_listed(host):
            state = hypervisors.host_state(host, read)
            yield str(label if by_name else state.get("nodename", label)), _ListedHost(state, documents, _get)
        else:
            yield str(label) if by_name else _name(host, label, read), _Host(host, documents, read)


def match_capabilities(
    hosts: object, extra_specs: object, rebuild: object = False, errors: object = "raise", read: Reader = _get
) -> list[dict[str, Any]]:
    if not isinstance(rebuild, bool):
        raise SpecError(f"rebuild is true or false, not {quote(rebuild)}. Pass text through the bool filter.")
    if errors not in ("raise", "report"):
        raise SpecError(f"errors is 'raise' or 'report', not {quote(errors)}.")
    texts = {str(key): stored_text(key, value) for key, value in spec_mapping(extra_specs).items()}
    specs, unjudged = _read_specs(texts), [] if rebuild else left_to_placement(texts)
    for spec in specs:
        if rebuild:
            spec.ignored = _REBUILD
        elif spec.ignored and spec.key in unjudged:
            spec.ignored = "Placement decides this spec before any filter runs"
    results = []
    for name, host in _named_hosts(hosts, read):
        verdicts = {spec.key: spec.judge(host) for spec in specs}
        # Nova stops at a host's first failure, and so never meets an error that comes after it.
        stop = next((key for key, verdict in verdicts.items() if verdict["status"] in (FAILED, ERROR)), None)
        if stop is None:
            stop = next((key for key, verdict in verdicts.items() if verdict["status"] == UNKNOWN), None)
        passes: bool | None = True
        reason = _REBUILD if rebuild else ""
        if stop is not None:
            passes = None if verdicts[stop]["status"] == UNKNOWN else False
            reason = f"{stop}: {verdicts[stop]['reason']}"
            if verdicts[stop]["status"] == ERROR and errors == "raise":
                raise SpecError(f"Host {name}, extra spec {reason} To see every host, pass errors='report'.")
        results.append(
            {
                "name": name,
                "passes": passes,
                "reason": reason,
                "specs": verdicts,
                "left_to_placement": [*unjudged],
            }
        )
    return results
