from __future__ import annotations

import base64
import contextlib
import json
import select
import socket
import sys

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._client import settings
from ansible_collections.kindred.cluster.plugins.module_utils._tasks import k8s
from tests.support.cluster import fault_proxy
from tests.support.cluster.manifests import config_map
from tests.support.harness import programs
from tests.support.harness.direct import call
from tests.support.harness.playbook import task
from tests.support.stand_ins.loopback import LoopbackServer

REVIEW = {"definition": {"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"}}


def who(name, environment=None, **options):
    return task(name, "k8s", {**REVIEW, **options}, environment=environment or {})


def user(result):
    return result["result"]["status"]["userInfo"]["username"]


def inline(path):
    return base64.b64encode(path.read_bytes()).decode()


def plugin(folder, name, source):
    """A kubeconfig user whose credential plugin is the Python `source`."""
    (folder / name).write_text(f"#!{sys.executable}\nimport json, os, sys\n{source}")
    (folder / name).chmod(0o755)
    return {
        "exec": {
            "apiVersion": "client.authentication.k8s.io/v1",
            "command": str(folder / name),
            "env": [{"name": "GIVEN", "value": "yes"}],
        }
    }


def test_who_a_task_runs_as(cluster, play, tmp_path):
    certificate, key = cluster.authority.issue("holder")
    tokens, direct = cluster.tokens, {"host": cluster.url, "ca_cert": cluster.authority.path}
    by_certificate = cluster.kubeconfig_data(
        {"client-certificate-data": inline(certificate), "client-key-data": inline(key)}
    )
    nobody = cluster.write_kubeconfig("nobody", {"token": tokens["nobody"]})
    (cluster.folder / "token").write_text(tokens["limited"] + "\n")
    two_contexts = cluster.kubeconfig_data({"token": tokens["admin"]})
    two_contexts["users"].append({"name": "other", "user": {"token": tokens["limited"]}})
    two_contexts["contexts"].append({"name": "other", "context": {"cluster": "test", "user": "other"}})
    prints = "assert os.environ['GIVEN'] and 'ExecCredential' in os.environ['KUBERNETES_EXEC_INFO']\nprint(json.dumps({{'status': {}}}))"
    pair = {"clientCertificateData": certificate.read_text(), "clientKeyData": key.read_text()}
    cases = [
        ("holder", {"kubeconfig": by_certificate}),
        ("holder", {**direct, "cert_file": certificate, "key_file": key, "kubeconfig": "/no/such/file"}),
        (
            "holder",
            {
                "kubeconfig": cluster.write_kubeconfig(
                    "relative", {"client-certificate": "holder.crt", "client-key": "holder.key"}
                )
            },
        ),
        ("nobody", {"kubeconfig": by_certificate, "api_key": tokens["nobody"]}),
        ("nobody", {"environment": {"KUBECONFIG": f"/no/such/file:{nobody}:{cluster.kubeconfig}"}}),
        (
            "nobody",
            {
                "environment": {
                    "K8S_AUTH_HOST": cluster.url,
                    "K8S_AUTH_API_KEY": tokens["nobody"],
                    "K8S_AUTH_VERIFY_SSL": "no",
                }
            },
        ),
        ("limited", {"kubeconfig": two_contexts, "context": "other"}),
        ("limited", {"kubeconfig": cluster.write_kubeconfig("from-file", {"tokenFile": "token"})}),
        (
            "limited",
            {
                "kubeconfig": cluster.kubeconfig_data(
                    plugin(tmp_path, "token", prints.format({"token": tokens["limited"]}))
                )
            },
        ),
        ("holder", {"kubeconfig": cluster.kubeconfig_data(plugin(tmp_path, "pair", prints.format(pair)))}),
        ("guest", {"kubeconfig": cluster.kubeconfig_data({"token": tokens["admin"], "as": "guest"})}),
        ("gäst", {"impersonate_user": "gäst", "impersonate_groups": ["one", "two"]}),
    ]
    (tmp_path / "temporary").mkdir()
    done = play(
        [who(f"case{number}", **options) for number, (_name, options) in enumerate(cases)],
        env={"TMPDIR": tmp_path / "temporary"},
    )
    assert [user(done.ok(f"case{number}")) for number in range(len(cases))] == [name for name, _options in cases]
    assert done[f"case{len(cases) - 1}"]["result"]["status"]["userInfo"]["groups"][:2] == ["one", "two"]
    assert not [path for path in (tmp_path / "temporary").rglob("*") if path.is_file()]


def test_bad_input_gets_one_plain_message(cluster, play, tmp_path):
    token = "wrong-token-1234"
    (tmp_path / "broken").write_text(f"users:\n- user:\n    token: {token}\n   bad: indent\n")
    failing = plugin(tmp_path, "failing", "sys.exit('please log in first')")
    misnamed = cluster.kubeconfig_data({"token": token})
    misnamed["clusters"][0]["cluster"]["tls-server-name"] = "other.example.com"
    cases = {
        "certificate verify failed: hostname 'other.example.com'": {"kubeconfig": misnamed},
        "There is no kubeconfig at ~/.kube/config": {"environment": {"KUBECONFIG": ""}},
        'has no context "prod". Its contexts: test': {"context": "prod"},
        "Connection refused": {"host": f"https://me:{token}@127.0.0.1:{programs.free_port()}"},
        "did not accept the credential (401 Unauthorized)": {"kubeconfig": cluster.kubeconfig_data({"token": token})},
        "holds a line break": {"kubeconfig": cluster.kubeconfig_data({"token": f"{token}\nx"})},
        "broken, line 4: invalid YAML": {"kubeconfig": tmp_path / "broken"},
        "must be a path or a mapping": {"kubeconfig": f"users:\n- token: {token}"},
        "certificate verify failed": {"host": cluster.url, "api_key": token},
        "not a matching, unencrypted PEM pair": {"client_cert": cluster.authority.path},
        "failed with exit code 1: please log in first": {"kubeconfig": cluster.kubeconfig_data(failing)},
        "cannot be run: No such file": {"kubeconfig": cluster.kubeconfig_data({"exec": {"command": "no-such-plugin"}})},
    }
    done = play([who(f"case{number}", **options) for number, options in enumerate(cases.values())])
    for number, words in enumerate(cases):
        assert words in done.error(f"case{number}")
        assert token not in json.dumps(done[f"case{number}"])
    assert "Traceback" not in done.output


@pytest.mark.once
@pytest.mark.parametrize(
    ("section", "fields", "words"),
    [
        ("cluster", {"insecure-skip-tls-verify": "false"}, "insecure-skip-tls-verify must be true or false"),
        ("cluster", {"extensions": 7}, "extensions must be a list"),
        ("user", {"as": "admin", "as-groups": "system:masters"}, "as-groups must be a list"),
        ("user", {"as": "admin", "as-user-extra": ["a"]}, "as-user-extra must be a mapping"),
        ("user", {"as": "admin", "as-user-extra": {"a": 7}}, "as-user-extra.a must be a list"),
        ("user", {"token": ["hunter2"]}, "token must be text"),
        ("user", {"exec": "login"}, "exec must be a mapping"),
        ("user", {"exec": {"command": "true", "args": "--password hunter2"}}, "exec.args must be a list"),
        ("user", {"exec": {"command": "true", "env": {"KEY": "hunter2"}}}, "exec.env must be a list"),
        ("user", {"exec": {"command": "true", "env": ["KEY=hunter2"]}}, "exec.env[0] must be a mapping"),
        ("user", {"auth-provider": {"name": "oidc", "config": "hunter2"}}, "auth-provider.config must be a mapping"),
        ("context", {"namespace": {"a": "b"}}, "namespace must be text"),
    ],
)
def test_a_field_of_the_wrong_type_is_refused_as_by_kubectl(cluster, tmp_path, section, fields, words):
    config = cluster.kubeconfig_data({"token": cluster.tokens["admin"]})
    config[f"{section}s"][0][section].update(fields)
    path = tmp_path / "config"
    path.write_text(json.dumps(config))
    assert "cannot unmarshal" in cluster.kubectl(f"--kubeconfig={path}", "config", "view", check=False).stderr
    result = call(k8s.MODULE, {**REVIEW, "kubeconfig": str(path)})
    assert result["failed"] and result["msg"].startswith(f'In the {section} "test" of the kubeconfig {path}, {words}')
    assert "hunter2" not in result["msg"]


@pytest.mark.once
@pytest.mark.parametrize(
    ("option", "most"), [("request_timeout", 86400), ("concurrency", 1000), ("write_concurrency", 1000)]
)
def test_a_limit_out_of_range(cluster, option, most):
    for value in (0, most + 1, *(["inf", "nan"] if option == "request_timeout" else [])):
        result = call(k8s.MODULE, {**REVIEW, "kubeconfig": str(cluster.kubeconfig), option: value})
        assert result.get("msg") == f"{option} must be greater than 0 and at most {most}."
    assert user(call(k8s.MODULE, {**REVIEW, "kubeconfig": str(cluster.kubeconfig), option: most})) == "admin"


def test_in_cluster_comes_after_the_options_and_before_the_variable(cluster, tmp_path, monkeypatch):
    (tmp_path / "token").write_text(cluster.tokens["limited"])
    (tmp_path / "ca.crt").write_bytes(cluster.authority.path.read_bytes())
    # A playbook cannot be pointed away from the real folder, which only root could fill.
    monkeypatch.setattr(settings, "SERVICE_ACCOUNT", str(tmp_path))
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
    monkeypatch.setenv("KUBERNETES_SERVICE_PORT", str(cluster.port))
    monkeypatch.setenv("KUBECONFIG", str(cluster.kubeconfig))
    assert user(call(k8s.MODULE, REVIEW)) == "limited"
    assert user(call(k8s.MODULE, {**REVIEW, "context": "test"})) == "admin"


class Tunnel(LoopbackServer):
    """An HTTP proxy that leads to one port only."""

    def __init__(self, port):
        super().__init__()
        self.port, self.logins = port, []

    def handle(self, request):
        self.logins.append(
            base64.b64decode(request.headers.get("Proxy-Authorization", "").removeprefix("Basic ")).decode()
        )
        request.close_connection = True
        request.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        with socket.create_connection(("127.0.0.1", self.port)) as upstream, contextlib.suppress(OSError):
            other = {upstream: request.connection, request.connection: upstream}
            while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                other[ready].sendall(data)


def test_proxies(cluster, play):
    with Tunnel(cluster.port) as tunnel:
        through_kubeconfig = cluster.kubeconfig_data({"token": cluster.tokens["admin"]})
        through_kubeconfig["clusters"][0]["cluster"]["proxy-url"] = tunnel.url.replace("//", "//from:url@")
        tasks = [
            who("option", proxy=tunnel.url, proxy_headers={"proxy_basic_auth": "from:option"}),
            who("kubeconfig", kubeconfig=through_kubeconfig),
            who("bypassed", proxy=tunnel.url, no_proxy="127.0.0.0/8"),
            who("not_from_environment", {"HTTPS_PROXY": tunnel.url}),
        ]
        done = play(tasks)
    assert [user(done.ok(one["name"])) for one in tasks] == ["admin"] * 4
    assert tunnel.logins == ["from:option", "from:url"]


def test_a_token_that_expires_mid_task_is_renewed(cluster, namespace, play, proxy, tmp_path):
    runs = tmp_path / "runs"
    status = {"status": {"token": cluster.tokens["admin"]}}
    counting = plugin(tmp_path, "counting", f"open('{runs}', 'a').write('x')\nprint(json.dumps({status}))")
    unexpired = {b'"written"', b'"bundled"', b'"locked"'}

    def expire_once_in_each_task(seen):
        due = {name for name in unexpired if seen.is_write and name in seen.body}
        unexpired.difference_update(due)
        return fault_proxy.answer(401) if due else None

    proxy.rule = expire_once_in_each_task
    common = {"kubeconfig": cluster.kubeconfig_data(counting, proxy.url), "namespace": namespace}
    tasks = [
        task("write", "k8s", {"definition": [config_map("first"), config_map("written")], **common}),
        task("bundle", "k8s_bundle", {"name": "app", "definition": config_map("bundled"), **common}),
        task("lock", "k8s_lock", {"name": "locked", "holder": "me", **common}),
    ]
    done = play(tasks)
    assert [done.ok(one["name"])["changed"] for one in tasks] == [True] * 3
    assert runs.read_text() == "xx" * 3


class IdentityProvider(LoopbackServer):
    def handle(self, request):
        refreshed = {"access_token": "unused", "id_token": self.token, "refresh_token": "second"}
        request.reply(200, refreshed if request.command == "POST" else {"token_endpoint": f"{self.url}/token"})


def test_an_oidc_token_is_refreshed_and_saved(cluster, play):
    expired = ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in (b"{}", b'{"exp": 1}', b"x"))
    with IdentityProvider() as provider:
        provider.token = cluster.tokens["limited"]
        config = {
            "id-token": expired,
            "refresh-token": "first",
            "client-id": "a",
            "client-secret": "b",
            "idp-issuer-url": provider.url,
        }
        path = cluster.write_kubeconfig("oidc", {"auth-provider": {"name": "oidc", "config": config}})
        done = play([who("oidc", {"OAUTHLIB_INSECURE_TRANSPORT": "1"}, kubeconfig=path, persist_config=True)])
    assert user(done.ok("oidc")) == "limited"
    assert json.loads(path.read_text())["users"][0]["user"]["auth-provider"]["config"]["refresh-token"] == "second"
