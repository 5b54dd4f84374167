"""What a task asks the resolver."""

from __future__ import annotations

from dataclasses import dataclass

from .._base.errors import Failure
from .catalog import VERSION, GroupVersion


@dataclass(frozen=True)
class Policy:
    """The options on_ambiguity and prefer_groups."""

    strict: bool = False
    prefer_groups: tuple[str, ...] = ()


@dataclass(frozen=True)
class Question:
    kind: str
    api_version: str | None
    # `kind` in lower case, without its group and version.
    name: str
    # None leaves it open; the core group is "".
    group: str | None
    version: str | None
    verbs: tuple[str, ...] = ("get",)
    policy: Policy = Policy()
    # All that follows the name in `name.version.group`. It could also be a group that starts like a version.
    suffix: str | None = None

    def __str__(self) -> str:
        return f"{self.api_version} {self.kind}" if self.api_version else f'Kind "{self.kind}"'

    @property
    def writes(self) -> bool:
        return not {"get", "list", "watch"}.issuperset(self.verbs)

    def covers(self, served_at: GroupVersion) -> bool:
        """Whether the search looks in this group version."""
        if self.group is None:
            return self.version in (None, served_at.version)
        if self.suffix in (served_at.group, f"{served_at.version}.{served_at.group}") and not self.api_version:
            return not served_at.oapi
        return served_at.group == self.group and self.version in (None, served_at.version) and not served_at.oapi


def ask(
    kind: str, api_version: str | None = None, verbs: tuple[str, ...] = ("get",), policy: Policy | None = None
) -> Question:
    kind, api_version = kind.strip(), (api_version or "").strip() or None
    name, dot, suffix = kind.lower().partition(".")
    if not name or "/" in kind:
        raise Failure(
            f'"{kind}" is not a kind. Write a name such as Deployment, deploy or deployments.apps; '
            "a subresource cannot be named."
        )
    group, version = _split_api_version(api_version)
    if dot:
        first, second_dot, rest = suffix.partition(".")
        in_kind = (rest, first) if second_dot and VERSION.fullmatch(first) else (suffix, None)
        if group == suffix:
            in_kind = (suffix, None)
        if group not in (None, in_kind[0]) or (version and in_kind[1] not in (None, version)):
            raise Failure(f'Kind "{kind}" and api_version "{api_version}" name different APIs. Leave one of them out.')
        group, version = in_kind[0], version or in_kind[1]
    return Question(kind, api_version, name, group, version, verbs, policy or Policy(), suffix if dot else None)


def _split_api_version(api_version: str | None) -> tuple[str | None, str | None]:
    if not api_version:
        return None, None
    parts = api_version.lower().split("/")
    if len(parts) > 2 or "%" in api_version or not all(part.strip(".") for part in parts):
        raise Failure(f'"{api_version}" is not an API version. Write v1, or a group and version such as apps/v1.')
    if len(parts) == 2:
        return parts[0], parts[1]
    return (None, parts[0]) if VERSION.fullmatch(parts[0]) else (parts[0], None)
