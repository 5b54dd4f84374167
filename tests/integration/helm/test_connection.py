"""helm reaches the cluster as the user that the task's options name."""

from __future__ import annotations

import contextlib
import json
import select
import socket
from pathlib import Path

import pytest

from tests.support.harness import programs
from tests.support.harness.playbook import task
from tests.support.judges.helm import WORKLOAD, only, write_files
from tests.support.stand_ins.loopback import LoopbackServer
from tests.support.stand_ins.operator_proxy import OperatorProxy
from tests.support.stand_ins.proxies import Socks

pytestmark = pytest.mark.once


class Tunnel(LoopbackServer):
    """An HTTP proxy that leads to one port only, whatever it is asked for."""

    def __init__(self, port):
        super().__init__()
        self.port, self.visitors = port, set()

    def handle(self, request):
        is_helm = request.headers.get("User-Agent", "").startswith("Go")
        self.visitors.add((is_helm, request.headers.get("Proxy-Authorization")))
        request.close_connection = True
        request.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        with socket.create_connection(("127.0.0.1", self.port)) as upstream, contextlib.suppress(OSError):
            ends = [upstream, request.connection]
            while data := (ready := select.select(ends, [], [])[0][0]).recv(65536):
                ends[1 - ends.index(ready)].sendall(data)


@pytest.fixture
def user_of(cluster, namespace, release):
    """Who helm is. Anyone may read the records and nobody may read ConfigMaps, so the server's refusal tells."""
    rbac = f"/apis/rbac.authorization.k8s.io/v1/namespaces/{namespace}"
    rules = [{"apiGroups": [""], "resources": ["secrets"], "verbs": ["get", "list"]}]
    cluster.request("POST", f"{rbac}/roles", {"metadata": {"name": "records"}, "rules": rules})
    everyone = [{"kind": "Group", "name": "system:authenticated"}]
    binding = {"metadata": {"name": "all"}, "roleRef": {"kind": "Role", "name": "records"}, "subjects": everyone}
    cluster.request("POST", f"{rbac}/rolebindings", binding)

    def ask(**options):
        result = release(**options, fails=True)
        assert "configmaps" in result["stderr"] and not result["changed"], result
        return result["stderr"].partition('User "')[2].partition('"')[0]

    return ask


def test_helm_is_the_tasks_user(user_of, cluster, helm, tmp_path, monkeypatch):
    tokens = cluster.tokens
    monkeypatch.setenv("HELM_KUBETOKEN", tokens["admin"])
    monkeypatch.setenv("HELM_KUBECONTEXT", "elsewhere")
    certificate, key = map(str, cluster.authority.issue("holder"))
    answer = {"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential"}
    script = f"#!/bin/sh\necho '{json.dumps({**answer, 'status': {'token': tokens['limited']}})}'\n"
    plugged = cluster.kubeconfig_data({"exec": {"apiVersion": answer["apiVersion"], "command": "./login"}})
    write_files(tmp_path, {"login": script, "token": tokens["nobody"], "plugged": json.dumps(plugged)})
    Path(tmp_path, "login").chmod(0o755)
    two = cluster.kubeconfig_data({"token": tokens["admin"]})
    two["users"].append({"name": "other", "user": {"tokenFile": str(tmp_path / "token")}})
    two["contexts"].append({"name": "other", "context": {"cluster": "test", "user": "other"}})
    for expected, options in [
        ("limited", {"kubeconfig": cluster.kubeconfig_data({"token": tokens["limited"]}), "validate_certs": False}),
        ("nobody", {"host": cluster.url, "api_key": tokens["nobody"], "validate_certs": False}),
        ("holder", {"client_cert": certificate, "client_key": key}),
        ("nobody", {"kubeconfig": two, "kube_context": "other"}),
        ("limited", {"kubeconfig_path": str(tmp_path / "plugged")}),
        ("guest", {"impersonate_user": "guest", "impersonate_groups": ["visitors"]}),
    ]:
        assert user_of(**options) == expected, options
    assert not any(token in call for call in helm.calls() for token in tokens.values())


@only("helm-4")
def test_helm_goes_through_the_tasks_proxy(user_of, cluster):
    with Tunnel(cluster.port) as tunnel:
        options = {"proxy": tunnel.url, "proxy_headers": {"proxy_basic_auth": "me:p@ss"}}
        assert user_of(api_key=cluster.tokens["limited"], **options) == "limited"
    assert tunnel.visitors == {(is_helm, "Basic bWU6cEBzcw==") for is_helm in (True, False)}


def test_a_token_over_plain_http_is_refused_because_helm_would_drop_it(release, helm, proxy):
    helm("list", f"--kube-apiserver={proxy.url}", "--kube-token=anything", check=False)
    assert proxy.seen and not any("Authorization" in seen.headers for seen in proxy.seen)
    assert "helm sends no credential over plain HTTP" in release(**proxy.options, fails=True)["msg"]


def test_helm_goes_through_a_socks_proxy(play, helm, cluster, chart, namespace, greeting):
    has_pysocks = {"ansible_python_interpreter": programs.installed(programs.BUILD / "platform/bin/python")}
    with Socks(cluster.port) as socks:
        arguments = {"name": "web", "namespace": namespace, "chart_ref": chart, "binary_path": helm.path}
        done = play([task("install", "helm", {**arguments, "proxy": socks.url}, vars=has_pysocks)], env=helm.variables)
    assert done.ok("install")["changed"] and greeting() == "hello" and len(socks.asked) > 1


def test_a_release_behind_an_operators_proxy_has_no_owner(release, module, cluster, chart, namespace, tmp_path):
    maps = f"/api/v1/namespaces/{namespace}/configmaps"
    write_files(chart, {"templates/web.yaml": WORKLOAD})
    with OperatorProxy(cluster, cluster.request("POST", maps, {"metadata": {"name": "owner"}})) as proxy:
        through = {"kubeconfig": str(proxy.write_kubeconfig(tmp_path / "kubeconfig"))}
        assert [release(**through)["changed"] for _time in range(2)] == [True, False]
        cluster.request("DELETE", f"{maps}/web-shop")
        assert [release(**through)["changed"] for _time in range(2)] == [True, False]
        assert "ownerReferences" not in cluster.get(f"{maps}/web-shop")["metadata"]
        assert release(**through, values={"image": "next"}, wait=True, timeout="30s")["status"]["revision"] == "2"
        assert len(module("helm_info", namespace=namespace, **through)["releases"]) == 1
        assert release(**through, state="absent")["changed"] and not cluster.get(f"{maps}/web-shop")


def test_a_release_through_kubectl_proxy(release, cluster, tmp_path, greeting):
    kubectl, log = programs.program("clients", "kubectl"), tmp_path / "proxy.log"
    process = programs.start([kubectl, "proxy", "--port=0", f"--kubeconfig={cluster.kubeconfig}"], log)
    try:
        programs.eventually(lambda: "serve on" in log.read_text(), "kubectl proxy")
        host = f"http://{log.read_text().split()[-1]}"
        assert [release(host=host)["changed"] for _time in range(2)] == [True, False] and greeting() == "hello"
    finally:
        programs.stop(process)
