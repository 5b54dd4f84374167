from __future__ import annotations

from ansible_collections.kindred.cluster.plugins.module_utils._objects import comparison, merging, redaction
from tests.support.cluster.manifests import manifest, secret


def route(key):
    return merging.with_last_applied(manifest("route.openshift.io/v1", "Route", "web", spec={"tls": {"key": key}}))


def test_a_routes_key_is_masked():
    diff = comparison.diff("Route web", route("old-private"), route("new-private"), [])
    assert diff["after"] == {"spec": {"tls": {"key": "(hidden, changed)"}}}
    assert "private" not in str([diff, redaction.mask_everywhere({"result": route("new-private")})])


def test_a_secret_inside_a_template_is_masked():
    template = manifest("template.openshift.io/v1", "Template", "app", objects=[secret("s", password="hunter2")])
    assert comparison.diff("Template app", None, template, [])["after"]["objects"] == [secret("s", password="(hidden)")]


def test_many_secrets_that_start_alike_and_contain_each_other():
    redactor = redaction.Redactor()
    for value in ["pass", "password", "ab", *(f"password-{number}" for number in range(3000))]:
        redactor.learn(value)
    texts = [f'bad "password-{number}", password, "ab", cab, pas' for number in range(3000)]
    assert set(redactor.scrub(texts)) == {'bad "(hidden)", (hidden), "(hidden)", cab, pas'}
