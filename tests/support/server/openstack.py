"""What Heat's and Nova's services share on the test server."""

from __future__ import annotations

from pathlib import Path

from tests.support.harness.programs import judge

PYTHON = judge("openstack")
BIN = PYTHON.parent
# Scripts that run on the server, in OpenStack's own environment.
INSIDE = Path(__file__).with_name("inside")
# The agent's local collector crashes under C.UTF-8 where en_US.UTF-8 is not installed.
ENVIRONMENT = {"PATH": f"{BIN}:/usr/sbin:/usr/bin", "LC_ALL": "C", "PYTHONPATH": INSIDE, "PYTHONWARNINGS": "ignore"}
UNIT_ENVIRONMENT = " ".join(f"{name}={value}" for name, value in ENVIRONMENT.items())


def ini(sections):
    return "".join(
        f"[{section}]\n" + "".join(f"{name} = {value}\n" for name, value in options.items())
        for section, options in sections.items()
    )


def sqlite(path):
    return {"connection": f"sqlite:///{path}?timeout=300", "sqlite_synchronous": False}


def serve(server, name, **settings):
    """Start one of the services of inside/serve.py as a unit."""
    server.start(name, f"{PYTHON} {INSIDE}/serve.py {name}", Environment=UNIT_ENVIRONMENT, **settings)
