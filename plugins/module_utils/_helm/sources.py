"""Where a chart comes from, and getting it from there with no password on a command line."""

from __future__ import annotations

import base64
import json
import os
import re
import shutil
import urllib.parse
from dataclasses import dataclass, field, replace

from .._base import progress
from .._base.data import Json
from .._base.errors import Failure
from .._base.wording import did_you_mean, public_url
from . import complaints
from .program import Helm, HelmFailed, Ran, flags
from .settings_files import read_mapping

_REPOSITORY = "chart-repository"
_DEPENDENCIES_TAKE_TLS_FLAGS = (3, 17)
# helm's flags, and their keys in an entry of its list of repositories.
ENTRY_FILES = {"ca-file": "caFile", "cert-file": "certFile", "key-file": "keyFile"}
ENTRY_SWITCHES = {"pass-credentials": "pass_credentials_all", "insecure-skip-tls-verify": "insecure_skip_tls_verify"}


@dataclass(frozen=True)
class Login:
    username: str
    password: str = field(repr=False)

    @property
    def encoded(self) -> str:
        return base64.b64encode(f"{self.username}:{self.password}".encode()).decode()


@dataclass(frozen=True, repr=False)
class Source:
    """`switches` are further flags of `helm pull`, by name."""

    reference: str
    repository: str | None = None
    version: str | None = None
    login: Login | None = None
    switches: Json = field(default_factory=dict)

    @property
    def is_local(self) -> bool:
        """As helm has it: a path that exists wins over REPOSITORY/NAME."""
        is_path = os.path.exists(self.reference) or os.path.isabs(self.reference) or self.reference.startswith(".")
        return is_path and not self.repository

    @property
    def label(self) -> str:
        return f"{public_url(self.reference)} {self.version or ''}".strip()


def split_login(url: str) -> tuple[str, Login | None]:
    """A URL without the user and password in it, and those."""
    found = re.fullmatch(r"(\w+://)([^/:]*)(?::([^/]*))?@([^@/]*(?:/.*)?)", url.strip())
    if not found:
        return url.strip(), None
    return found[1] + found[4], Login(urllib.parse.unquote(found[2]), urllib.parse.unquote(found[3] or ""))


def on_disk(helm: Helm, source: Source) -> str:
    """The path of the chart's folder or archive. One that is downloaded lasts as long as `helm`."""
    if not source.is_local:
        folder = helm.folder()
        download(helm, source, folder)
        archive = archive_in(folder)
        helm.show_as(archive, public_url(source.reference))
        return archive
    if not os.path.exists(source.reference):
        parent, name = os.path.split(os.path.abspath(source.reference))
        neighbours = os.listdir(parent) if os.access(parent, os.R_OK) and os.path.isdir(parent) else []
        raise Failure(f"There is no chart at {source.reference}. {did_you_mean(name, neighbours, 'Check chart_ref.')}")
    return os.path.abspath(source.reference)


def archive_in(folder: str) -> str:
    return next(os.path.join(folder, name) for name in os.listdir(folder) if not name.endswith(".prov"))


def download(helm: Helm, source: Source, folder: str) -> Ran:
    """Put the chart's archive into the empty `folder`."""
    reference, own = split_login(source.reference)
    repository, theirs = split_login(source.repository or "")
    if repository.startswith("oci://"):  # helm takes no registry in --repo.
        reference, repository = f"{repository.rstrip('/')}/{reference}", ""
    source = replace(source, reference=reference, repository=repository, login=source.login or own or theirs)
    wanted = {"version": source.version, "repo": repository, **source.switches, "destination": folder}
    helm.show_as(reference, public_url(reference))  # A signed URL has its credential in the query.
    command = ["pull", *flags(wanted), "--", reference]
    try:
        with progress.waiting(lambda: f"the download of {source.label}"):
            if not source.login:
                return helm.run(command, only_reads=True)
            helm.redactor.learn(source.login.password)
            known_as, variables = _introduce(helm, source, source.login)
            arguments = ["pull", *flags({**wanted, "repo": None}), "--", known_as]
            return replace(helm.run(arguments, variables=variables), command=helm.command(command))
    except HelmFailed as error:
        raise error.within(f"Cannot get the chart {source.label}") from None


def _introduce(helm: Helm, source: Source, login: Login) -> tuple[str, dict[str, str]]:
    """`helm pull` takes a password only as a flag or from its settings, so it gets settings of its own, in memory."""
    if source.reference.startswith("oci://"):
        logins = {"auths": {registry_key(source.reference): {"auth": login.encoded}}}
        return source.reference, {"HELM_REGISTRY_CONFIG": helm.file(json.dumps(logins).encode(), "(logins)")}
    is_url = "://" in source.reference
    name, chart = _REPOSITORY, source.reference
    entry: Json = {"name": name, "url": source.reference if is_url else source.repository}
    if not entry["url"]:
        name, _slash, chart = chart.partition("/")
        entry = configured_repositories(helm).get(name, {})
        if not entry:
            raise Failure(f"helm knows no repository {name}. Add it with helm_repository, or give repo_url.")
    given = {key: source.switches.get(flag) for flag, key in {**ENTRY_FILES, **ENTRY_SWITCHES}.items()}
    entry.update(
        {key: value for key, value in given.items() if value}, username=login.username, password=login.password
    )
    cache = helm.folder()
    settings = helm.file(json.dumps({"repositories": [entry]}, ensure_ascii=False).encode(), "(repositories)")
    variables = {"HELM_REPOSITORY_CONFIG": settings, "HELM_REPOSITORY_CACHE": cache}
    if not is_url:
        update_repositories(helm, variables)
        return f"{name}/{chart}", variables
    # For a URL, helm uses the login of the repository whose index lists it.
    listing = {"apiVersion": "v2", "name": "chart", "version": "0.0.0", "urls": [source.reference]}
    with open(os.path.join(cache, f"{name}-index.yaml"), "w", encoding="utf-8") as index:
        json.dump({"apiVersion": "v1", "entries": {"chart": [listing]}}, index)
    return source.reference, variables


def registry_host(address: str) -> str:
    return public_url(address.strip()).rpartition("://")[2].partition("/")[0]


def registry_key(address: str) -> str:
    """The name under which a registry's login is stored."""
    host = registry_host(address)
    return "https://index.docker.io/v1/" if host in ("docker.io", "registry-1.docker.io") else host


def configured_repositories(helm: Helm) -> dict[str, Json]:
    path = helm.setting("HELM_REPOSITORY_CONFIG")
    entries = read_mapping(path, "list of repositories").get("repositories") or []
    return {str(entry.get("name")): entry for entry in entries if isinstance(entry, dict)}


def update_repositories(helm: Helm, variables: dict[str, str] | None = None) -> None:
    try:
        with progress.waiting(lambda: "the indexes of the chart repositories"):
            ran = helm.run(["repo", "update"], variables=variables)
    except HelmFailed as error:
        if complaints.is_no_repository(error.said):
            return
        ran = error.ran
    # Older versions end well although an index is stale, and all give the reason only on stdout.
    reasons = complaints.stale_indexes(ran.stdout)
    if reasons or ran.rc:
        said = complaints.with_remedy("\n".join(reasons) or complaints.gist(ran.stderr))
        raise Failure(f"Cannot update the index of a chart repository: {said}")


def with_dependencies(helm: Helm, path: str, switches: Json, in_place: bool) -> str:
    """Fetch the subcharts of a chart's folder, into it or into a copy. An archive has its own."""
    if not os.path.isfile(os.path.join(path, "Chart.yaml")):
        return path
    folder, originals = path, {}
    switches = switches if helm.version >= _DEPENDENCIES_TAKE_TLS_FLAGS else {}
    try:
        if not in_place:
            folder = shutil.copytree(path, os.path.join(helm.folder(), "chart"), ignore=shutil.ignore_patterns(".git"))
            helm.show_as(folder, path)
            originals = _anchor_dependencies(folder, path)
        with progress.waiting(lambda: f"the dependencies of {path}"):
            helm.run(["dependency", "update", *flags(switches), "--", folder])
        for original, copy in originals.items():
            shutil.copyfile(original, copy)
    except OSError as error:
        raise Failure(f"Cannot copy the chart {path} to fetch its dependencies: {error}.") from None
    except HelmFailed as error:
        raise error.within(f"Cannot fetch the dependencies of {path}") from None
    return folder


def _anchor_dependencies(copy: str, original: str) -> dict[str, str]:
    """Let a copy's relative file:// dependencies start at the original. Returns the files that are to be put back."""
    edited = {}
    for name in {"Chart.yaml", "requirements.yaml"} & set(os.listdir(copy)):
        with open(os.path.join(copy, name), "r+b") as file:
            text = re.sub(rb"file://(?!/)", lambda found: found[0] + os.fsencode(original) + b"/", file.read())
            file.seek(0)
            file.write(text)
        edited[os.path.join(original, name)] = file.name
    return edited
