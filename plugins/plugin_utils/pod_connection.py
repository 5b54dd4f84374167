"""The connection plugins kubectl and oc, which differ only in the names of their options."""

from __future__ import annotations

import contextlib
import os
import types
from collections.abc import Iterator
from shlex import quote
from typing import Any

from ansible.errors import AnsibleConnectionFailure, AnsibleError, AnsibleFileNotFound
from ansible.module_utils.parsing.convert_bool import boolean
from ansible.plugins.connection import ConnectionBase
from ansible.utils.display import Display

from ..module_utils._ansible.module import HostTask, describe
from ..module_utils._base import controller
from ..module_utils._base.data import Json
from ..module_utils._base.errors import Failure
from ..module_utils._base.files import replacing
from ..module_utils._base.libraries import require
from ..module_utils._client import streams
from ..module_utils._client.client import Client
from ..module_utils._client.settings import Connection
from ..module_utils._pods import kubectl_flags, trees
from ..module_utils._pods.container import Container, Input, Process
from . import in_process
from .ansible_core import remote_user_of
from .worker import Worker

_PREFIXED = ("pod", "namespace", "container", "kubeconfig", "context", "host", "token", "username", "password")
_UNPREFIXED = ("client_cert", "client_key", "ca_cert", "validate_certs", "proxy", "no_proxy")


class PodConnection(ConnectionBase):
    transport: str
    has_pipelining = True

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self._reporter = HostTask({})
        self._opened: tuple[Json, Client, Container] | None = None
        self._user: str | None = None

    def _connect(self) -> PodConnection:
        self._connected = True
        return self

    def get_option(self, option: str, hostvars: Any = None) -> Any:
        return self._remote_user() if option == "remote_user" else super().get_option(option, hostvars)

    def _remote_user(self) -> str | None:
        """Commands run as the container's user, whatever ansible_user says. Ansible would use that other user's home.

        The name is kept where it is true, because Ansible then skips a `become` to the same user.
        """
        claimed = remote_user_of(self)
        if not claimed or not self.become:
            return None
        if self._user is None:
            self._user = self.exec_command("id -un")[1].decode(errors="replace").strip()
        return self._user if self._user == claimed else None

    def exec_command(self, cmd: str, in_data: bytes | None = None, sudoable: bool = True) -> tuple[Any, bytes, bytes]:
        with self._container() as container:
            Display().vvv(f"EXEC {cmd}", host=container.pod)
            process = self._start(container, cmd, Input.of(in_data) if in_data else None).finish()
        return process.code, bytes(process.output), bytes(process.stderr)

    def put_file(self, in_path: str, out_path: str) -> None:
        if not os.path.isfile(in_path):
            raise AnsibleFileNotFound(f"The file or module {in_path} does not exist.")
        with self._container() as container:
            Display().vvv(f"PUT {in_path} TO {out_path}", host=container.pod)
            content = Input(trees.local_chunks(in_path), os.path.getsize(in_path))
            process = self._start(container, f"cat >{quote(out_path)}", content).finish()
        if process.code:
            raise AnsibleError(f"Cannot write {out_path} in {container.label}: {process.complaint}")

    def fetch_file(self, in_path: str, out_path: str) -> None:
        with self._container() as container, replacing(out_path, _default_mode()) as file:
            Display().vvv(f"FETCH {in_path} TO {out_path}", host=container.pod)
            process = self._start(container, f"cat <{quote(in_path)}", None)
            file.writelines(process.stdout)
            if process.code:
                raise AnsibleError(f"Cannot read {in_path} in {container.label}: {process.complaint}")

    def reset(self) -> None:
        self.close()

    def close(self) -> None:
        if self._opened:
            self._opened[1].close()
        self._opened, self._connected, self._user = None, False, None

    def _start(self, container: Container, command: str, stdin: Input | None) -> Process:
        # Through eval, so that a syntax error is the command's own, and a last comment or backslash harms nothing.
        return container.shell(f"eval {quote(command)}", stdin, self.get_option("executable"))

    def _option(self, name: str) -> Any:
        return self.get_option(f"{self.transport.rpartition('.')[2]}_{name}")

    @contextlib.contextmanager
    def _container(self) -> Iterator[Container]:
        environment = in_process.plain(self._option("local_env_vars") or {})
        # A connection sees no variables but its options, and Ansible has templated those.
        switch = {"kindred_cluster_cache_credentials": self.get_option("cache_credentials")}
        playbook: Any = types.SimpleNamespace(variables=switch, evaluate=lambda value: value)
        try:
            with (
                in_process.as_in_a_module(environment, "."),
                controller.serving(Worker(playbook, {}, is_in_a_pod=True)),
            ):
                yield self._open(environment)
        except Failure as failure:
            raise AnsibleConnectionFailure(describe(failure.settled(), self._reporter)["msg"]) from None
        except OSError as error:
            raise AnsibleError(f"Cannot copy {error.filename or 'the file'}: {error.strerror}.") from None

    def _open(self, environment: Json) -> Container:
        """Ansible keeps one connection for all items of a loop, although their variables may name different Pods."""
        settings = self._settings()
        wanted = {**settings, "environment": environment}
        if not self._opened or self._opened[0] != wanted:
            self.close()
            require("yaml")
            streams.require_libraries()
            pod, namespace, name = (settings.pop(key, None) for key in ("pod", "namespace", "container"))
            client = Client(Connection(**settings), Display().warning, self._reporter.redactor)
            container = Container(client, namespace or client.context.namespace or "default", pod, name)
            self._opened, self._connected = (wanted, client, container), True
        return self._opened[2]

    def _settings(self) -> Json:
        given = {name: self._option(name) for name in _PREFIXED} | {name: self.get_option(name) for name in _UNPREFIXED}
        given.update(api_key=given.pop("token"), pod=given["pod"] or self.get_option("remote_addr"))
        settings: Json = {name: value for name, value in in_process.plain(given).items() if value not in (None, "")}
        try:
            settings.update(kubectl_flags.settings_of(self._option("extra_args") or ""))
        except Failure as failure:
            raise failure.within(f"{self.transport.rpartition('.')[2]}_extra_args") from None
        if "validate_certs" in settings:
            try:
                settings["validate_certs"] = boolean(settings["validate_certs"])
            except TypeError:
                raise Failure("validate_certs must be true or false.") from None
        for name in {"client_cert", "client_key", "ca_cert"} & settings.keys():
            settings[name] = os.path.expanduser(settings[name])
        return settings


def _default_mode() -> int:
    umask = os.umask(0o077)
    os.umask(umask)
    return 0o666 & ~umask
