"""The first process of a sandbox. It builds the root file system, then reaps children until its stdin is closed.

The kubelet tries to set machine-wide sysctls and to make cgroups, so /sys, the cgroup tree and /proc/sys/{vm,kernel,fs}
are read-only before anything else starts. sandbox.py is the other side of the lines on stdin and stdout.
"""

from __future__ import annotations

import ctypes
import json
import os
import signal
import socket
import sys
from pathlib import Path

# CLONE_NEW: USER, NS, CGROUP, UTS, IPC, PID and NET.
NAMESPACES = 0x10000000 | 0x20000 | 0x2000000 | 0x4000000 | 0x8000000 | 0x20000000 | 0x40000000
RDONLY, NOSUID_NODEV_NOEXEC, REMOUNT, BIND, REC, PRIVATE, SHARED = 1, 14, 32, 0x1000, 0x4000, 1 << 18, 1 << 20
MOUNT_SETATTR, AT_FDCWD, AT_RECURSIVE, MNT_DETACH, PR_SET_DUMPABLE = 442, -100, 0x8000, 2, 4
LIBC = ctypes.CDLL(None, use_errno=True)


def check(result, what):
    if result:
        raise OSError(ctypes.get_errno(), f"{what}: {os.strerror(ctypes.get_errno())}")


def mount(source, target, kind=None, flags=0, data=None):
    source, path, kind, data = (word and os.fsencode(word) for word in (source, target, kind, data))
    check(LIBC.mount(source, path, kind, ctypes.c_ulong(flags), data), f"mount {target}")


def bind(source, target, read_only=True):
    target = Path(target)
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        (target.mkdir if os.path.isdir(source) else target.touch)()
    mount(source, target, flags=BIND | REC)
    if read_only:  # Unlike a remount, this leaves the locked flags as they are.
        attributes, size = (ctypes.c_uint64 * 4)(RDONLY, 0, 0, 0), ctypes.c_size_t(32)
        check(LIBC.syscall(MOUNT_SETATTR, AT_FDCWD, bytes(target), AT_RECURSIVE, attributes, size), f"protect {target}")


def mount_devices():
    mount("tmpfs", "dev", "tmpfs", data="mode=755")
    for device in ("null", "zero", "full", "random", "urandom", "tty"):
        bind(f"/dev/{device}", f"dev/{device}", read_only=False)
    for folder, kind, data in ("dev/pts", "devpts", "newinstance,ptmxmode=666"), ("dev/shm", "tmpfs", None):
        os.mkdir(folder)
        mount(kind, folder, kind, data=data)
    os.symlink("pts/ptmx", "dev/ptmx")
    os.symlink("/proc/self/fd", "dev/fd")
    for number, stream in enumerate(["stdin", "stdout", "stderr"]):
        os.symlink(f"fd/{number}", f"dev/{stream}")


def mount_kernel_files():
    mount("proc", "proc", "proc", NOSUID_NODEV_NOEXEC)
    for path in "proc/sys/vm", "proc/sys/kernel", "proc/sys/fs":
        bind(path, path)
    mount("sysfs", "sys", "sysfs", RDONLY | NOSUID_NODEV_NOEXEC)
    # Read-only as a mount only: the superblock is the machine's.
    mount("cgroup2", "sys/fs/cgroup", "cgroup2", NOSUID_NODEV_NOEXEC)
    mount(None, "sys/fs/cgroup", flags=REMOUNT | BIND | RDONLY | NOSUID_NODEV_NOEXEC)


def enter_new_root(folder, shares, one_id):
    mount(None, "/", flags=REC | PRIVATE)
    # Opened before the ids change, because the new root user may not pass private folders.
    opened = {target: os.open(source, os.O_PATH) for target, source in shares.items()}
    os.chdir(folder)
    if not one_id:
        os.setgroups([])
        os.setresgid(0, 0, 0)
        os.setresuid(0, 0, 0)
        check(LIBC.prctl(PR_SET_DUMPABLE, 1, 0, 0, 0), "PR_SET_DUMPABLE")
    os.mkdir("root")
    bind("root", "root", read_only=False)
    os.chdir("root")
    for name in ("proc", "sys", "dev", "run", "tmp", "root", "etc", "var/log", "var/lib", "var/tmp"):
        os.makedirs(name)
    os.chmod("tmp", 0o1777)
    os.symlink("/run", "var/run")
    mount("tmpfs", "run", "tmpfs", data="mode=755")
    mount_devices()
    mount_kernel_files()
    for target, descriptor in sorted(opened.items()):
        bind(f"/proc/self/fd/{descriptor}", f".{target}")
        os.close(descriptor)
    check(LIBC.pivot_root(b".", b"."), "pivot_root")
    check(LIBC.umount2(b".", MNT_DETACH), "detach the old root")
    os.chdir("/")
    mount(None, "/", flags=REC | SHARED)


def main():
    check(LIBC.unshare(NAMESPACES), "unshare (are user namespaces allowed here?)")
    print("unshared", flush=True)
    plan = json.loads(input())
    if pid := os.fork():
        print(pid, flush=True)
        os._exit(0)
    input()  # The first process is gone by now; pivot_root would have moved it too.
    enter_new_root(plan["folder"], plan["shares"], plan["one_id"])
    socket.sethostname(plan["hostname"])
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    print("ready", flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main()
