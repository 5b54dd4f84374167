from __future__ import annotations

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ansible_collections.kindred.cluster.plugins.module_utils._ansible import options
from ansible_collections.kindred.cluster.plugins.module_utils._ansible.module import HostModule
from ansible_collections.kindred.cluster.plugins.module_utils._tasks import pods


def complaints(module, **arguments):
    return ArgumentSpecValidator(module.options, **module.rules).validate(arguments).error_messages


def test_a_module_gets_the_rules_of_its_option_sets_beside_its_own():
    module = HostModule("new", {**pods.OPTIONS, **options.DEFINITION}, print, {"mutually_exclusive": [("pod", "src")]})
    assert complaints(module, src="a", definition={}) == ["parameters are mutually exclusive: resource_definition|src"]
    assert complaints(module, src="a", pod="b") == ["parameters are mutually exclusive: pod|src"]
    assert complaints(module, name="a") == ["missing parameter(s) required by 'name': kind"]
    assert complaints(module, src="a") == []
    assert module.options["src"] == {"type": "path"}


def test_a_wider_exclusion_is_reported_alone():
    rules = {"mutually_exclusive": [("name", "resource_definition", "src")]}
    assert complaints(HostModule("new", {**options.NAME, **options.DEFINITION}, print, rules), src="a", inline={}) == [
        "parameters are mutually exclusive: name|resource_definition|src"
    ]
