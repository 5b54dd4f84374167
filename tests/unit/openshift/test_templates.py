"""openshift_process against its judge, the real `oc process --local`."""

from __future__ import annotations

import json
import random
import re
import subprocess

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._discovery.legacy import GROUP_OF_KIND
from ansible_collections.kindred.cluster.plugins.module_utils._tasks.openshift_process import MODULE
from tests.support.cluster.manifests import config_map, manifest
from tests.support.harness import programs
from tests.support.harness.direct import call
from tests.support.stand_ins.openshift_cluster import deployment_config, generated, template

pytestmark = pytest.mark.once

VALUES = [
    *["1", "-2", "1.50", "1e3", "007", " 1 ", "true", "True", "NaN", "", "a b", '"q"', "é\n☃", "\\1", "$1", "a=b,c"],
    *['{"k": ["${P0}", 2]}', "[1, 2", "${P1}", "${{P2}}", "x${P3}y"],
]


@pytest.fixture
def oc(tmp_path):
    """The items that oc makes of a Template, or None if it refuses. Nothing listens at the kubeconfig's address."""
    config = {
        "current-context": "none",
        "clusters": [{"name": "none", "cluster": {"server": f"http://127.0.0.1:{programs.free_port()}"}}],
        "contexts": [{"name": "none", "context": {"cluster": "none"}}],
    }
    (tmp_path / "kubeconfig").write_text(json.dumps(config))

    def process(body, parameters=None, parameter_file=None):
        command = [programs.program("openshift", "oc"), "process", "--local", "--filename=-", "--output=json"]
        command += [f"--param={name}={value}" for name, value in (parameters or {}).items()]
        command += [f"--param-file={parameter_file}"] if parameter_file else []
        environment = {"HOME": str(tmp_path), "KUBECONFIG": str(tmp_path / "kubeconfig")}
        done = subprocess.run(
            command, input=json.dumps(body), text=True, capture_output=True, env=environment, check=False
        )
        assert "panic" not in done.stderr, done.stderr
        return None if done.returncode else json.loads(done.stdout)["items"]

    return process


def process(body, **arguments):
    return call(MODULE, {"definition": body, **arguments})


def assert_same(ours, theirs):
    assert theirs and not ours["failed"], ours
    for one, other in zip(ours["resources"], theirs, strict=True):
        assert json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)


def showing(*parameters):
    """A Template whose one object holds the value of each parameter."""
    return template([config_map("m", {one["name"]: f"${{{one['name']}}}" for one in parameters})], parameters)


@pytest.mark.programs
def test_a_written_template(oc):
    objects = [
        deployment_config("${NAME}", replicas="${{REPLICAS}}") | {"apiVersion": "v1"},
        config_map("${NAME}", {"${NAME}.conf": "$(KEPT) $${NAME} ${UNKNOWN}"}, labels={"app": "own", "other": "kept"}),
        *[config_map("n", namespace=namespace) for namespace in ("fixed", "${NAME}", "a-${UNKNOWN}", "${{NAME}}", "")],
        *[{"apiVersion": "v1", "kind": kind} for kind in [*GROUP_OF_KIND, "Deployment", "TemplateInstance"]],
        manifest("serving.knative.dev/v1", "Route", "r"),
    ]
    parameters = [{"name": "NAME", "required": True}, {"name": "REPLICAS", "value": "1"}]
    labels = {"app": "${NAME}", "${NAME}": "${{REPLICAS}}"}
    body = template(objects, parameters, labels=labels, message="${NAME} is made.")
    ours = process(body, parameters={"NAME": "shop", "REPLICAS": 3})
    assert_same(ours, oc(body, {"NAME": "shop", "REPLICAS": 3}))
    assert ours["resources"][0]["spec"]["replicas"] == 3 and ours["message"] == "shop is made." and not ours["changed"]
    assert process({**body, "apiVersion": "v1"}, parameters={"NAME": "shop", "REPLICAS": "3"}) == ours


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.programs
def test_seeded_templates(oc, seed):
    rng = random.Random(seed)

    def text():
        name = f"P{rng.randrange(14)}"
        return rng.choice([f"${{{name}}}"] * 3 + [f"${{{{{name}}}}}"] * 2 + ["$", "{", "}", "${", name, "\n", "é", ""])

    def value(depth):
        shape = rng.randrange(7 if depth else 5)
        if shape < 4:
            return "".join(text() for _piece in range(rng.choice([1, 1, 2, 5])))
        if shape == 4:
            return rng.choice([None, True, 0, 2.5, {}, []])
        items = [value(depth - 1) for _item in range(rng.randrange(5))]
        return items if shape == 5 else {f"{number}-{text()}": item for number, item in enumerate(items)}

    parameters = [{"name": f"P{number}", "value": rng.choice(VALUES)} for number in range(12)]
    given = {f"P{number}": rng.choice(VALUES) for number in rng.sample(range(12), 4)}
    kinds = ["ConfigMap", "Route", "Widget"]
    objects = [
        manifest("v1", rng.choice(kinds), "o", {"namespace": f"n{text()}", "labels": {"l0": "own"}}, spec=value(3))
        for _object in range(150)
    ]
    body = template(objects, parameters, labels={f"l{number}": text() for number in range(seed % 3)})
    assert_same(process(body, parameters=given), oc(body, given))


@pytest.mark.programs
def test_generated_values(oc):
    shapes = {
        r"[\w]{255}": r"\w{255}",
        r"[\d]{255}": r"\d{255}",
        r"[\a]{255}": "[a-zA-Z0-9]{255}",
        r"[\A]{255}": r"[!-/:-@\[-`{-~]{255}",
        "user[A-Z0-9]{3}-[a-f]{2}.": r"user[A-Z0-9]{3}-[a-f]{2}\.",
        "[x-C]{255}": "[x-zA-C]{255}",
        "[a-z_]{9}[0-9]{2}": re.escape("[a-z_]{9}") + r"\d{2}",
        "plain": "plain",
        "": "",
    }
    body = showing(*[generated(f"P{number}", expression) for number, expression in enumerate(shapes)])
    ours = process(body)
    for resources in (ours["resources"], oc(body)):
        for number, pattern in enumerate(shapes.values()):
            assert re.fullmatch(pattern, resources[0]["data"][f"P{number}"], re.ASCII)
    assert len(set(ours["resources"][0]["data"]["P5"])) == 6
    assert ours["resources"] != process(body)["resources"]
    assert len(ours["warnings"]) == 1 and "P6" in ours["warnings"][0]


@pytest.mark.programs
def test_a_value_comes_before_a_generator(oc):
    body = showing({**generated("OWN"), "value": "own"}, generated("GIVEN"), generated("EMPTY"))
    assert_same(process(body, parameters={"GIVEN": "x", "EMPTY": ""}), oc(body, {"GIVEN": "x", "EMPTY": ""}))
    assert len(process(body, parameters={"EMPTY": None})["resources"][0]["data"]["EMPTY"]) == 16


@pytest.mark.parametrize(
    ("body", "parameters", "said"),
    [
        (showing({"name": "A", "required": True}, {"name": "B", "required": True}), {}, "no value: A, B"),
        (showing({"name": "A", "required": True, "value": "v"}), {"A": ""}, "no value: A"),
        (showing({"name": "NAME"}), {"NAMES": "hush"}, '"NAMES" (did you mean NAME?)'),
        (showing({"name": "A", "value": 1}), {}, "in quotes"),
        (showing({"name": "A", "generate": "random"}), {}, "unknown generator"),
        *[
            (showing(generated("A", expression)), {}, f"from {expression}")
            for expression in ("[z-a]{3}", "[A-z]{3}", "[abc]{3}", "[a-z]{0}", "[a-z]{256}")
        ],
        (template([{"apiVersion": "v1"}]), {}, "object 1 needs a kind"),
        (template(["text"]), {}, "list of mappings"),
        (template([config_map("m")], labels={"a": 1}), {}, "in quotes"),
        (config_map("m"), {}, "not an OpenShift Template"),
    ],
)
@pytest.mark.programs
def test_what_oc_refuses_is_refused(oc, body, parameters, said):
    result = process(body, parameters=parameters)
    assert result["failed"] and said in result["msg"] and "hush" not in result["msg"]
    assert not oc(body, parameters)


@pytest.mark.programs
def test_parameter_file(oc, tmp_path):
    texts = [
        *[
            "x # note",
            '"a#b" # note',
            "'x#y'",
            " x y  ",
            r"'a\nb'",
            r'"a\r\n\"c\\d\te"',
            r"a\nb",
            "tab\t#note",
            "",
            '""',
        ],
        *["a=b", "http://x:1", "it's", '"x', "$P0 ${P0} $HOME", '"a"b"', '"it\'s #1"', '" y "', "\tx", "é☃"],
    ]
    lines = [f"P{number}={text}" for number, text in enumerate(texts)]
    lines += ["  # note", "", "export A=1", "B: x=y", "C = 1", "C=2", "D=file"]
    body = showing(*[{"name": name, "value": "own"} for name in [*"ABCD", *(f"P{n}" for n in range(len(texts)))]])
    path = tmp_path / "values.env"
    path.write_bytes("\r\n".join(lines).encode())
    arguments = {"parameters": {"D": "given"}, "parameter_file": str(path)}
    ours = process(body, **arguments)
    assert_same(ours, oc(body, **arguments))
    assert not ours["warnings"]
    for encoding in ("utf-8-sig", "utf-16"):
        path.write_text("\n".join(lines), encoding)
        assert process(body, **arguments) == ours
    path.write_text("A=cut#hush\n")
    assert "line 1: the value of A would end at the #" in process(body, **arguments)["msg"]
    path.write_text("A=1\nhush\n")
    assert process(body, **arguments)["msg"].startswith(f"Cannot read {path}, line 2: write NAME=value")


def test_a_generator_that_is_not_random_is_refused():
    assert "nothing random" in process(showing(generated("PASSWORD", "[a-z]+")))["msg"]


def test_exactly_one_template_is_needed():
    for definition, count in ((None, 0), ([showing(), showing()], 2)):
        assert f"found {count} objects" in process(definition)["msg"]
