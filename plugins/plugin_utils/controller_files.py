"""Find, decrypt and render the files that a task names on the controller."""

from __future__ import annotations

import json
import os
from typing import Any

from ansible.errors import AnsibleError
from ansible.parsing.vault import is_encrypted_file

from ..module_utils._ansible.inputs import TEXT_OF_FILE, URL_SCHEMES
from ..module_utils._base import documents
from ..module_utils._base.data import Json, without
from ..module_utils._base.errors import Failure
from ..module_utils._base.files import files_in, read_file
from ..module_utils._base.tls import is_pem
from ..module_utils._client import kubeconfig
from . import omitted
from .ansible_core import Playbook
from .in_process import plain

_DEFINITION_NAMES = ("resource_definition", "definition", "inline")
_CERTIFICATE_OPTIONS = ("ca_cert", "ssl_ca_cert", "client_cert", "cert_file", "client_key", "key_file")
_TEMPLATE_ENDINGS = (".j2", ".yaml", ".yml", ".json")
_NEWLINES = {"\\n": "\n", "\\r": "\r", "\\r\\n": "\r\n"}
_TEMPLATE_SETTINGS: Json = {
    "newline_sequence": "\n",
    "trim_blocks": True,
    "lstrip_blocks": False,
    **{f"{part}_{end}_string": None for part in ("block", "variable", "comment") for end in ("start", "end")},
}


class ControllerFiles:
    def __init__(self, playbook: Playbook) -> None:
        self._playbook = playbook

    def find(self, folder: str, name: str) -> str | None:
        """A file or folder, looked for as Ansible's own modules do: in the role, then beside the playbook."""
        return self._playbook.find(folder, os.path.expandvars(name))

    def find_kustomization(self, target: str) -> str:
        """The folder that `target` names; else `target` itself, which may be a git URL."""
        # "." would be found as the `files` folder itself.
        return self.find("" if os.path.normpath(target) == "." else "files", target) or target

    def locate(self, arguments: Json, options: Json) -> Json:
        """For a task that runs on the controller: its paths made absolute, and its vaulted files decrypted in memory."""
        located = dict(arguments)
        for option in ("src", "kubeconfig", "parameter_file", *_CERTIFICATE_OPTIONS):
            name = arguments.get(option)
            if name and isinstance(name, str) and not name.startswith(URL_SCHEMES) and not is_pem(name):
                located[option] = self.find("files", name) or name
            if option in _CERTIFICATE_OPTIONS and (content := self._decrypted(located.get(option))):
                located[option] = content.decode(errors="replace")
        if content := self._decrypted(located.get("kubeconfig")):
            located["kubeconfig"] = kubeconfig.parse(content, located["kubeconfig"])
        if content := self._decrypted(path := located.get("parameter_file")):
            located["parameter_file"] = {TEXT_OF_FILE: path, "text": documents.decode(content, str(path))}
        takes_definition = "resource_definition" in options and not _has_definition(arguments)
        if takes_definition and (content := self._decrypted(located.get("src"))):
            path = located.pop("src")
            located["resource_definition"] = {TEXT_OF_FILE: path, "text": documents.decode(content, path)}
        return located

    def render_templates(self, arguments: Json, subfolders: bool = False) -> Json:
        """The arguments with `template` turned into a definition."""
        templates = arguments.get("template")
        if templates is None:
            return without(arguments, "template")
        if _has_definition(arguments):
            return arguments  # The argument spec words the refusal.
        listed = templates if isinstance(templates, list) else [templates]
        rendered = [text for one in listed for text in self._render_all(one, subfolders)]
        return {**without(arguments, "template", *_DEFINITION_NAMES), "resource_definition": rendered}

    def _render_all(self, template: Any, subfolders: bool) -> list[Json]:
        settings = dict(template) if isinstance(template, dict) else {"path": template}
        name = settings.pop("path", None)
        if not name or not isinstance(name, str):
            raise Failure("template must be a path, a mapping with a path, or a list of those.")
        if unknown := sorted(settings.keys() - _TEMPLATE_SETTINGS.keys()):
            raise Failure(
                f"template has no setting {', '.join(unknown)}. It takes path, {', '.join(_TEMPLATE_SETTINGS)}."
            )
        path = self.find("templates", name)
        if not path:
            raise Failure(
                f"Could not find or access the template {name}. Looked in: {', '.join(self._playbook.search_path)}."
            )
        if not os.path.isdir(path):
            return [self._render(name, path, settings)]
        # As in a chart, a name that starts with an underscore is a part for others to include.
        names = [os.path.relpath(one, path) for one in files_in(path, subfolders) if one.endswith(_TEMPLATE_ENDINGS)]
        files = [one for one in names if all(part[0] not in "_." for part in one.split(os.sep))]
        if not files:
            below = "" if subfolders else " Folders below it are not read."
            raise Failure(f"The template folder {path} holds no {', '.join(_TEMPLATE_ENDINGS)} file.{below}")
        return [self._render(os.path.join(name, one), os.path.join(path, one), settings) for one in files]

    def _render(self, name: str, path: str, settings: Json) -> Json:
        overrides = {key: value for key, value in {**_TEMPLATE_SETTINGS, **settings}.items() if value is not None}
        overrides["newline_sequence"] = _NEWLINES.get(
            overrides.get("newline_sequence", ""), overrides.get("newline_sequence")
        )
        folders = [*self._playbook.search_path, self._playbook.folder, os.path.dirname(path)]
        variables = {
            "ansible_managed": "Ansible managed",
            **self._playbook.variables,
            "template_path": name,
            "template_fullpath": path,
        }
        folders = [one for folder in folders for one in (os.path.join(folder, "templates"), folder)]
        source = documents.decode(self._decrypted(path) or read_file(path, "template"), path)
        try:
            text = self._playbook.render(source, folders, variables, overrides)
        except (AnsibleError, TypeError, ValueError) as error:
            raise Failure(f"Cannot render the template {path}: {error}") from None
        # A template that is one expression gives that expression's value.
        text = plain(text) if isinstance(text, str) else json.dumps(plain(text))
        return {TEXT_OF_FILE: path, "text": omitted.dropped(text, self._playbook.omit_marker, path)}

    def _decrypted(self, path: Any) -> bytes | None:
        """The content of a vaulted file; None for any other."""
        if not isinstance(path, str) or not os.path.isfile(path) or not os.access(path, os.R_OK):
            return None
        with open(path, "rb") as file:
            if not is_encrypted_file(file, count=64):
                return None
        try:
            return self._playbook.read(path)
        except AnsibleError as error:
            raise Failure(f"Cannot decrypt {path}: {error}") from None


def _has_definition(arguments: Json) -> bool:
    return any(arguments.get(name) is not None for name in _DEFINITION_NAMES)
