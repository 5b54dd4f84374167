"""All matching on the wording of helm's errors."""

from __future__ import annotations

import re

from .._objects.redaction import HIDDEN

_SCHEMA = "values don't meet the specifications of the schema"
_REMEDIES = {
    _SCHEMA: "Correct the values.",
    r"repo \S+ not found": "Add the repository with helm_repository, or give chart_repo_url.",
    "non-absolute URLs should be in form": (
        "A chart is a folder, an archive, REPOSITORY/NAME, a URL, or a name that comes with the repository's URL."
    ),
    r"not found in \S+ index|no cached repo found": (
        "Check the chart's name and version, or refresh the index with update_repo_cache."
    ),
    r"not found in \S+ repository|: not found$|(?i:could not|unable to) locate|name unknown": (
        "Check the chart's name and version."
    ),
    "missing in charts/ directory": "Set dependency_update to fetch them.",
    "server gave HTTP response to HTTPS client": "Set plain_http for a registry that has no TLS.",
    "401 Unauthorized|status code 401|basic credential not found": "Check the user name and the password.",
    "certificate signed by unknown authority": "Let this host trust the authority that signed the server's certificate.",
    "expected plugin to be a folder": "Helm 3 takes an archive only from a URL. Unpack it first.",
    "--verify=false|plugin verification failed": "Set verify to false to install a plugin that is not signed.",
    "invalid ownership metadata": "Delete the object, or set take_ownership to make it a part of this release.",
    "unknown anchor|invalid map key": "A template leaves a value unquoted that starts with * or {. Let it use quote.",
    "Apply failed with [0-9]+ conflict": "Set force_conflicts to take these fields over.",
}
_QUOTED_VALUE = re.compile(r"(at '[^\n]*?': )'[^\n]*'( does not match pattern| is not valid)")
_DUMPED_PATCH = re.compile(r'(Invalid value: )"(\{|map\[).*[}\]]"')
_QUOTED_YAML = re.compile(
    r"(unknown anchor |cannot (?:unmarshal|decode) !!\w+ |invalid map key: |unsupported map key of type: )"
    r"(?:'.*'|`[^`]*`|.*)"
)


def gist(stderr: str) -> str:
    """The error, without the warnings and log lines before it."""
    found = re.search(r"^Error: (.*)", stderr, re.MULTILINE | re.DOTALL)
    return (found[1] if found else stderr).strip()


def discreet(stderr: str) -> str:
    """Without the values that a schema's refusal or a YAML error quotes, and the copy of an object that a server's does."""
    stderr = _QUOTED_YAML.sub(rf"\1{HIDDEN}", stderr)
    return _DUMPED_PATCH.sub(rf"\1{HIDDEN}", _QUOTED_VALUE.sub(rf"\1{HIDDEN}\2", stderr))


def with_remedy(said: str) -> str:
    return next((f"{said}\n{remedy}" for cause, remedy in _REMEDIES.items() if re.search(cause, said)), said)


def is_unserved_kind(said: str) -> bool:
    return "ensure CRDs are installed first" in said


def is_unfinished(description: str) -> bool:
    """By the description in a revision's record."""
    return bool(re.match(r'\w+ "[^"]*" failed|Preparing upgrade|Initial install underway', description))


def is_no_release(said: str) -> bool:
    return said.endswith("release: not found")


def is_no_repository(said: str) -> bool:
    return "no repositories found" in said


def is_unparsed_values(said: str) -> bool:
    return "failed to parse" in said


def is_installed_plugin(said: str) -> bool:
    return "plugin already exists" in said


def is_failed_wait(said: str) -> bool:
    return bool(re.search(r"deadline|timed out|not ready|not complete|[Ww]ait", said))


def was_undone(said: str) -> bool:
    return bool(re.search(r"has been (rolled back|uninstalled) due to", said))


def stale_indexes(stdout: str) -> list[str]:
    """The reasons that `helm repo update` gives."""
    return re.findall(r"Unable to get an update from .*\n\s*(.*)", stdout)
