from __future__ import annotations

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._base.errors import Failure
from ansible_collections.kindred.cluster.plugins.module_utils._client import proxies, transport
from ansible_collections.kindred.cluster.plugins.module_utils._client.settings import Connection
from tests.support.cluster.identities import user, who
from tests.support.harness import programs
from tests.support.stand_ins.proxies import Socks, Tunnel

pytestmark = pytest.mark.once

# The system reads this as 127.0.0.1 with no look-up, while the proxy rules, like kubectl's, take it for a name.
FAR = "127.1"


@pytest.fixture(autouse=True)
def no_proxy_of_the_callers(monkeypatch):
    for name in ("HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.lower(), raising=False)


def at(cluster, port, host=FAR):
    config = cluster.kubeconfig_data({"token": cluster.tokens["admin"]}, f"https://{host}:{port}")
    config["clusters"][0]["cluster"]["tls-server-name"] = "localhost"
    return config


def test_a_named_proxy(cluster, play):
    with Tunnel(cluster.port) as tunnel:
        through_kubeconfig = cluster.kubeconfig_data({"token": cluster.tokens["admin"]})
        through_kubeconfig["clusters"][0]["cluster"]["proxy-url"] = tunnel.url.replace("//", "//from:u%72/l@")
        tasks = [
            who("option", proxy=tunnel.url, proxy_headers={"proxy_basic_auth": "from:option"}),
            who("kubeconfig", kubeconfig=through_kubeconfig),
            who("bypassed", proxy=tunnel.url, no_proxy="127.0.0.0/8"),
            who("loopback", {"HTTPS_PROXY": tunnel.url}, proxy="env"),
        ]
        done = play(tasks)
    assert [user(done.ok(one["name"])) for one in tasks] == ["admin"] * 4
    assert tunnel.logins == ["from:option", "from:ur/l"]


def test_the_proxy_of_the_environment_is_the_only_way(cluster, play):
    with Tunnel(cluster.port) as tunnel:

        def through(login, **more):
            return {"HTTPS_PROXY": tunnel.url.replace("//", f"//{login}:hunter2@"), **more}

        dead = f"me:hunter2@127.0.0.1:{programs.free_port()}"
        reachable, own_proxy = at(cluster, cluster.port), at(cluster, cluster.port)
        own_proxy["clusters"][0]["cluster"]["proxy-url"] = f"http://{dead}"
        tasks = [
            who("plain", through("plain"), kubeconfig=reachable),
            who("instead", through("instead"), kubeconfig=own_proxy, proxy="env"),
            who("exempt", through("exempt", NO_PROXY=f"a.example, {FAR}"), kubeconfig=reachable),
            who("dead", {"https_proxy": dead}, kubeconfig=reachable),
        ]
        done = play(tasks)
    assert [user(done.ok(name)) for name in ("plain", "instead", "exempt")] == ["admin"] * 3
    assert tunnel.logins == ["plain:hunter2", "instead:hunter2"]
    assert "comes from HTTPS_PROXY. To go directly, add 127.1 to NO_PROXY" in done.error("dead")
    assert "hunter2" not in done.output


def test_socks(cluster, play):
    has_pysocks = programs.installed(programs.BUILD / "platform/bin/python")
    with Socks(cluster.port) as socks:
        options = {"kubeconfig": at(cluster, cluster.port, "localhost"), "proxy": socks.url}
        done = play(
            [{**who("with", **options), "vars": {"ansible_python_interpreter": has_pysocks}}, who("without", **options)]
        )
    assert (user(done.ok("with")), socks.asked) == ("admin", ["localhost"])
    assert "Failed to import the required Python library (PySocks)" in done.error("without")
    assert "apt install python3-socks" in done.error("without")


@pytest.mark.parametrize(
    ("no_proxy", "server", "is_exempt"),
    [
        ("example.com", "example.com", True),
        ("example.com", "api.EXAMPLE.com:6443", True),
        ("example.com", "notexample.com", False),
        (".example.com", "example.com", False),
        ("*.example.com", "api.example.com", True),
        ("example.com:6443", "api.example.com:6443", True),
        ("example.com:6443", "api.example.com", False),
        ("a.example, 10.0.0.0/8", "10.1.2.3:6443", True),
        ("10.0.0.0/8,2.3", "11.1.2.3", False),
        ("fd00::/8", "[fd00::1]:6443", True),
        ("[fd00::1]:443", "[fd00::1]", True),
        ("*", "example.com", True),
        ("", "localhost:6443", True),
        ("", "[::1]", True),
        (",,", "example.com", False),
    ],
)
def test_no_proxy(monkeypatch, no_proxy, server, is_exempt):
    monkeypatch.setenv("HTTPS_PROXY", "http://127.0.0.1:1")
    monkeypatch.setenv("no_proxy", no_proxy)
    assert (proxies.choose(f"https://{server}", None, None, None) is None) == is_exempt


def test_a_socket_for_a_stream_takes_the_same_way_and_checks_the_name(cluster):
    with Tunnel(cluster.port) as tunnel:

        def open_socket(name):
            tls = transport.Tls(authority=cluster.authority.path.read_bytes(), server_name=name)
            way = transport.Transport.to(cluster.url, tls, tunnel.url, Connection())
            with way.worded(60):
                return way.open_socket(60)

        with open_socket("localhost") as opened:
            opened.sendall(b"GET /readyz HTTP/1.0\r\n\r\n")
            assert opened.recv(12) == b"HTTP/1.0 200"
        with pytest.raises(Failure, match="certificate verify failed"):
            open_socket("other.example.com")
    assert len(tunnel.asked) == 2
