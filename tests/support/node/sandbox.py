"""User, mount, pid, net, uts, ipc and cgroup namespaces with a root file system of their own and no route out."""

from __future__ import annotations

import ctypes
import json
import os
import select
import shutil
import signal
import subprocess
import sys
from pathlib import Path

# By number, because conda-forge's Python is built without them.
_PIDFD_SEND_SIGNAL, _PIDFD_OPEN = 424, 434
_syscall = ctypes.CDLL(None).syscall
_FIRST_ID = 1_000_000_000
_SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache", "/etc/os-release"]
PATH = "/opt/node/bin:/usr/sbin:/usr/bin:/sbin:/bin"
ENVIRONMENT = {
    "PATH": PATH,
    "HOME": "/root",
    "TMPDIR": "/tmp",
    "USER": "root",
    "LOGNAME": "root",
    "LANG": "C.UTF-8",
    "KUBECONFIG": "/etc/kubernetes/admin.conf",
}
# Root can hand out 65536 ids. Another user has only their own, and then only containers that run as uid 0 start.
ONE_ID = os.geteuid() != 0


class Sandbox:
    """It ends, with all that runs in it, at `close` or when the process that opened it ends."""

    def __init__(self, folder):
        self._files = Path(folder) / "fs"
        self._pid_file = Path(folder) / "init.pid"
        self._log = Path(folder) / "init.log"
        self._launcher = self._init = None

    def open(self, hostname, shares):
        """`shares` maps a path inside to the file or folder that is seen there, read-only."""
        self._files.mkdir(parents=True, mode=0o700)
        with open(self._log, "wb") as log:
            self._launcher = subprocess.Popen(
                [sys.executable, "-I", Path(__file__).with_name("init.py")],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                env={},
                start_new_session=True,
            )
        self._answer()
        self._map_ids()
        shares = {**{path: path for path in _SYSTEM if os.path.exists(path)}, **shares}
        plan = {"folder": self._files, "shares": shares, "one_id": ONE_ID, "hostname": hostname}
        print(json.dumps(plan, default=str), file=self._launcher.stdin, flush=True)
        pid = self._answer()
        self._init = _syscall(_PIDFD_OPEN, int(pid), 0)
        self._pid_file.write_text(pid)
        self._launcher.wait()
        print(file=self._launcher.stdin, flush=True)
        self._answer()

    def close(self):
        if self._init is not None:
            _syscall(_PIDFD_SEND_SIGNAL, self._init, signal.SIGKILL, None, 0)
            select.select([self._init], [], [])  # An init ends last in its namespace.
            os.close(self._init)
            self._pid_file.unlink(missing_ok=True)
        if self._launcher:
            self._launcher.communicate()
            # overlayfs leaves folders of mode 0.
            subprocess.run(["chmod", "-R", "u+rwX", self._files], check=True)
            shutil.rmtree(self._files)
        self._launcher = self._init = None

    def popen(self, command, env=None, cwd="/", **options):
        """Start a command as the sandbox's root user."""
        enter = [shutil.which("nsenter"), f"--target={self._pid_file.read_text()}"]
        enter += ["--user", "--mount", "--net", "--pid", "--uts", "--ipc", "--cgroup"]
        enter += ["--preserve-credentials"] if ONE_ID else []
        words = [str(word) for word in (*enter, "/usr/bin/env", f"--chdir={cwd}", *command)]
        variables = {key: str(value) for key, value in {**ENVIRONMENT, **(env or {})}.items()}
        return subprocess.Popen(words, env=variables, **options)

    def run(self, *command, stdin="", check=True, timeout=600, **options):
        """Run a command to its end. The output is bytes if `stdin` is."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        with self.popen(command, text=isinstance(stdin, str), **pipes) as process:
            try:
                stdout, stderr = process.communicate(stdin, timeout)
            finally:
                process.kill()
        assert not check or process.returncode == 0, f"{command} exited with {process.returncode}:\n{stdout}{stderr}"
        return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)

    def spawn(self, name, *command):
        """Leave a program running, with its output in /var/log/NAME.log."""
        self.run("sh", "-c", 'setsid "$@" >>"/var/log/$0.log" 2>&1 </dev/null &', name, *command)

    def write(self, path, content, mode=0o644):
        """`content` is text, bytes, or data to write as JSON."""
        data = content if isinstance(content, (str, bytes)) else json.dumps(content)
        self.run("sh", "-c", 'mkdir -p "${0%/*}/" && cat >"$0" && chmod "$1" "$0"', path, f"{mode:o}", stdin=data)

    def read(self, path):
        return self.run("cat", path).stdout

    def _answer(self):
        if not (line := self._launcher.stdout.readline().strip()):
            raise RuntimeError(f"The node's namespaces could not be set up:\n{self._log.read_text()}")
        return line

    def _map_ids(self):
        if ONE_ID:
            maps = {"setgroups": "deny", "uid_map": f"0 {os.geteuid()} 1", "gid_map": f"0 {os.getegid()} 1"}
        else:  # Never map the machine's root: it may write sysctls and cgroups from any namespace.
            maps = dict.fromkeys(["uid_map", "gid_map"], f"0 {_FIRST_ID} 65536")
            os.chown(self._files, _FIRST_ID, _FIRST_ID)
        for name, line in maps.items():
            Path(f"/proc/{self._launcher.pid}/{name}").write_text(line, encoding="ascii")
