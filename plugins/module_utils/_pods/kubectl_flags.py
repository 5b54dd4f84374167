"""Read the flags of kubectl that say which cluster, user and container are meant."""

from __future__ import annotations

import re
import shlex

from .._base.data import Json
from .._base.errors import Failure

_SETTING_OF_FLAG = {
    "--namespace": "namespace",
    "-n": "namespace",
    "--container": "container",
    "-c": "container",
    "--kubeconfig": "kubeconfig",
    "--context": "context",
    "--server": "host",
    "-s": "host",
    "--token": "api_key",
    "--username": "username",
    "--password": "password",
    "--client-certificate": "client_cert",
    "--client-key": "client_key",
    "--certificate-authority": "ca_cert",
    "--insecure-skip-tls-verify": "validate_certs",
    "--as": "impersonate_user",
    "--as-group": "impersonate_groups",
    "--request-timeout": "request_timeout",
}
_SECONDS = {"h": 3600, "m": 60, "s": 1, "ms": 0.001, "": 1}
_DURATION_PART = r"([0-9]+(?:\.[0-9]+)?)(ms|[hms]|$)"


def settings_of(flags: str) -> Json:
    """The namespace, the container, and fields of a Connection. No message holds a value, which may be a token."""
    try:
        words = iter(shlex.split(flags))
    except ValueError as error:
        raise Failure(f"{error}. Check the quotes.") from None
    settings: Json = {}
    for word in words:
        flag, equals, value = word.partition("=")
        name = _SETTING_OF_FLAG.get(flag)
        if not name:
            shown = flag if flag.startswith("--") else flag[:2] if flag.startswith("-") else "A word that is no flag"
            raise Failure(f"{shown} is not supported. Remove it. These flags are: {', '.join(_SETTING_OF_FLAG)}.")
        if name == "validate_certs":
            settings[name] = not _is_true(value if equals else "true")
        elif not equals and not (value := next(words, "")):
            raise Failure(f"{flag} needs a value.")
        elif name == "impersonate_groups":
            settings.setdefault(name, []).append(value)
        elif name != "request_timeout":
            settings[name] = value
        elif seconds := _seconds(value):  # 0 is kubectl's default, and stands for ours.
            settings[name] = seconds
    return settings


def _is_true(text: str) -> bool:
    if text.lower() not in ("true", "t", "1", "false", "f", "0"):
        raise Failure("--insecure-skip-tls-verify must be true or false.")
    return text.lower() in ("true", "t", "1")


def _seconds(text: str) -> float:
    if not re.fullmatch(f"({_DURATION_PART})+", text):
        raise Failure("--request-timeout must be a duration, such as 30s or 2m.")
    return sum(float(number) * _SECONDS[unit] for number, unit in re.findall(_DURATION_PART, text))
