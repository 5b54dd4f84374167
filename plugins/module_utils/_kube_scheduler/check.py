"""Check a config with no binary at hand: its form with jsonschema, then its values, then the lint rules."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import cast

from .._base.wording import did_you_mean
from .effective import decoded, effective
from .findings import WARNING, Config, Finding, SchedulerError, refused
from .lint import mistakes
from .release import API_VERSION, KIND, NEWEST_READ, Release
from .schema import config_schema
from .validation import refusals

try:
    import jsonschema
except ImportError:
    HAS_JSONSCHEMA = False
else:
    HAS_JSONSCHEMA = True

_TYPES = {
    "object": "a mapping",
    "array": "a list",
    "string": "text, in quotes if YAML would read it as something else",
    "integer": "a whole number, without quotes",
    "number": "a number, without quotes",
    "boolean": "true or false, without quotes",
}
_REMOVED_FIELDS = {
    "healthzBindAddress": "Use the flags --bind-address and --secure-port instead.",
    "metricsBindAddress": "Use the flags --bind-address and --secure-port instead.",
    "algorithmSource": "Use profiles instead.",
}


def check(config: Config, release: Release, scheduler: str | None = None) -> list[Finding]:
    findings = form_faults(config, release)
    if not findings:
        given, full = decoded(config, release), effective(config, release)
        findings += refusals(given, full, release)
        reported = {finding.path for finding in findings}
        findings += [finding for finding in mistakes(given, full, release, scheduler) if finding.path not in reported]
    if release.minor > NEWEST_READ:
        message = f"Kubernetes {release} is checked by the rules of 1.{NEWEST_READ}. Give `binary` to have it decide."
        findings.append(Finding(WARNING, "newer-version", "", message))
    return findings


def form_faults(config: Config, release: Release) -> list[Finding]:
    """What the binary cannot decode. The other checks, and any comparison, need a config without these."""
    if not HAS_JSONSCHEMA:
        raise SchedulerError("The controller lacks the Python package jsonschema. Install it beside ansible-core.")
    if config.get("kind") == "Policy":
        return [refused("kind", f"No supported version reads a Policy file. Write it as the profiles of a {KIND}.")]
    errors = jsonschema.Draft202012Validator(config_schema(release)).iter_errors(config)
    return list(dict.fromkeys(finding for error in errors for finding in _explain(error)))


def _path(steps: Iterable[str | int]) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps).removeprefix(".")


def _explain(error: jsonschema.ValidationError) -> Iterator[Finding]:
    """jsonschema's own messages quote the value, which may be a private key."""
    steps, schema = list(error.absolute_path), cast(Config, error.schema)
    if error.validator in ("additionalProperties", "required"):
        yield from _field_faults(cast(Config, error.instance), schema, steps)
    elif error.validator == "enum":
        yield refused(_path(steps), f"This value is not supported. Give {schema['enum'][0]}.")
    elif error.validator in ("minimum", "maximum"):
        yield refused(_path(steps), "The number is too large for this field. Give a smaller one.")
    else:
        yield refused(
            _path(steps), f"The value has the wrong form. Give {schema.get('title') or _TYPES[schema['type'][0]]}."
        )


def _field_faults(given: Config, schema: Config, steps: list[str | int]) -> Iterator[Finding]:
    known = schema["properties"]
    for key in given:
        if key not in known:
            remedy = _REMOVED_FIELDS.get(key) or did_you_mean(key, known, f"The fields here are: {', '.join(known)}.")
            yield refused(_path([*steps, key]), f"There is no such field. {remedy}")
    for key, value in (("apiVersion", API_VERSION), ("kind", KIND)):
        if key in schema["required"] and key not in given:
            yield refused(key, f"It is missing. Give {value}.")
