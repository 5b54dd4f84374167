from __future__ import annotations

from ansible_collections.kindred.cluster.plugins.module_utils._operations import read
from ansible_collections.kindred.cluster.plugins.module_utils._tasks import k8s_info
from tests.support.cluster import fault_proxy
from tests.support.cluster.manifests import config_map
from tests.support.harness.direct import call
from tests.support.harness.playbook import task


def debug(name, expression):
    return task(name, "ansible.builtin.debug", {"msg": f"{{{{ {expression} }}}}"})


def test_selectors_namespaces_and_odd_names(namespace, play):
    label = {"owner": namespace}
    objects = [config_map(namespace, labels=label), config_map(namespace, labels=label, namespace="default")]
    done = play(
        [
            task("create", "k8s", {"definition": objects}),
            task("by_label", "k8s_info", {"kind": "cm", "label_selectors": [f"owner={namespace}"]}),
            task("by_name", "k8s_info", {"kind": "cm", "name": namespace}),
            task("bad_field", "k8s_info", {"kind": "cm", "field_selectors": ["nosuch=1"]}),
            task("smuggled", "k8s_info", {"kind": "cm", "label_selectors": ["a=b&watch=true"]}),
            task("query", "k8s_info", {"kind": "cm", "namespace": namespace, "name": f"{namespace}?x=1"}),
            task("climb", "k8s", {"kind": "cm", "name": "..", "state": "absent"}),
            task("slash", "k8s_info", {"kind": "cm", "namespace": "default/secrets/x"}),
        ]
    )
    for name in ("by_label", "by_name"):
        assert [(one["kind"], one["metadata"]["namespace"]) for one in done.ok(name)["resources"]] == [
            ("ConfigMap", "default"),
            ("ConfigMap", namespace),
        ]
    assert '"nosuch" is not a known field selector' in done.error("bad_field")
    assert done["smuggled"]["status"] == 400
    assert done.ok("query")["resources"] == []
    assert "cannot be a name" in done.error("climb")
    assert "cannot be a namespace" in done.error("slash")


def test_paging_starts_over_when_its_token_expires(cluster, namespace, proxy, monkeypatch):
    for number in range(7):
        cluster.request(
            "POST", f"/api/v1/namespaces/{namespace}/configmaps", config_map(f"n{number}", labels={"a": "b"})
        )
    monkeypatch.setattr(read, "PAGE_SIZE", 3)
    proxy.rule = fault_proxy.first(1, lambda seen: "continue" in seen.query, fault_proxy.answer(410))
    result = call(k8s_info.MODULE, {"kind": "cm", "namespace": namespace, "label_selectors": ["a=b"], **proxy.options})
    assert [one["metadata"]["name"] for one in result["resources"]] == [f"n{number}" for number in range(7)]
    assert ["continue" in seen.query for seen in proxy.seen if not seen.is_discovery] == [
        False,
        True,
        False,
        True,
        True,
    ]


def test_lookups(namespace, play, tmp_path):
    (tmp_path / "overlay").mkdir()
    (tmp_path / "overlay/kustomization.yaml").write_text(
        "configMapGenerator: [{name: built, literals: ['a={{ 7 * 7 }}'], options: {disableNameSuffixHash: true}}]"
    )
    (tmp_path / "built.yaml").write_text("{kind: ConfigMap, metadata: {name: built}}")
    done = play(
        [
            task("apply", "k8s", {"definition": "{{ lookup('kindred.cluster.kustomize', dir='overlay') }}"}),
            debug(
                "kubectl",
                "lookup('kindred.cluster.kustomize', dir='overlay', binary_path='kubectl', environment='A=1 B=2') | from_yaml",
            ),
            debug("broken", "lookup('kindred.cluster.kustomize', dir='nowhere')"),
            debug("read", f"lookup('kindred.cluster.k8s', src='built.yaml', namespace='{namespace}').data"),
            debug("unknown", "query('kindred.cluster.k8s', kind='Deploymnet')"),
        ]
    )
    assert done.ok("read")["msg"] == done.ok("kubectl")["msg"]["data"] == {"a": "{{ 7 * 7 }}"}
    assert "kustomize cannot build nowhere" in done.error("broken")
    assert "Deployment" in done.error("unknown")
