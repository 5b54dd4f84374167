"""Build a kustomization on the controller, with kustomize or kubectl."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping, Sequence

from ..module_utils._base import documents, programs
from ..module_utils._base.errors import Failure
from ..module_utils._base.wording import public_url


def build(
    target: str,
    binary: str | None = None,
    more_folders: Sequence[str] = (),
    enable_helm: bool = False,
    environment: Mapping[str, str] | None = None,
) -> str:
    """The manifests of `target`, a folder or a git URL, as YAML text."""
    variables = {**os.environ, **{str(name): str(value) for name, value in (environment or {}).items()}}
    search = os.pathsep.join([*more_folders, variables.get("PATH", os.defpath)])
    program = (
        os.path.expanduser(binary or "")
        or shutil.which("kustomize", path=search)
        or shutil.which("kubectl", path=search)
    )
    if not program:
        raise Failure("Neither kustomize nor kubectl is on the controller's PATH. Install one of them.")
    verb = "kustomize" if os.path.basename(program).startswith(("kubectl", "oc")) else "build"
    command = [program, verb, *(["--enable-helm"] if enable_helm else []), "--", target]
    done = programs.run(command, variables=variables)
    shown = public_url(target) if "://" in target else target
    if done.code:
        said = done.complaint.replace(target, shown)
        raise Failure(f"{os.path.basename(program)} cannot build {shown}: {said}")
    return documents.decode(done.stdout, shown)
