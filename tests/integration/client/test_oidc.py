from __future__ import annotations

import base64
import json
import urllib.parse

import pytest
import yaml

from ansible_collections.kindred.cluster.plugins.module_utils._tasks import k8s
from plugins.module_utils._sandbox.certificates import Authority
from tests.support.cluster.identities import REVIEW, inline, user, who
from tests.support.harness.direct import call
from tests.support.harness.playbook import run_playbook
from tests.support.stand_ins.loopback_tls import TlsServer

pytestmark = pytest.mark.once

EXPIRED = ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in (b"{}", b'{"exp": 1}', b"x"))


class Issuer(TlsServer):
    """Takes each refresh token once, and the client's secret only in the form."""

    def __init__(self, authority, token):
        super().__init__(authority, "issuer")
        self.authority, self.token, self.refreshes = authority, token, 0

    def handle(self, request):
        form = dict(urllib.parse.parse_qsl(request.body.decode()))
        if request.command == "GET":
            request.reply(200, {"token_endpoint": f"{self.url}/token"})
        elif form.get("client_secret") != "hunter2":
            request.reply(401, {"error": "invalid_client"})
        elif form["refresh_token"] != f"refresh-{self.refreshes}":
            request.reply(400, {"error": "invalid_grant"})
        else:
            self.refreshes += 1
            request.reply(200, {"id_token": self.token, "refresh_token": f"refresh-{self.refreshes}"})


@pytest.fixture
def issuer(cluster, namespace, tmp_path):
    """Its id-tokens are a service account's, which the server takes and which have an expiry."""
    accounts = f"/api/v1/namespaces/{namespace}/serviceaccounts"
    cluster.request("POST", accounts, {"metadata": {"name": "me"}})
    token = cluster.request("POST", f"{accounts}/me/token", {"spec": {}})["status"]["token"]
    with Issuer(Authority(tmp_path), token) as running:
        yield running


def kubeconfig(cluster, issuer, **changes):
    config = {
        "id-token": EXPIRED,
        "refresh-token": "refresh-0",
        "client-id": "a",
        "client-secret": "hunter2",
        "idp-issuer-url": issuer.url,
        "idp-certificate-authority-data": inline(issuer.authority.path),
    }
    return cluster.kubeconfig_data({"auth-provider": {"name": "oidc", "config": {**config, **changes}}})


def test_hosts_in_parallel_refresh_once_and_the_file_keeps_its_layout(cluster, issuer, tmp_path, adapter):
    path, text = tmp_path / "config", "# My clusters\n" + yaml.safe_dump(kubeconfig(cluster, issuer))
    path.write_text(text)
    plays = [
        {"hosts": "all", "gather_facts": False, "tasks": [{**who("me", kubeconfig=path), "delegate_to": "localhost"}]}
    ]
    done = run_playbook(tmp_path, plays, "-i", "a,b,c", adapter=adapter)
    assert [user(record["result"]).rpartition(":")[2] for record in done.records] == ["me"] * 3
    assert issuer.refreshes == 1
    assert path.read_text() == text.replace("refresh-0", "refresh-1").replace(EXPIRED, issuer.token)
    assert cluster.kubectl(f"--kubeconfig={path}", "auth", "whoami").stdout.count(":me") == 1


def test_a_token_that_is_not_saved_lasts_for_the_run(cluster, issuer, play, tmp_path):
    path = tmp_path / "config"
    path.write_text(text := json.dumps(kubeconfig(cluster, issuer)))
    done = play([who(name, kubeconfig=path, persist_config=False) for name in ("first", "second")])
    assert user(done.ok("first")) == user(done.ok("second"))
    assert (path.read_text(), issuer.refreshes) == (text, 1)


def test_a_file_with_no_id_token_yet(cluster, issuer, tmp_path):
    (path := tmp_path / "config").write_text(yaml.safe_dump(kubeconfig(cluster, issuer, **{"id-token": None})))
    assert not call(k8s.MODULE, {**REVIEW, "kubeconfig": str(path)})["failed"]
    saved = {"id-token": issuer.token, "refresh-token": "refresh-1"}
    assert yaml.safe_load(path.read_text()) == kubeconfig(cluster, issuer, **saved)


def test_what_goes_wrong_is_said(cluster, issuer):
    def attempt(**changes):
        result = call(k8s.MODULE, {**REVIEW, "kubeconfig": kubeconfig(cluster, issuer, **changes)})
        assert not any(secret in str(result.get("msg")) for secret in ("hunter2", "refresh-0"))
        return result

    untrusted = attempt(**{"idp-certificate-authority-data": None})["msg"]
    assert "certificate verify failed" in untrusted and "idp-certificate-authority" in untrusted
    assert "is not a URL" in attempt(**{"idp-issuer-url": "issuer"})["msg"]
    assert "has no refresh-token" in attempt(**{"refresh-token": ""})["msg"]
    assert issuer.refreshes == 0
    assert "the new one cannot be saved (the kubeconfig is a mapping" in attempt()["warnings"][0]
    assert "(invalid_grant). Log in again." in attempt()["msg"]
