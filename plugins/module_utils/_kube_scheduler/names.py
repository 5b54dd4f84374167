"""Kubernetes' rules for names and labels."""

from __future__ import annotations

import re

_DNS_LABEL = r"[a-z0-9](?:[-a-z0-9]*[a-z0-9])?"


def is_dns_subdomain(name: str) -> bool:
    return len(name) <= 253 and bool(re.fullmatch(rf"{_DNS_LABEL}(?:\.{_DNS_LABEL})*", name))


def is_label_value(value: str) -> bool:
    return len(value) <= 63 and bool(re.fullmatch(r"(?:[A-Za-z0-9](?:[-A-Za-z0-9_.]*[A-Za-z0-9])?)?", value))


def is_label_key(key: str) -> bool:
    prefix, slash, name = key.rpartition("/")
    return bool(name) and is_label_value(name) and (not slash or is_dns_subdomain(prefix))


def is_extended_resource(name: str) -> bool:
    return "/" in name and "kubernetes.io/" not in name and not name.startswith("requests.") and is_label_key(name)
