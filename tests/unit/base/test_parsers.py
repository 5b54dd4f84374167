"""The parsers that the project wrote: their results, their limits, and a seeded fuzz of each."""

from __future__ import annotations

import json
import random
import urllib.parse

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._base import documents
from ansible_collections.kindred.cluster.plugins.module_utils._base.errors import Failure
from ansible_collections.kindred.cluster.plugins.module_utils._discovery.catalog import GroupVersion, Resource
from ansible_collections.kindred.cluster.plugins.module_utils._discovery.question import ask
from ansible_collections.kindred.cluster.plugins.module_utils._objects import hidden_fields, manifests, selectors


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        ("app", True),
        ("!app", False),
        ("app = web, n>2", True),
        ("app==db", False),
        ("tier!=x", True),
        ("app in (db, web),n<3", False),
        ("app notin (db),tier notin (x)", True),
        ("empty=", True),
    ],
)
def test_selectors(selector, expected):
    assert selectors.matches(selectors.parse([selector]), {"app": "web", "n": "3", "empty": ""}) is expected


@pytest.mark.parametrize("selector", ["", " ", "a,", "a in b", "a=b=c", "a>x", "=b"])
def test_bad_selectors(selector):
    with pytest.raises(Failure, match="not a label selector"):
        selectors.parse([selector])


def test_hidden_fields():
    body = {
        "metadata": {"annotations": {"a.io/b": "1", "c": "2"}},
        "env": [{"v": 0, "n": 0}, {"v": 1}, {"v": 2}],
        "none": {},
    }
    paths = hidden_fields.parse(["metadata.annotations[a.io/b]", "env[0].v", "env[1]", "no.such[3]"])
    assert hidden_fields.hide(body, paths) == {
        "metadata": {"annotations": {"c": "2"}},
        "env": [{"n": 0}, {"v": 2}],
        "none": {},
    }


def laughs():
    return "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
        f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 12)
    )


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (laughs, "1,000,000 values"),
        (lambda: f"a: &a {'x' * 2**20}\nb: [{'*a,' * 100}]", "64 MiB"),
        (lambda: "a: " + "[" * 100_000, "128 levels"),
        (lambda: '{"a":' * 200 + "1" + "}" * 200, "128 levels"),
        (lambda: '{"a":' * 100_000, "128 levels"),
        (lambda: "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 200)), "128 levels"),
        (lambda: "#" * (64 * 2**20 + 1), "64 MiB"),
    ],
)
def test_input_past_a_limit_is_refused_by_name(make, limit):
    with pytest.raises(Failure, match=limit):
        documents.parse(make(), "big.yaml")


@pytest.mark.parametrize(
    "text",
    [
        "a: 1\nb: *hunter2",
        "a: 1\nb: 'hunter2\n",
        "a: 1\nb: hunter2: x",
        '{"a": 1,\n"hunter2" 2}',
        "a: 1\nb: hunter2\x07",
    ],
)
def test_a_parse_error_gives_the_line_and_not_the_text(text):
    with pytest.raises(Failure, match=r"f\.yaml.*line 2") as caught:
        documents.parse(text, "f.yaml")
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("text", "advice"), [("a:\n\tb: 1", "not tabs"), ("a:\u00a01\nb: 1", "no-break space"), ("```yaml\na: 1", "fence")]
)
def test_a_parse_error_names_a_slip_that_is_hard_to_see(text, advice):
    with pytest.raises(Failure, match=advice):
        documents.parse(text, "f.yaml")


def fuzz(pieces, attempt, count=4000):
    """Each input is either taken or refused with a Failure; both must happen."""
    rng, taken = random.Random(10), 0
    for _case in range(count):
        try:
            attempt("".join(rng.choices(pieces, k=rng.randint(0, 8))))
            taken += 1
        except Failure:
            pass
    assert 0 < taken < count


URL_PIECES = ["a", "v1", ".", "..", "/", "?", "%", "%2F", "#", " ", "é", "\\", "\n", "&"]


def test_no_name_changes_which_url_is_reached():
    def attempt(text):
        url = urllib.parse.urlsplit(
            Resource(GroupVersion("apps", "v1"), "things", "Thing", True).path(text or "x", text)
        )
        assert urllib.parse.unquote(url.path).split("/") == [
            "",
            "apis",
            "apps",
            "v1",
            "namespaces",
            text,
            "things",
            text,
        ]
        assert text not in (".", "..")

    fuzz(URL_PIECES, attempt)


def test_fuzz_kind_names():
    def attempt(text):
        for question in (ask(f"a{text}"), ask("a", text)):
            if question.group and question.version:
                steps = urllib.parse.unquote(GroupVersion(question.group, question.version).path).split("/")
                assert len(steps) == 4
                assert ".." not in steps

    fuzz(URL_PIECES, attempt)


def test_fuzz_selectors():
    pieces = ["a", "1", "=", "!", " in ", " notin ", "(", ")", ",", "<", ">", " ", "²"]
    fuzz(pieces, lambda text: selectors.matches(selectors.parse([text]), {"a": "1", "1": "x"}))


def test_fuzz_hidden_fields():
    fuzz(
        ["a", "0", ".", "[", "]", "-1"], lambda text: hidden_fields.hide({"a": [{"a": 1}]}, hidden_fields.parse([text]))
    )


def test_fuzz_manifests():
    pieces = [
        "kind: ",
        "List",
        "items: ",
        "metadata: ",
        "\n",
        " ",
        "- ",
        "{",
        "}",
        "[",
        "]",
        "&a ",
        "*a",
        "<<: ",
        "<<",
        "!!int ",
        "!!binary ",
        "0x",
        "1e999",
        "---\n",
        '"',
        "? ",
    ]

    def attempt(text):
        found = documents.parse(text, "f")
        json.dumps([one.value for one in found], allow_nan=False)
        manifests.manifests(found, manifests.Defaults(kind="A"))

    fuzz(pieces, attempt, 20_000)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("kind: A\nmetadata: {}\n# b.yaml\nkind: B\n", "line 4: the key kind is already on line 1"),
        ('{}\n{"kind": "A",\n "kind": "B"}', "line 3: the key kind is already on line 2"),
    ],
)
def test_a_key_twice_at_the_top_of_a_manifest_is_refused(text, lines):
    with pytest.raises(Failure, match=lines):
        documents.parse(text, "all.yaml", unique_keys=True)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("m: {a: 1, a: 2}", {"m": {"a": 2}}),
        ('{"m": {"a": 1, "a": 2}}', {"m": {"a": 2}}),
        ("{replicas: 5, <<: {replicas: 1, b: 1}}", {"replicas": 5, "b": 1}),
        ("{<<: {replicas: 1}, replicas: 5}", {"replicas": 5}),
        ("m: {replicas: 5, <<: [{replicas: 1, b: 1}, {b: 2}]}", {"m": {"replicas": 5, "b": 1}}),
    ],
)
def test_deeper_repeats_and_merge_keys(text, value):
    assert documents.parse(text, "all.yaml", unique_keys=True)[0].value == value
