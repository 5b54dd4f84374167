"""A managed host with real systemd, sshd and sudo, inside a sandbox that has only loopback.

systemd can change nothing of the machine. Its root is not the machine's, it has its own /dev, /etc and /run, /proc/sys and
/sys are read-only, and it knows none of the distribution's units, which set sysctls, load modules and register binfmts.
No cgroup file system is mounted: it writes to plain folders, and so follows each unit by its main process alone.
"""

from __future__ import annotations

import contextlib
import json
import shlex
import socket
import subprocess
from pathlib import Path

from tests.support.harness.playbook import run_playbook
from tests.support.harness.programs import BUILD, ROOT, eventually, installed, program
from tests.support.node.sandbox import ONE_ID, Sandbox

# Of every wait that should end well. A loaded machine can be ten times slower than an idle one.
PATIENCE = 600
_USERS = {"root": 0, "sshd": 101, "nova": 102, "deploy": 1000, "nobody": 65534}
_CGROUPS = "/sys/fs/cgroup/systemd"
_FILES = {
    "/etc/passwd": "".join(f"{name}:*:{uid}:{uid}::/home/{name}:/bin/sh\n" for name, uid in _USERS.items()),
    "/etc/group": "".join(f"{name}:x:{uid}:\n" for name, uid in _USERS.items()),
    "/etc/hosts": "127.0.0.1 localhost server\n",
    "/etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
    "/etc/machine-id": "1" * 32,
    "/etc/pam.d/other": "".join(f"{step} required pam_permit.so\n" for step in ("auth", "account", "session")),
    "/etc/sudoers": "Defaults secure_path=/usr/sbin:/usr/bin, umask=0077\ndeploy ALL=(ALL) NOPASSWD: ALL\n",
    "/etc/ssh/sshd_config": "ListenAddress 127.0.0.1\nHostKey /etc/ssh/key\nAuthorizedKeysFile /etc/ssh/deploy.pub\n"
    "DisableForwarding yes\nLoginGraceTime 0\nSubsystem sftp internal-sftp\n",
    "/etc/systemd/journald.conf": "[Journal]\nStorage=volatile\nReadKMsg=no\nAudit=no\nRateLimitBurst=0\n",
    "/etc/systemd/system/default.target": "[Unit]\nWants=systemd-journald.service\n",
    "/etc/systemd/system/basic.target": "[Unit]\n",
    "/etc/systemd/system/sysinit.target": "[Unit]\n",
    "/etc/systemd/system/systemd-journald.socket": "[Socket]\nListenStream=/run/systemd/journal/stdout\n"
    "ListenDatagram=/run/systemd/journal/socket\nPassCredentials=yes\n",
    "/etc/systemd/system/systemd-journald.service": "[Unit]\nRequires=systemd-journald.socket\n"
    "[Service]\nExecStart=/lib/systemd/systemd-journald\nStandardOutput=null\n",
    # Whatever kind of cgroups the machine has, systemd is to look for the old one, which may be any folder.
    "/run/cgroup": "1:name=systemd:/\n",
}
_PREPARE = f"""
chmod u+s /srv/usr/bin/sudo
mount -t overlay -o lowerdir=/srv/usr:/usr overlay /usr
for folder in system system-generators; do mount -t tmpfs -o ro tmpfs /usr/lib/systemd/$folder; done
for folder in bin sbin lib; do mount --rbind /usr/$folder /$folder; done
umount /sys/fs/cgroup
mount -t tmpfs tmpfs /sys/fs/cgroup
mkdir {_CGROUPS}
mount -t tmpfs tmpfs {_CGROUPS}
mount -o remount,bind,ro /sys/fs/cgroup
ip link set lo up
mkdir /run/sshd
install -d -o deploy /home/deploy
touch /var/log/systemd.log
ln -s /var/log/systemd.log /dev/console
"""
_BOOT = """
mount --bind -o ro /proc/sys /proc/sys
mount --bind /run/cgroup /proc/1/cgroup
exec env -i container=other /lib/systemd/systemd --show-status=no
"""


class Server:
    """Use as a context manager. It sees /usr and this checkout read-only, and `programs` as further files of /usr."""

    def __init__(self, folder, programs=None):
        self.folder = Path(folder)
        self._programs = programs or {}
        self._sandbox = Sandbox(folder)
        self._exits = contextlib.ExitStack()
        self.read, self.write = self._sandbox.read, self._sandbox.write

    def __enter__(self):
        assert not ONE_ID, "sudo and sshd need several user ids, which only root can hand out: run this as root"
        with contextlib.ExitStack() as self._exits:
            self._exits.callback(self._sandbox.close)
            outside = [path.resolve() for path in BUILD.iterdir() if not path.resolve().is_relative_to(ROOT)]
            self._sandbox.open("server", {str(path): path for path in (ROOT, *outside)})
            self._furnish()
            self._boot()
            self._serve_ssh()
            self._exits = self._exits.pop_all()
        return self

    def __exit__(self, *exception):
        self._exits.close()

    def _furnish(self):
        run = self._sandbox.run
        run("sh", "-ec", 'mkdir /srv; cp -r "$0" /srv/usr', installed(BUILD / "programs/server/usr"))
        for path, content in self._programs.items():
            self.write(f"/srv{path}", content, 0o755 if content.startswith("#!") else 0o644)
        for path, content in _FILES.items():
            self.write(path, content)
        run("sh", "-ec", _PREPARE)
        assert [link["ifname"] for link in json.loads(run("ip", "-j", "link", "show", "up").stdout)] == ["lo"]
        for name in ("init.scope", "system.slice/systemd-journald.service"):
            self._add_cgroup(name)

    def _add_cgroup(self, name):
        self._sandbox.run("sh", "-ec", 'mkdir -p "$0"; ln -sf /dev/null "$0/cgroup.procs"', f"{_CGROUPS}/{name}")

    def _boot(self):
        """systemd must be process 1, so it gets a second set of namespaces inside the sandbox's."""
        unshare = "echo $$ >/run/unshare.pid; exec unshare --pid --fork --mount-proc sh -ec " + shlex.quote(_BOOT)
        self._sandbox.spawn("systemd", "sh", "-c", unshare)
        try:
            eventually(lambda: self.exists("/run/systemd/journal/dev-log"), "systemd", PATIENCE / 5)
        except TimeoutError as error:
            raise RuntimeError(f"systemd did not start:\n{self.read('/var/log/systemd.log')}") from error
        parent = self.read("/run/unshare.pid").strip()
        first = self.read(f"/proc/{parent}/task/{parent}/children").strip()
        self._enter = ["nsenter", f"--target={first}", "--pid", "--mount"]

    def _serve_ssh(self):
        self.run("ssh-keygen", "-qt", "ed25519", "-N", "", "-f", "/etc/ssh/key")
        key, known = self.folder / "key", self.folder / "known"
        subprocess.run([program("openssh", "ssh-keygen"), "-qt", "ed25519", "-N", "", "-f", key], check=True)
        self.write("/etc/ssh/deploy.pub", key.with_suffix(".pub").read_text())
        known.write_text(f"server {self.read('/etc/ssh/key.pub')}")
        self.start("sshd", "/usr/sbin/sshd -D -e")
        self.await_port(22, "sshd")
        options = [f"UserKnownHostsFile={known}", "HostKeyAlias=server", "IdentitiesOnly=yes"]
        options += ["ControlMaster=auto", "ControlPersist=30"]
        self.variables = {
            "ansible_host": "127.0.0.1",
            "ansible_port": self.forward(22),
            "ansible_user": "deploy",
            "ansible_private_key_file": str(key),
            "ansible_ssh_args": shlex.join(["-F", "/dev/null", *(f"-o{option}" for option in options)]),
            "ansible_ssh_executable": str(program("openssh", "ssh")),
            "ansible_sftp_executable": str(program("openssh", "sftp")),
            "ansible_ssh_timeout": PATIENCE,
            "ansible_become": True,
            "ansible_python_interpreter": str(program("python-host", "python")),
        }

    def run(self, *command, **options):
        return self._sandbox.run(*self._enter, *command, **options)

    def popen(self, command, **options):
        """A process that must end when its stdin is closed."""
        return self._exits.enter_context(
            self._sandbox.popen([*self._enter, *command], stdin=subprocess.PIPE, **options)
        )

    def exists(self, path):
        return self._sandbox.run("test", "-e", path, check=False).returncode == 0

    def add_unit(self, name, command, **settings):
        lines = "".join(f"{key}={value}\n" for key, value in {"ExecStart": command, **settings}.items())
        self.write(f"/etc/systemd/system/{name}.service", f"[Service]\n{lines}")
        self._add_cgroup(f"system.slice/{name}.service")
        self.run("systemctl", "daemon-reload")

    def start(self, name, command, **settings):
        self.add_unit(name, command, **settings)
        self.run("systemctl", "start", name)

    def show(self, unit, name):
        return self.run("systemctl", "show", "--value", f"--property={name}", unit).stdout.strip()

    def journal(self, *options):
        return self.run("journalctl", "--no-pager", "--output=short", *options).stdout

    def await_port(self, port, unit):
        script = 'until [ "$(ss -Hlnt sport = $0)" ]; do systemctl -q is-active $1 || exit; sleep 0.5; done'
        done = self.run("sh", "-c", script, port, unit, check=False, timeout=PATIENCE)
        assert done.returncode == 0, self.journal(f"--unit={unit}", "--lines=60")

    def forward(self, port):
        """A port on this machine's loopback that leads in, to `port` on the server's."""
        with socket.create_server(("127.0.0.1", 0)) as listener:
            relay = [program("python-host", "python"), "-I", ROOT / "tests/support/node/relay.py"]
            self.popen([*relay, listener.fileno(), "127.0.0.1", port], pass_fds=[listener.fileno()])
            return listener.getsockname()[1]

    def play(self, tasks, *arguments, **keywords):
        """Run tasks from this machine, over SSH as a user who becomes root by sudo."""
        inventory = self.folder / "inventory.json"
        inventory.write_text(json.dumps({"all": {"hosts": {"server": self.variables}}}))
        plays = [{"hosts": "server", "gather_facts": False, "tasks": tasks, **keywords}]
        return run_playbook(self.folder, plays, f"--inventory={inventory}", *arguments, timeout=3 * PATIENCE)


def role(name, **variables):
    """A task that runs a role. The variables get its name in front."""
    named = {f"{name}_{key}": value for key, value in variables.items()}
    return {"ansible.builtin.include_role": {"name": f"kindred.cluster.{name}"}, "vars": named}
