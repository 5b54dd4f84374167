"""List, install, update and remove helm's plugins."""

from __future__ import annotations

import contextlib
import glob
import hashlib
import os
import re
import tarfile
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace

from .._base import documents, progress
from .._base.data import Json, dig
from .._base.errors import Failure
from .._base.wording import did_you_mean, public_url
from . import complaints, placing
from .program import Helm, HelmFailed, Ran, flags
from .settings_files import read_mapping
from .sources import split_login

_EXACT_VERSION = re.compile(r"v?[0-9]+\.[0-9]+\.[0-9]+\S*")


@dataclass(frozen=True)
class Plugin:
    name: str
    version: str
    description: str
    folder: str = ""

    @classmethod
    def described(cls, metadata: Json, folder: str = "") -> Plugin:
        description = metadata.get("description") or dig(metadata, "config", "shortHelp") or ""
        return cls(str(metadata.get("name")), str(metadata.get("version") or ""), str(description).strip(), folder)


@dataclass(frozen=True)
class Step:
    changed: bool
    message: str
    ran: Ran
    before: Plugin | None = None
    after: Plugin | None = None


class Plugins:
    def __init__(self, helm: Helm, check_mode: bool = False) -> None:
        self._helm = helm
        self._check_mode = check_mode
        self._folders = helm.setting("HELM_PLUGINS").split(os.pathsep)

    def installed(self) -> dict[str, Plugin]:
        """Read from the plugins' own files, since Helm 4's list has no descriptions and Helm 3's cuts them short."""
        paths = [path for folder in self._folders for path in glob.glob(f"{glob.escape(folder)}/*/plugin.yaml")]
        found = [Plugin.described(read_mapping(path, "plugin.yaml"), os.path.dirname(path)) for path in sorted(paths)]
        return {plugin.name: plugin for plugin in found}

    def install(self, source: str, name: str | None, version: str | None, verify: bool, keyring: str | None) -> Step:
        if split_login(source)[1]:
            raise Failure(
                f"plugin_path {public_url(source)} holds a login, which helm would put on a command line. "
                "Use a credential helper of git, or download the plugin first."
            )
        if keyring:
            self._helm.require((4, 0), "keyring")
        offered, before = _offered_at(source), self.installed()
        old = before.get(offered.name if offered else name or "") or (None if offered else _from_url(before, source))
        wanted_version = offered.version if offered else version if _EXACT_VERSION.fullmatch(version or "") else None
        switches = {"version": None if offered else version, "keyring": keyring}
        switches["verify"] = "false" if self._helm.is_4 and not verify else None
        arguments = ["plugin", "install", *flags(switches), "--", source]
        rest = Step(False, "Plugin already exists", Ran(self._helm.command(arguments)), old, old)
        if old and (not wanted_version or old.version.lstrip("v") == wanted_version.lstrip("v")):
            return rest
        if self._check_mode:
            new = offered or Plugin(old.name if old else name or public_url(source), version or "", "")
            return Step(True, "Plugin would be installed", rest.ran, old, new)
        old_content = old and _content(old)
        try:
            with self._undone_on_failure(old), progress.waiting(lambda: f"the plugin {public_url(source)}"):
                ran = self._helm.run(arguments)
        except HelmFailed as error:
            if complaints.is_installed_plugin(error.said):
                return rest
            raise error.within(f"Cannot install the plugin {public_url(source)}") from None
        added = next((one for one in self.installed().values() if one == old or one not in before.values()), None)
        # A tag need not be the version in plugin.yaml.
        if added and _content(added) == old_content:
            return replace(rest, ran=ran)
        return Step(True, "Plugin installed successfully", ran, old, added)

    def update(self, name: str) -> Step:
        installed = self.installed()
        old = installed.get(name)
        if not old:
            remedy = did_you_mean(name, installed, "Install it first, with state=present.")
            raise Failure(f"The plugin {name} is not installed. {remedy}")
        arguments = ["plugin", "update", "--", name]
        if os.path.islink(old.folder) and not os.path.exists(os.path.join(old.folder, ".git")):
            return Step(False, "Plugin is a link to its source", Ran(self._helm.command(arguments)), old, old)
        if self._check_mode:
            return Step(True, "Plugin would be updated, if there is a newer one", Ran(self._helm.command(arguments)))
        old_content = _content(old)
        with progress.waiting(lambda: f"the update of the plugin {name}"):
            ran = self._helm.run(arguments)
        changed = _content(old) != old_content
        message = "Plugin updated successfully" if changed else "Plugin is up to date"
        return Step(changed, message, ran, old, self.installed().get(name))

    def remove(self, name: str) -> Step:
        old, arguments = self.installed().get(name), ["plugin", "uninstall", "--", name]
        if not old:
            return Step(False, "Plugin not found or is already uninstalled", Ran(self._helm.command(arguments)))
        if self._check_mode:
            return Step(True, "Plugin would be uninstalled", Ran(self._helm.command(arguments)), old)
        return Step(True, "Plugin uninstalled successfully", self._helm.run(arguments), old)

    @contextlib.contextmanager
    def _undone_on_failure(self, old: Plugin | None) -> Iterator[None]:
        """helm installs over no plugin, and leaves one whose install hook failed, which would then count as present."""
        others = {plugin.folder for plugin in self.installed().values() if plugin != old}
        try:
            os.makedirs(self._folders[0], exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=".kindred-", dir=self._folders[0]) as aside:
                if old:
                    os.rename(old.folder, os.path.join(aside, "old"))
                try:
                    yield
                except BaseException:
                    for number, folder in enumerate({one.folder for one in self.installed().values()} - others):
                        os.rename(folder, os.path.join(aside, str(number)))
                    if old:
                        os.rename(os.path.join(aside, "old"), old.folder)
                    raise
        except OSError as error:
            raise Failure(f"Cannot write in the plugin folder {self._folders[0]}: {error.strerror}.") from None


def _offered_at(source: str) -> Plugin | None:
    """The plugin in a folder or an archive on this host."""
    if "://" in source or source.startswith("git@"):
        return None
    if os.path.isfile(path := os.path.join(source, "plugin.yaml")):
        return Plugin.described(read_mapping(path, "plugin.yaml"))
    with contextlib.suppress(OSError, EOFError, tarfile.TarError), tarfile.open(source) as archive:
        for member in archive:
            if re.fullmatch(r"(\./)?([^/]+/)?plugin\.yaml", member.name) and (file := archive.extractfile(member)):
                for document in documents.parse(documents.decode(file.read(documents.MAX_BYTES), source), source):
                    return Plugin.described(document.value)
    raise Failure(f"There is no plugin at {source}. Give a folder or an archive that holds plugin.yaml, or a URL.")


def _from_url(installed: dict[str, Plugin], url: str) -> Plugin | None:
    """helm names a plugin's folder after its URL, less an archive's version and ending."""

    def stem(path: str) -> str:
        name = re.sub(r"\.(git|tgz|tar\.gz)$", "", path.rstrip("/").rpartition("/")[2])
        return re.sub(r"(:.*|[-_]v?[0-9]+\.[0-9]+\.[0-9]+.*)$", "", name)

    return next((plugin for plugin in installed.values() if stem(plugin.folder) == stem(public_url(url))), None)


def _content(plugin: Plugin) -> str:
    digest = hashlib.sha256()
    for name in placing.files_in(plugin.folder):
        if not name.startswith(".git/"):
            with contextlib.suppress(OSError), open(os.path.join(plugin.folder, name), "rb") as file:
                digest.update(os.fsencode(name) + hashlib.sha256(file.read()).digest())
    return digest.hexdigest()
