"""k8s_exec in real containers."""

from __future__ import annotations

import base64
import functools
import json

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._tasks.k8s_exec import MODULE
from tests.support.cluster.fault_proxy import answer, first, reset
from tests.support.harness.direct import call
from tests.support.harness.programs import eventually
from tests.support.node import workloads
from tests.support.node.stream_proxy import StreamProxy
from tests.support.node.workloads import container

pytestmark = pytest.mark.once


@pytest.fixture
def execute(run, toolbox):
    return lambda command, **options: run("k8s_exec", **{**toolbox.options, "command": command, **options})


def is_exec(seen):
    return seen.path.endswith("/exec")


def test_output_and_exit_code(execute, proxy):
    result = execute("sh -c 'echo a; echo b >&2; printf \"\\377é\"; exit 3'")
    assert (result["rc"], result["stdout"], result["stderr_lines"]) == (3, "a\n\ufffdé", ["b"])
    assert result["failed"] and result["changed"] and "exit code 3" in result["msg"]
    words = ["", "a b", "$HOME", "&command=x", "é\n'", "-n", 5]
    assert execute(["printf", "[%s]", *words])["stdout"] == "".join(f"[{word}]" for word in words)
    assert execute(["sh", "-c", "kill -9 $$"])["rc"] == 137
    assert execute("cat")["rc"] == 0
    both = execute(["sh", "-c", "seq 300000 >&2 & seq 400000; wait"])
    assert both["stdout_lines"] == [str(number + 1) for number in range(400000)]
    assert both["stderr_lines"] == both["stdout_lines"][:300000]
    assert 'no program "nothing" in container main' in execute("nothing")["msg"]
    value = "s3cret 'quoted' \"$(x)\" \\n\nsecond line\n"
    assert execute(["sh", "-c", 'printf %s "$A$B"; cat'], env={"A": value, "B": 7})["stdout"] == f"{value}7"
    assert "s3cret" not in repr(proxy.seen)


def test_stdin(execute):
    text = "é\0\r\n" * 1_000_000
    assert execute("cat", stdin=text)["stdout"] == text
    assert execute("cat", stdin={"a": [True]})["stdout"] == '{"a": [true]}'
    assert execute("wc -c", stdin="")["stdout"] == "0\n"
    assert execute(["sh", "-c", 'echo "$A"; cat'], stdin="x\ny", env={"A": "1"}, container="gnu")["stdout"] == "1\nx\ny"
    assert execute(["sh", "-c", "exit 4"], stdin="unread")["rc"] == 4


def test_stdin_needs_a_shell_or_protocol_v5(execute, proxy):
    assert execute("cat", stdin="x", container="no-sh")["stdout"] == "x"
    assert execute("cat", stdin="x", container="no-head")["stdout"] == "x"
    lacking = execute("cat", stdin="x", env={"A": "b"}, container="no-head")
    assert lacking["rc"] == 127 and "no program head" in lacking["stderr"]
    proxy.only_v4 = True
    assert execute("cat", stdin="x")["stdout"] == "x"
    result = execute("touch /ran", stdin="x", container="no-sh")
    assert "Cannot close a command's stdin" in result["msg"] and not result["changed"]
    assert execute("test -e /ran", container="no-sh")["rc"] == 1


def test_limits(execute):
    late = execute(["sh", "-c", "sleep 600"], timeout=2)
    assert "did not end within 2 s" in late["msg"] and "rc" not in late and late["changed"]
    flood = execute(["head", "-c", 65 * 2**20, "/dev/zero"], container="gnu")
    assert "more than 64 MiB on stdout" in flood["msg"] and "rc" not in flood and len(flood["stdout"]) < 2**20


def test_a_silent_command_keeps_its_connection_busy(execute, proxy):
    sent = []
    proxy.tamper = lambda direction, offset, data: (direction == "in" and sent.append(data)) or data
    assert execute("sleep 7")["rc"] == 0
    assert any(data[0] == 0x89 for data in sent)


def test_a_cut_connection_is_a_failure_and_nothing_is_sent_twice(execute, proxy, toolbox, remote):
    proxy.tamper = lambda direction, offset, data: None if b"halfway" in data else data
    result = execute(["sh", "-c", f"echo ran >>{remote}; echo halfway"])
    assert result["failed"] and result["changed"] and "rc" not in result and "not sent again" in result["msg"]
    assert toolbox.run(f"cat {remote}") == "ran\n" and len(proxy.streams) == 1
    for count, fault in enumerate([reset, answer(502, b"bad gateway"), answer(504)], 2):
        proxy.rule = first(1, is_exec, fault)
        result = execute("true")
        assert result["failed"] and result["changed"] and len(proxy.streams) == count
    proxy.rule = first(2, is_exec, answer(429, Retry_After="0"))
    assert execute("true")["rc"] == 0
    proxy.rule = first(1, is_exec, answer(200))
    assert "passes WebSocket connections on" in execute("true")["msg"]


def test_choice_of_pod_and_container(ok, error, real_node, namespace):
    def named(name):
        return container(name, env=[{"name": "ME", "value": name}])

    default = "kubectl.kubernetes.io/default-container"
    ok(
        "k8s",
        definition=[
            workloads.pod("starting", named("main"), initContainers=[named("init")]),
            workloads.pod("done", container(script="exit 7"), restartPolicy="Never"),
            workloads.pod("nowhere", nodeSelector={"no": "such"}),
        ],
    )
    web = workloads.deployment("web", named("first"), named("second"))
    pod = ok("k8s", definition=web, wait=True) and ok("k8s_exec", kind="deploy", name="web", command="true")["pod"]
    who = functools.partial(ok, "k8s_exec", command=["sh", "-c", "printf $ME"])
    for annotated, expected in [(None, "first"), ("second", "second"), ("gone", "first")]:
        real_node.request(
            "PATCH", f"/api/v1/namespaces/{namespace}/pods/{pod}", {"metadata": {"annotations": {default: annotated}}}
        )
        assert who(pod=pod)["stdout"] == who(label_selectors=["app=web"])["container"] == expected
        assert real_node.kubectl("exec", "-n", namespace, pod, "--", "sh", "-c", "printf $ME").stdout == expected
    workloads.wait_for_state(real_node, namespace, "starting", "init")
    workloads.wait_for_state(real_node, namespace, "done", "main", "terminated")
    assert who(pod="starting", container="init")["stdout"] == "init"
    for options, said in [
        ({"pod": "gone"}, f'There is no Pod "gone" in namespace {namespace}.'),
        ({"pod": "gone", "container": "a"}, f'There is no Pod "gone" in namespace {namespace}.'),
        ({"pod": pod, "container": "x"}, 'has no container "x". It has: first, second.'),
        ({"pod": "starting"}, "is not running: it is waiting (PodInitializing)."),
        ({"pod": "done"}, "is not running: it ended with exit code 7."),
        ({"pod": "nowhere"}, "not scheduled on a node yet."),
        ({"pod": pod, "command": "/no/such"}, 'There is no program "/no/such"'),
        (
            {"pod": pod, "command": "/etc/hosts"},
            f'Cannot run "/etc/hosts" in container first of Pod {namespace}/{pod}: permission denied.',
        ),
        ({"label_selectors": ["app=x"]}, "No pods in namespace"),
    ]:
        assert said in error("k8s_exec", **{"command": "true", **options})


def test_bad_input_sends_nothing(execute, proxy):
    for command, options, said in [
        ("echo 'a", {}, "Check its quotes"),
        (" ", {}, "command is empty"),
        (["echo", True], {}, "Item 2 of command must be text"),
        ("a\0", {}, "NUL"),
        ("true", {"env": {"A B": "c"}}, "name in env"),
        ("true", {"env": {"A": 1.10}}, "Put it in quotes"),
        ("true", {"timeout": 0}, "greater than 0"),
        ("true", {"label_selectors": ["a"]}, "in one way"),
        ("true", {"pod": "deploy/web"}, "kind: deploy and name: web"),
        ("true", {"pod": ".."}, "cannot be a Pod name"),
    ]:
        assert said in execute(command, **options)["msg"]
    assert execute("true", check_mode=True)["skipped"] and not proxy.seen
    assert 'no program "sh"' in execute("true", container="no-sh", env={"A": "b"})["msg"]
    assert execute("true", container="no-sh")["rc"] == 0


def test_credentials_tls_impersonation_and_proxy(real_node, toolbox, proxy, grant):
    def direct(**options):
        return call(MODULE, {"kubeconfig": str(real_node.kubeconfig), **toolbox.options, "command": "true", **options})

    with_certificate = json.loads(real_node.run("kubectl", "config", "view", "--raw", "-o", "json").stdout)
    assert direct(kubeconfig=with_certificate, host=real_node.url)["rc"] == 0
    named = {"container": "main"}
    assert "did not accept the credential" in direct(api_key="wrong", **named)["msg"]
    with_certificate["clusters"][0]["cluster"]["tls-server-name"] = "another.invalid"
    assert "Cannot trust" in direct(kubeconfig=with_certificate, host=real_node.url, **named)["msg"]
    refused = direct(impersonate_user="limited", **named)
    assert 'User "limited" cannot' in refused["msg"] and "get and create on pods/exec" in refused["msg"]
    assert not refused["changed"] and len(refused["msg"].splitlines()) == 1
    grant(toolbox.namespace, "get,create", "pods/exec")
    eventually(lambda: direct(impersonate_user="limited", **named).get("rc") == 0, "the role to count")
    assert "Set container" in direct(impersonate_user="limited")["msg"]
    through = direct(proxy=proxy.url.replace("//", "//me:p%40ss@"), command="cat", stdin="x" * 500_000, **named)
    assert len(through["stdout"]) == 500_000
    assert proxy.tunnels == [(f"127.0.0.1:{real_node.port}", f"Basic {base64.b64encode(b'me:p@ss').decode()}")] * 2


def test_through_a_proxy_that_speaks_tls(real_node, toolbox, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(real_node.authority.path))
    text = "x" * 8_000_000
    with StreamProxy(real_node, tls=True) as proxy:
        options = {"kubeconfig": str(real_node.kubeconfig), "proxy": proxy.url, "container": "gnu", **toolbox.options}
        result = call(MODULE, {**options, "command": "cat", "stdin": text})
    assert not result["failed"], result["msg"]
    assert result["stdout"] == text and len(proxy.tunnels) == 2
