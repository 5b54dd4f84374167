"""Keystone, Heat and Heat's agents on the test server, which is also the server that the stacks deploy to."""

from __future__ import annotations

import json
import secrets
import time

import urllib3

from tests.support.harness.programs import BUILD, installed
from tests.support.server import openstack
from tests.support.server.openstack import BIN, ini, sqlite
from tests.support.server.server import PATIENCE

AGENT = "os-collect-config"
_KEYSTONE, _PASSWORD = "http://127.0.0.1:5000", "only-for-tests"
_USER = {"auth_type": "password", "auth_url": _KEYSTONE, "username": "admin", "password": _PASSWORD}
_USER["user_domain_id"] = "default"
_LOGIN = {**_USER, "project_name": "admin", "project_domain_id": "default"}
_KEYSTONE_CONF = {
    "DEFAULT": {"transport_url": "fake:/"},
    "database": sqlite("/run/keystone.db"),
    "identity": {"password_hash_rounds": 4},
    "token": {"expiration": 86400},
}
_HEAT_CONF = {
    "DEFAULT": {
        "transport_url": "fake:/",
        "rpc_response_timeout": PATIENCE,
        "auth_encryption_key": "0" * 32,
        "stack_user_domain_id": "default",
        "stack_domain_admin": "admin",
        "stack_domain_admin_password": _PASSWORD,
        "heat_metadata_server_url": "http://127.0.0.1:8000",
        "heat_waitcondition_server_url": "http://127.0.0.1:8000/v1/waitcondition",
    },
    "database": sqlite("/run/heat.db"),
    "keystone_authtoken": {"www_authenticate_uri": _KEYSTONE, **_LOGIN},
    "ec2authtoken": _LOGIN,
    "trustee": _USER,
    "clients_keystone": {"auth_uri": _KEYSTONE},
}
_SET_UP_KEYSTONE = f"""
for kind in fernet credential; do keystone-manage ${{kind}}_setup --keystone-user root --keystone-group root; done
keystone-manage db_sync
keystone-manage bootstrap --bootstrap-password {_PASSWORD} --bootstrap-region-id R \
    --bootstrap-public-url {_KEYSTONE} --bootstrap-internal-url {_KEYSTONE}
"""
_AGENT_FILES = ("/etc/os-collect-config.conf", "/var/lib/os-collect-config", "/var/lib/heat-config")
_AGENT_FILES += ("/var/lib/heat-cfntools", "/var/lib/cloud", "/run/os-collect-config", "/run/heat-config")


def agent_programs():
    """The templates, scripts and hook of heat-agents, by the paths at which an image has them."""
    source = installed(BUILD / "judges/heat-config/heat-config")
    places = {"os-apply-config": "libexec/os-apply-config/templates", "os-refresh-config": "libexec/os-refresh-config"}
    files = {
        f"/usr/{place}/{path.relative_to(source / folder)}": path.read_text()
        for folder, place in {**places, "bin": "bin"}.items()
        for path in (source / folder).rglob("*")
        if path.is_file()
    }
    hook = source.with_name("heat-config-script") / "install.d/hook-script.py"
    return {**files, "/usr/libexec/heat-config/hooks/script": hook.read_text()}


class Heat:
    """Starts the services. The agent's unit is left stopped."""

    def __init__(self, server):
        self.server = server
        server.write("/etc/keystone/keystone.conf", ini(_KEYSTONE_CONF))
        server.write("/etc/heat/heat.conf", ini(_HEAT_CONF))
        server.write("/etc/heat/api-paste.ini", (BIN.parent / "etc/heat/api-paste.ini").read_text())
        # Heat 27's CFN API checks its default rule against no project, and so refuses its own agent.
        server.write("/etc/heat/policy.yaml", {"cloudformation:DescribeStackResource": "role:heat_stack_user"})
        server.run("sh", "-ec", _SET_UP_KEYSTONE, env=openstack.ENVIRONMENT)
        openstack.serve(server, "keystone")
        server.run("heat-manage", "db_sync", env=openstack.ENVIRONMENT)
        openstack.serve(server, "heat")
        self._http, self._token = urllib3.PoolManager(retries=False, timeout=PATIENCE), ""
        self._keystone = f"http://127.0.0.1:{server.forward(5000)}/v3"
        server.await_port(5000, "keystone")
        self._heat = f"http://127.0.0.1:{server.forward(8004)}/v1/{self._log_in()}"
        self._fill_catalog()
        # Should a config ever name no collectors, ec2 would ask a cloud's metadata address. This makes that loopback.
        flags = f"--ec2-metadata-url=http://127.0.0.1:9 --cfn-timeout={PATIENCE} --polling-interval=4"
        server.add_unit(AGENT, f"{BIN / AGENT} {flags}", Environment=openstack.UNIT_ENVIRONMENT)
        server.await_port(8004, "heat")

    def _send(self, method, url, body=None):
        headers = {"X-Auth-Token": self._token, "Content-Type": "application/json", "Accept": "application/json"}
        response = self._http.request(method, url, body=body and json.dumps(body), headers=headers)
        assert response.status < 300, response.data.decode()[:2000]
        self._token = response.headers.get("X-Subject-Token", self._token)
        return json.loads(response.data) if response.data.startswith(b"{") else None

    def _log_in(self):
        admin = {"name": "admin", "domain": {"id": "default"}}
        identity = {"methods": ["password"], "password": {"user": {**admin, "password": _PASSWORD}}}
        body = {"auth": {"identity": identity, "scope": {"project": admin}}}
        return self._send("POST", f"{self._keystone}/auth/tokens", body)["token"]["project"]["id"]

    def _fill_catalog(self):
        def create(kind, **fields):
            return self._send("POST", f"{self._keystone}/{kind}s", {kind: fields})[kind]["id"]

        user, role = (
            self._send("GET", f"{self._keystone}/{kind}?name=admin")[kind][0]["id"] for kind in ("users", "roles")
        )
        self._send("PUT", f"{self._keystone}/domains/default/users/{user}/roles/{role}")
        create("role", name="heat_stack_user")
        for kind, place in (("orchestration", "8004/v1/$(project_id)s"), ("cloudformation", "8000/v1")):
            service = create("service", type=kind, name=kind)
            create("endpoint", service_id=service, interface="public", region_id="R", url=f"http://127.0.0.1:{place}")

    def request(self, method, path, body=None):
        return self._send(method, f"{self._heat}/{path}", body)

    def forget_the_server(self):
        """Make it a new server again, with the agents installed and never run."""
        group = self.server.show(AGENT, "MainPID")
        self.server.run("systemctl", "stop", AGENT)
        if group != "0":  # This systemd ends only the main process.
            self.server.run("sh", "-c", f"kill -KILL -{group}", check=False)
        self.server.run("systemctl", "reset-failed")
        self.server.run("rm", "-rf", *_AGENT_FILES)


def deployment(name, config, group="script", outputs=(), signal="HEAT_SIGNAL"):
    kind = "Software" if isinstance(config, str) else "Structured"
    settings = {"config": config, "outputs": list(outputs), **({"group": group} if group else {})}
    links = {"config": {"get_resource": f"{name}_config"}, "server": {"get_resource": "server"}}
    return {
        f"{name}_config": {"type": f"OS::Heat::{kind}Config", "properties": settings},
        name: {
            "type": f"OS::Heat::{kind}Deployment",
            "properties": {"name": name, "signal_transport": signal, **links},
        },
    }


class Stack:
    """A DeployedServer and `resources`. It returns once the server's metadata offers their deployments."""

    def __init__(self, heat, resources, transport="POLL_SERVER_HEAT"):
        self._heat, self._transport, name = heat, transport, f"s{secrets.token_hex(4)}"
        created = heat.request("POST", "stacks", {"stack_name": name, **self._body(resources)})
        self._path = f"stacks/{name}/{created['stack']['id']}"
        wanted = {name for name, one in resources.items() if one["type"].endswith("Deployment")}
        self.wait(lambda: self.resources().get("server") == "CREATE_COMPLETE")
        self.wait(lambda: wanted == {one["name"] for one in self.metadata().get("deployments", [])})
        assert set(self.metadata()[AGENT]["collectors"]) <= {"cfn", "heat", "local"}

    def _body(self, resources):
        server = {"type": "OS::Heat::DeployedServer", "properties": {"software_config_transport": self._transport}}
        outputs = {"agent": {"value": {"get_attr": ["server", "os_collect_config"]}}}
        template = {"heat_template_version": "2021-04-16", "resources": {"server": server, **resources}}
        return {"template": {**template, "outputs": outputs}}

    def update(self, resources):
        self._heat.request("PUT", self._path, self._body(resources))

    def metadata(self):
        return self._heat.request("GET", f"{self._path}/resources/server/metadata")["metadata"]

    def attribute(self):
        """The server's os_collect_config."""
        return self._heat.request("GET", f"{self._path}/outputs/agent")["output"]["output_value"]

    def resources(self):
        listed = self._heat.request("GET", f"{self._path}/resources")["resources"]
        return {one["resource_name"]: one["resource_status"] for one in listed}

    def _summary(self):
        return self._heat.request("GET", f"{self._path}?resolve_outputs=false")["stack"]

    @property
    def status(self):
        return self._summary()["stack_status"]

    def wait(self, probe):
        """Until `probe()` is true. Gives up at once when the stack has failed."""
        deadline = time.monotonic() + PATIENCE
        while True:
            summary = self._summary()
            if probe():
                return
            is_hopeless = summary["stack_status"].endswith("FAILED") or time.monotonic() > deadline
            assert not is_hopeless, (
                f"{summary['stack_status_reason']}\n{self._heat.server.journal('-n60', '-u', AGENT)}"
            )
            time.sleep(1)

    def reach(self, status):
        self.wait(lambda: self.status == status)
