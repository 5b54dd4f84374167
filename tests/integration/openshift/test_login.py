"""openshift_auth, against a stand-in for the OAuth server."""

from __future__ import annotations

from pathlib import Path

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._base.errors import Failure
from ansible_collections.kindred.cluster.plugins.module_utils._client.settings import Connection
from ansible_collections.kindred.cluster.plugins.module_utils._client.transport import Tls
from ansible_collections.kindred.cluster.plugins.module_utils._openshift import oauth
from ansible_collections.kindred.cluster.plugins.module_utils._tasks.openshift_auth import MODULE
from plugins.module_utils._sandbox.certificates import Authority
from tests.support.cluster.fault_proxy import answer, hang, reset
from tests.support.harness.direct import call
from tests.support.harness.examples import adapted, documented, examples
from tests.support.harness.playbook import run_playbook, run_tasks, task
from tests.support.stand_ins.loopback import LoopbackServer
from tests.support.stand_ins.oauth_server import GROUP, OAuthServer

USERS = {"developer": "open:sesame", "zoë": "pässwörd ☃"}
DEVELOPER = {"username": "developer", "password": USERS["developer"]}
METADATA = "/.well-known/oauth-authorization-server"


@pytest.fixture
def server(tmp_path):
    with OAuthServer(Authority(tmp_path), USERS) as running:
        running.options = {"host": running.url, "ca_cert": str(tmp_path / "ca.crt")}
        yield running


@pytest.fixture
def auth(server):
    return lambda check_mode=False, **arguments: call(MODULE, {**server.options, **arguments}, check_mode)


def test_in_and_out(server, auth, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login someone password else\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    for_other_modules = {"kubeconfig": "/no/such/file", "context": "other", "impersonate_user": "other"}
    session = auth(username="zoë", password=USERS["zoë"], **for_other_modules)["openshift_auth"]
    assert server.tokens == {session["api_key"]: "zoë"}
    logout = {"state": "absent", "api_key": session["api_key"], **DEVELOPER, **for_other_modules}
    assert auth(check_mode=True, **logout)["changed"] and server.tokens
    assert auth(**logout)["changed"] and not server.tokens
    assert not any(session["api_key"] in path for path in server.paths)
    for check_mode in (True, False):
        again = auth(check_mode, **logout)
        assert not again["failed"] and not again["changed"]


def test_a_token_from_before_hashed_names(server, auth):
    server.tokens["plain-Token_1"] = "developer"
    assert auth(state="absent", api_key="plain-Token_1")["changed"] and not server.tokens


def test_refusals(server, auth):
    wrong = auth(username="developer", password="not-this-one")
    assert "Check the password of developer" in wrong["msg"] and server.paths.count("/oauth/authorize") == 1
    assert "missing: password" in auth(username="developer")["msg"]
    assert "service account" in auth(state="absent", api_key="a.b.c")["msg"]
    assert "certificate verify failed" in auth(**DEVELOPER, ca_cert=None)["msg"]
    assert not auth(**DEVELOPER, ca_cert=None, validate_certs=False)["openshift_auth"]["validate_certs"]
    server.faults[GROUP + "/"] = [answer(403)]
    assert "Failed to revoke" in auth(state="absent", api_key=next(iter(server.tokens)))["msg"]


def test_an_oauth_server_under_another_authority(server, auth, tmp_path):
    (tmp_path / "other").mkdir()
    with OAuthServer(Authority(tmp_path / "other"), USERS) as other:
        endpoints = {
            f"{name}_endpoint": f"{other.url}/oauth/{end}"
            for name, end in (("authorization", "authorize"), ("token", "token"))
        }
        server.faults[METADATA] = [answer(200, endpoints)] * 2
        assert "put both in ca_cert" in auth(**DEVELOPER)["msg"] and not other.paths
        (tmp_path / "both.crt").write_text((tmp_path / "ca.crt").read_text() + (tmp_path / "other/ca.crt").read_text())
        assert auth(**DEVELOPER, ca_cert=str(tmp_path / "both.crt"))["openshift_auth"]["api_key"] in other.tokens


@pytest.mark.parametrize(
    ("path", "fault", "said"),
    [
        (METADATA, answer(403), "Couldn't find OpenShift's OAuth API"),
        (METADATA, answer(200, {"authorization_endpoint": "http://127.0.0.1:1"}), "password is not sent"),
        ("/oauth/authorize", answer(302, Location="/login?then=x"), "log in with a browser"),
        ("/oauth/authorize", answer(302, Location="/?error=access_denied"), "access_denied"),
        ("/oauth/authorize", hang, "did not answer within 3 s"),
        ("/oauth/token", answer(307, Location="/elsewhere"), "redirects to /elsewhere"),
        ("/oauth/token", answer(200, b"<html>"), "did not answer with a token"),
        ("/oauth/token", answer(400), "Failed to obtain an authorization token"),
    ],
)
def test_a_fault_that_lasts_is_named(server, auth, path, fault, said):
    server.faults[path] = [fault]
    result = auth(**DEVELOPER, request_timeout=3 if fault is hang else 60)
    assert result["failed"] and said in result["msg"] and "/elsewhere" not in server.paths


def test_the_proxy_is_used_for_the_oauth_server_too(server):
    class Refusing(LoopbackServer):
        def handle(self, request):
            asked.append((request.command, request.path, request.headers["Proxy-Authorization"]))
            request.reply(403)

    asked = []
    metadata = {
        "authorization_endpoint": f"{server.url}/oauth/authorize",
        "token_endpoint": f"{server.url}/oauth/token",
    }
    with Refusing() as proxy:
        settings = {**server.options, **DEVELOPER, "proxy": proxy.url, "proxy_headers": {"proxy_basic_auth": "a:b"}}
        tls = Tls(authority=Path(settings["ca_cert"]).read_bytes())
        with pytest.raises(Failure, match="through the proxy"):
            oauth.log_in(Connection(**settings), tls, metadata)
        assert (
            oauth.log_in(Connection(**settings, no_proxy="127.0.0.1"), tls, metadata)["access_token"] in server.tokens
        )
    assert asked == [("CONNECT", server.url.removeprefix("https://"), "Basic YTpi")]


def test_passing_faults_are_sat_out(server, auth):
    server.faults = {METADATA: [reset], "/oauth/authorize": [answer(503)], "/oauth/token": [reset]}
    token = auth(**DEVELOPER)["openshift_auth"]["api_key"]

    def revoke_and_lose_the_reply(server, request):
        server.tokens.clear()
        reset(server, request)

    server.faults = {GROUP + "/": [revoke_and_lose_the_reply]}
    result = auth(state="absent", api_key=token)
    assert result["changed"] and not result["failed"]


def test_examples(server, tmp_path, adapter):
    variables = {"api_url": server.url, "ca_file": server.options["ca_cert"], "developer_password": USERS["developer"]}
    done = run_tasks(tmp_path, examples("openshift_auth"), "--check", "-vvv", play={"vars": variables}, adapter=adapter)
    assert done.returncode == 0 and done.changed == ["Log out, in check mode too"], done.output
    assert not server.tokens and USERS["developer"] not in done.output and "sha256~" not in done.output


@pytest.mark.once
def test_the_manuals_example(server, tmp_path):
    (tmp_path / "ca.crt").rename(tmp_path / "ca.pem")
    play = adapted(documented("docs/openshift.md")[-1], {"https://api.example.com:6443": server.url})
    done = run_playbook(tmp_path, [{**play, "gather_facts": False, "vars": {"vaulted_password": USERS["developer"]}}])
    assert done.returncode == 0, done.output
    assert [one["result"]["changed"] for one in done.records] == [False, False, True]
    assert not server.tokens


@pytest.mark.once
def test_same_results_as_community_okd(server, tmp_path):
    tasks = []
    for name, collection in (("ours", "kindred.cluster"), ("theirs", "community.okd")):
        module, token = f"{collection}.openshift_auth", f"{{{{ {name}_in.openshift_auth.api_key }}}}"
        tasks += [
            task(f"{name}_in", module, {**server.options, **DEVELOPER}),
            task(f"{name}_out", module, {**server.options, "state": "absent", "api_key": token}),
        ]
    done = run_tasks(tmp_path, tasks)
    for step in ("in", "out"):
        ours, theirs = done.ok(f"ours_{step}"), done.ok(f"theirs_{step}")
        assert ours["changed"] == theirs["changed"]
        for key in ("openshift_auth", "k8s_auth"):
            assert {**ours[key], "api_key": None} == {**theirs[key], "api_key": None}
    assert not server.tokens
