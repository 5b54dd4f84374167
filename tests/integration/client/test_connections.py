from __future__ import annotations

import base64
import json
import ssl
import textwrap

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._base.wording import public_url
from ansible_collections.kindred.cluster.plugins.module_utils._client import replies, settings
from ansible_collections.kindred.cluster.plugins.module_utils._client.transport import Tls, Transport
from ansible_collections.kindred.cluster.plugins.module_utils._tasks import k8s, k8s_cluster_info, k8s_info
from tests.support.cluster import fault_proxy
from tests.support.cluster.identities import REVIEW, inline, plugin, user, who
from tests.support.cluster.manifests import config_map, pod
from tests.support.harness import programs
from tests.support.harness.direct import call
from tests.support.harness.playbook import task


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
    (tmp_path / "empty").touch()
    failing = plugin(tmp_path, "failing", "sys.exit('please log in first')")
    misnamed = cluster.kubeconfig_data({"token": token})
    misnamed["clusters"][0]["cluster"]["tls-server-name"] = "other.example.com"
    cases = {
        "certificate verify failed: hostname 'other.example.com'": {"kubeconfig": misnamed},
        "There is no kubeconfig at ~/.kube/config": {"environment": {"KUBECONFIG": ""}},
        'has no context "prod". Its contexts: test': {"context": "prod"},
        "has no contexts. Export it again": {"kubeconfig": tmp_path / "empty"},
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


def test_a_pods_service_account_serves_only_where_there_is_no_kubeconfig(cluster, tmp_path, monkeypatch):
    (tmp_path / "token").write_text(cluster.tokens["limited"])
    (tmp_path / "ca.crt").write_bytes(cluster.authority.path.read_bytes())
    # A playbook cannot be pointed away from the real folder, which only root could fill.
    monkeypatch.setattr(settings, "SERVICE_ACCOUNT", str(tmp_path))
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
    monkeypatch.setenv("KUBERNETES_SERVICE_PORT", str(cluster.port))
    monkeypatch.setenv("HOME", str(tmp_path))

    def ask(variable):
        monkeypatch.setenv("KUBECONFIG", str(variable))
        result = call(k8s.MODULE, REVIEW)
        return result.get("msg") or (user(result), len(result["warnings"]))

    assert [ask(cluster.kubeconfig), ask(""), ask(tmp_path / "missing")] == [
        ("admin", 0),
        ("limited", 0),
        ("limited", 1),
    ]
    (tmp_path / ".kube").mkdir()
    (tmp_path / ".kube/config").touch()
    assert "has no contexts" in ask("")
    (tmp_path / ".kube/config").write_text(json.dumps(cluster.kubeconfig_data({"token": cluster.tokens["nobody"]})))
    assert ask("") == ("nobody", 0)


@pytest.mark.once
def test_hundreds_of_warnings_in_one_reply(cluster, namespace):
    """Each is a header of its own."""
    noisy = pod("noisy")
    noisy["spec"]["containers"][0]["env"] = [{"name": "A", "value": "b"}] * 30
    noisy["spec"].update({f"x{number}": 1 for number in range(99)})
    arguments = {"definition": noisy, "namespace": namespace, "kubeconfig": str(cluster.kubeconfig)}
    result = call(k8s.MODULE, arguments)
    assert not result["failed"] and result["changed"], result["msg"]
    assert len(result["warnings"]) > 100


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
    assert runs.read_text() == "x" + "x" * 3


@pytest.mark.once
def test_a_failure_holds_the_servers_reason(error):
    assert "NotFound" in error("k8s", definition=config_map("a"), namespace="no-such-namespace")
    assert error("k8s_info", kind="Pod", field_selectors=["no=such"]).endswith("(400 Bad Request) (reason: BadRequest)")


@pytest.mark.once
def test_a_large_reply_comes_compressed(cluster, namespace, monkeypatch):
    text, encodings, interpret = "0123456789" * 50_000, [], replies.interpret
    cluster.request("POST", f"/api/v1/namespaces/{namespace}/configmaps", config_map("large", {"text": text}))

    def note(server, status, headers, *rest):
        encodings.append(headers.get("Content-Encoding"))
        return interpret(server, status, headers, *rest)

    monkeypatch.setattr(replies, "interpret", note)
    read = {"kind": "ConfigMap", "name": "large", "namespace": namespace, "kubeconfig": str(cluster.kubeconfig)}
    assert call(k8s_info.MODULE, read)["resources"][0]["data"] == {"text": text}
    assert encodings[-1] == "gzip"


@pytest.mark.once
def test_an_at_sign_in_the_servers_path_leads_to_no_other_host(proxy):
    proxy.rule = lambda seen: fault_proxy.answer(404)
    call(k8s.MODULE, {**REVIEW, **proxy.options, "host": f"{proxy.url}/k8s/me@127.0.0.1:{programs.free_port()}"})
    assert proxy.seen and all(seen.path.startswith("/k8s/me@127.0.0.1:") for seen in proxy.seen)


@pytest.mark.once
@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://gw.example/k8s/me@corp", "https://gw.example/k8s/me@corp"),
        ("https://me:secret@[::1]:6443/a?token=secret#secret", "https://[::1]:6443/a"),
        ("https://me:sec@ret@name/a@b", "https://name/a@b"),
        ("http://me:sec/ret@name:3128", "http://name:3128"),
        ("me:secret@name:3128", "name:3128"),
        ("git::https://me:secret@name/repo?ref=a", "git::https://name/repo"),
        ("/login?next=https://secret@name", "/login"),
    ],
)
def test_a_url_is_shown_without_its_credentials(url, shown):
    assert public_url(url) == shown


@pytest.mark.once
def test_pem_text_serves_for_all_three_files_and_is_never_printed(cluster):
    paths = [cluster.authority.path, *cluster.authority.issue("holder")]
    forms = [
        lambda text: text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", " "),
        lambda text: text.replace("\n", "\\n"),
        lambda text: textwrap.indent(text, "  "),
        lambda text: base64.b64encode(text.encode()).decode(),
    ]
    for form in forms:
        texts = dict(
            zip(("ca_cert", "client_cert", "client_key"), (form(one.read_text()) for one in paths), strict=True)
        )
        assert user(call(k8s.MODULE, {**REVIEW, "host": cluster.url, **texts})) == "holder"
    lines = paths[2].read_text().splitlines()
    about = call(k8s_cluster_info.MODULE, {"host": cluster.url, **texts})["connection"]
    assert (about["cert_file"], about["ssl_ca_cert"]) == (None, None)
    for option in texts:
        for broken in ("\n".join(lines[:-2]), "".join(lines[1:-1]), " ".join(lines[1:])):
            result = call(k8s.MODULE, {**REVIEW, "host": cluster.url, **texts, option: broken})
            assert "PEM" in result["msg"] and lines[1] not in json.dumps(result)


@pytest.mark.once
def test_an_authority_need_not_be_a_root(cluster):
    """The server's own certificate is signed by the root, and so is no more self-signed than an intermediate one."""
    pinned, other = str(cluster.folder / "kube-apiserver.crt"), str(cluster.authority.issue("other")[0])
    for authority, is_trusted in ((pinned, True), (other, False)):
        judged = cluster.kubectl(f"--certificate-authority={authority}", "get", "--raw=/version", check=False)
        result = call(k8s.MODULE, {**REVIEW, "kubeconfig": str(cluster.kubeconfig), "ca_cert": authority})
        assert (judged.returncode == 0, not result["failed"]) == (is_trusted, is_trusted)


def test_no_connection_changes_the_tls_context_that_threads_share(cluster, monkeypatch):
    """Setting the protocols frees a list that another thread may be copying into its handshake."""
    events = []

    def record(name):
        original = getattr(ssl.SSLContext, name)

        def recorded(context, *arguments, **options):
            events.append((context, name))
            return original(context, *arguments, **options)

        monkeypatch.setattr(ssl.SSLContext, name, recorded)

    for name in ("wrap_socket", "set_alpn_protocols", "load_verify_locations", "load_cert_chain", "load_default_certs"):
        record(name)
    transport = Transport(cluster.url, Tls(authority=cluster.authority.path.read_bytes()), None, 2)

    with transport.open_socket(10) as one, transport.open_socket(10) as other:
        assert [one.selected_alpn_protocol(), other.selected_alpn_protocol()] == ["http/1.1"] * 2

    own = [name for context, name in events if context is transport.ssl_context]
    assert own[own.index("wrap_socket") :] == ["wrap_socket"] * 2
