"""What the actions of the kube_scheduler modules share."""

from __future__ import annotations

from ansible.errors import AnsibleError

from ..module_utils._base.errors import Failure
from .ansible_core import Playbook


def read_source(playbook: Playbook, src: str) -> bytes:
    try:
        return playbook.read(playbook.find("files", src) or src)
    except (AnsibleError, OSError) as error:
        raise Failure(f"Cannot read `src` on the controller: {error}") from None
