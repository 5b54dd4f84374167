"""A cluster that somebody else runs, with the interface of a ControlPlane."""

from __future__ import annotations

import secrets
import ssl
import types
from pathlib import Path

import kubernetes
import urllib3

from plugins.module_utils._sandbox.certificates import Authority
from tests.support.cluster.control_plane import USERS, ControlPlane


class GivenCluster(ControlPlane):
    """The kubeconfig must have an administrator's token. The other users are service accounts that are made for the run."""

    def __init__(self, folder, kubeconfig):
        super().__init__(folder)
        settings = kubernetes.client.Configuration()
        kubernetes.config.load_kube_config(kubeconfig, client_configuration=settings, persist_config=False)
        assert settings.api_key, f"{kubeconfig} has no token. Make one with oc login."
        trusted = Path(settings.ssl_ca_cert or ssl.get_default_verify_paths().cafile)
        self.url = settings.host
        self.authority = types.SimpleNamespace(path=trusted, issue=Authority(self.folder).issue)
        self.tokens = {"admin": next(iter(settings.api_key.values())).split()[-1]}
        self.kubeconfig = self.write_kubeconfig("admin", {"token": self.tokens["admin"]})
        self._http = urllib3.PoolManager(ca_certs=str(trusted), retries=False, maxsize=8, timeout=60)
        self._home = f"t-{secrets.token_hex(4)}"

    def __enter__(self):
        self.request("POST", "/api/v1/namespaces", {"metadata": {"name": self._home}})
        accounts = f"/api/v1/namespaces/{self._home}/serviceaccounts"
        for user in USERS[1:]:
            self.request("POST", accounts, {"metadata": {"name": user}})
            self.tokens[user] = self.request("POST", f"{accounts}/{user}/token", {"spec": {}})["status"]["token"]
        return self

    def __exit__(self, *exception):
        self.request("DELETE", f"/api/v1/namespaces/{self._home}")

    def user_name(self, user):
        return f"system:serviceaccount:{self._home}:{user}"
