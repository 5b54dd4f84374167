"""The real node as a managed host: OpenSSH on its loopback, with a throwaway key."""

from __future__ import annotations

import secrets
import shlex

from tests.support.harness.programs import eventually, free_port, program


def ssh_host(node, folder):
    """Start a server that ends with the node, and return the inventory variables that reach it."""
    user, port, uid = f"user-{secrets.token_hex(3)}", free_port(), 2000 + len(node.read("/etc/passwd").splitlines())
    home = f"/tmp/{user}"
    node.write("/etc/passwd", f"{node.read('/etc/passwd')}{user}:x:{uid}:{uid}::{home}:/bin/sh\n")
    settings = [f"ListenAddress 127.0.0.1:{port}", f"HostKey {home}/host", f"AuthorizedKeysFile {home}/user.pub"]
    settings += [f"PidFile {home}/pid", "StrictModes no", "DisableForwarding yes", "Subsystem sftp internal-sftp"]
    node.write(f"{home}/config", "\n".join(settings))
    for key in ("host", "user"):
        node.run(program("openssh", "ssh-keygen"), "-qt", "ed25519", "-N", "", "-f", f"{home}/{key}")
    # Run by root, sshd would switch to a second id, which the node may not have.
    as_user = ["unshare", f"--map-user={uid}", f"--map-group={uid}"]
    node.spawn("sshd", *as_user, program("openssh", "sshd"), "-D", "-e", "-f", f"{home}/config")
    eventually(lambda: node.run("test", "-s", f"{home}/pid", check=False).returncode == 0, "sshd")
    (folder / "key").touch(0o600)
    (folder / "key").write_text(node.read(f"{home}/user"))
    (folder / "known").write_text(f"node {node.read(f'{home}/host.pub')}")
    options = [f"UserKnownHostsFile={folder}/known", "HostKeyAlias=node", "IdentitiesOnly=yes"]
    return {
        "ansible_connection": "ssh",
        "ansible_host": "127.0.0.1",
        "ansible_port": node.forward(port),
        "ansible_user": user,
        "ansible_private_key_file": str(folder / "key"),
        "ansible_ssh_args": shlex.join(["-F", "/dev/null", *(f"-o{option}" for option in options)]),
        "ansible_ssh_executable": str(program("openssh", "ssh")),
        "ansible_sftp_executable": str(program("openssh", "sftp")),
        "ansible_ssh_use_tty": False,
    }
