"""A temporary folder in the place of /etc/nova, with the stand-in for systemctl."""

from __future__ import annotations

from ansible_collections.kindred.cluster.plugins.module_utils._nova.deploy import Target, deploy
from ansible_collections.kindred.cluster.plugins.module_utils._nova.info import inspect
from ansible_collections.kindred.cluster.plugins.module_utils._nova.service import Service
from ansible_collections.kindred.cluster.plugins.module_utils._nova.settings import Request
from tests.support.stand_ins import stand_in_systemctl

SOUND = ["ComputeFilter", "ImagePropertiesFilter"]
FIVE = {"options": {"scheduler": {"max_attempts": 5}}}


def service(unit=None, restart=None, health=None, settle=0, timeout=60):
    return Service(unit, restart, health, settle, timeout)


UNIT = service("nova-scheduler")


def filters(*names, **more):
    """The text of a nova.conf."""
    lines = [f"{name} = {value}" for name, value in {"enabled_filters": ",".join(names), **more}.items()]
    return "\n".join(["[filter_scheduler]", *lines, ""])


class Host:
    def __init__(self, root, monkeypatch=None):
        self.root = root
        self.path = root / "nova.conf.d/90-scheduler.conf"
        self.record = root / "nova.conf.d/.90-scheduler.conf.pending"
        if monkeypatch:
            for name, value in stand_in_systemctl.install(root).items():
                monkeypatch.setenv(name, value)

    def put(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes(text.encode("latin-1"))
        return self.root / name

    def deploy(self, using=None, layout="config_dir", order=None, check_mode=False, release=34, **request):
        return deploy(
            Request(release, **request), Target(layout, str(self.path), order), using or service(), check_mode
        )

    def info(self, release=34, target_release=None, using=None, layout="config_dir", order=None):
        return inspect(release, target_release, Target(layout, str(self.path), order), using or service())

    @property
    def restarts(self):
        return (self.root / "restarts").read_text().split()
