"""The managed host's side of the kube_scheduler modules. Their action plugins do the rest on the controller."""

from __future__ import annotations

import base64
import os
import tempfile
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

from .._kube_scheduler import binary, endpoint
from .._kube_scheduler.credentials import Credentials, from_kubeconfig, read_file
from .._kube_scheduler.findings import Config, SchedulerError


class UnloggedModule(AnsibleModule):  # type: ignore[misc]
    """Keeps `content`, which may hold a private key, out of the host's syslog.

    no_log would do that too, but ansible-core 2.22 then masks the text in the diff and the result.
    """

    def log(self, msg: str, log_args: Config | None = None) -> None:
        pass


def run_config(module: AnsibleModule) -> None:
    """One step a call: judge `content` with `binary`, write `content` to `dest`, or return what `dest` holds."""
    options = module.params
    try:
        if options["binary"]:
            version = binary.version(options["binary"])
            refusal = binary.refusal(options["binary"], options["content"], options["feature_gates"])
            module.exit_json(version=version, refusal=refusal)
        dest = Path(os.path.realpath(options["dest"]))
        if dest.is_dir() or options["dest"].endswith("/"):
            raise SchedulerError(f"{options['dest']} is a folder. Give the path of the file in `dest`.")
        module.exit_json(dest=options["dest"], **(_current if options["content"] is None else _write)(module, dest))
    except SchedulerError as error:
        module.fail_json(msg=str(error))
    except OSError as error:
        module.fail_json(msg=f"Cannot write {options['dest']}: {error.strerror}. Make its folder, or use become.")


def run_info(module: AnsibleModule) -> None:
    options = module.params
    try:
        if options["timeout"] <= 0:
            raise SchedulerError("`timeout` is not positive. Give a number of seconds.")
        if options["kubeconfig"]:
            credentials = from_kubeconfig(options["kubeconfig"])
        else:
            pair = [read_file(options[name]) for name in ("client_cert", "client_key") if options[name]]
            credentials = Credentials(options["token"], *pair)
        settings = {name: options[name] for name in ("url", "ca_cert", "validate_certs", "timeout")}
        module.exit_json(**endpoint.read(endpoint.Endpoint(credentials=credentials, **settings)))
    except endpoint.Unreachable as error:
        module.fail_json(msg=str(error), reachable=False)
    except SchedulerError as error:
        module.fail_json(msg=str(error))


def _set_attributes(module: AnsibleModule, path: str | Path, diff: Config | None = None) -> bool:
    attributes = module.load_file_common_arguments(module.params, path=str(path))
    return bool(module.set_fs_attributes_if_different(attributes, False, diff, expand=False))


def _current(module: AnsibleModule, dest: Path) -> Config:
    if not dest.exists():
        return {"changed": False, "current": None}
    current, diff = base64.b64encode(read_file(dest)).decode(), {"before_header": str(dest), "after_header": str(dest)}
    return {"changed": _set_attributes(module, dest, diff), "current": current, "diff": diff}


def _write(module: AnsibleModule, dest: Path) -> Config:
    if module.check_mode:
        return {"changed": True}
    # The leading dot keeps a kubelet from reading the file, should this be its manifests folder.
    descriptor, temporary = tempfile.mkstemp(dir=dest.parent, prefix=f".{dest.name}.")
    module.add_cleanup_file(temporary)
    with open(descriptor, "w", encoding="utf-8") as file:
        file.write(module.params["content"])
        file.flush()
        os.fsync(descriptor)
    if not dest.exists():
        os.chmod(temporary, 0o600 if "keyData:" in module.params["content"] else 0o644)
    _set_attributes(module, temporary)  # An unknown owner fails here, before the file is in place.
    if dest.exists():
        module.atomic_move(temporary, str(dest))  # It keeps the old file's owner, mode and SELinux context.
    else:
        os.replace(temporary, dest)
    return {"changed": True}
