"""Manifests as people save them, templates, and where both are looked for."""

from __future__ import annotations

import codecs
import json
import subprocess

import pytest

from tests.support.cluster.manifests import config_map, crd, install_crds
from tests.support.harness.playbook import BIN, task
from tests.support.stand_ins.loopback import LoopbackServer

pytestmark = pytest.mark.platform
SCALARS = """\
  pitfalls: {op: =, t: 12:30, o: 0o644, old: 0644, e: 1e3, ts: 2024-01-02T03:04:05Z}
  words: [y, N, yes, Off, tRue, ~, Null, nULL, '', <<, "yes", !!str 1, !!int "1", !!float 1, !!binary aGk=, 2024-01-02]
  numbers: [08, 0x1F, 0b11, -0x1, 1_000, 1., .5, +1, 1.10, 2.0, 1e-3, 1E3, 0.0, -0, 1.2.3, 0x, _1, 1e, 12345678901234567890, 1e999]
  keys: {1: a, on: b, 1.5: c, 0x10: d, 0.1: e, twice: 1, twice: 2}
  base: &base {a: 1, b: é}
  merged: {<<: *base, a: 2}
  merged_many: {<<: [{a: 3}, *base]}
  block: |
    two
    lines
"""


def test_files_give_the_objects_that_kubectl_reads(cluster, namespace, play, tmp_path):
    group = f"{namespace}.example.com"
    install_crds(cluster, crd(group, "Thing"))
    text = f"apiVersion: {group}/v1\nkind: Thing\nmetadata: {{name: one, namespace: {namespace}}}\nspec:\n{SCALARS}"
    as_json = json.dumps(
        {
            "apiVersion": f"{group}/v1",
            "kind": "Thing",
            "metadata": {"name": "one", "namespace": namespace},
            "spec": {"a": 1.0, "b": "\U0001f600"},
        },
        indent="\t",
    )
    variants = {
        "plain": text.encode(),
        "bom": codecs.BOM_UTF8 + text.encode(),
        "utf16": text.encode("utf-16"),
        "utf16be": codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
        "crlf": text.replace("\n", "\r\n").encode(),
        "empty_documents": f"# head\n---\n---\n{text}...\n--- # tail\n".encode(),
        "tabs": as_json.encode(),
        "json_bom": codecs.BOM_UTF8 + as_json.encode(),
    }
    for name, content in variants.items():
        (tmp_path / name).write_bytes(content)
    done = play([task(name, "k8s", {"src": name}) for name in variants], "--check")
    for name in variants:
        judged = cluster.kubectl("create", "--dry-run=server", "--validate=false", "-o", "json", "-f", tmp_path / name)
        assert json.dumps(done.ok(name)["result"]["spec"], sort_keys=True) == json.dumps(
            json.loads(judged.stdout)["spec"], sort_keys=True
        ), name
    assert done["plain"]["result"]["spec"]["pitfalls"] == {
        "op": "=",
        "t": "12:30",
        "o": 420,
        "old": 420,
        "e": 1000,
        "ts": "2024-01-02T03:04:05Z",
    }


class Files(LoopbackServer):
    def handle(self, request):
        request.reply(*((200, config_map("url")) if request.path.startswith("/good") else (404, b"")))


def created(result):
    return [one["result"]["metadata"]["name"] for one in result["result"].get("results", [result])]


def test_sources(play, tmp_path):
    (tmp_path / "folder/below").mkdir(parents=True)
    for file, name in {"2.json": "b", "1.yaml": "a", "3.yml": "c", "notes.txt": "no", "below/4.yaml": "no"}.items():
        (tmp_path / "folder" / file).write_text(json.dumps(config_map(name)))
    (tmp_path / "broken.yaml").write_text("kind: Secret\ndata:\n\tpassword: hunter2\n")
    (tmp_path / "password").write_text("vault-password")
    (tmp_path / "vaulted.yaml").write_text(json.dumps(config_map("vaulted")))
    vault = ["--vault-password-file", tmp_path / "password"]
    subprocess.run(
        [BIN / "ansible-vault", "encrypt", *vault, tmp_path / "vaulted.yaml"],
        check=True,
        capture_output=True,
        stdin=subprocess.DEVNULL,
    )
    with Files() as server:
        sources = {
            "folder": "folder",
            "url": f"{server.url}/good",
            "vaulted": "vaulted.yaml",
            "broken": "broken.yaml",
            "missing": "no.yaml",
        }
        tasks = [task(name, "k8s", {"src": source}) for name, source in sources.items()]
        tasks.append(task("bad_url", "k8s", {"src": f"{server.url}/bad?token=hunter2"}))
        tasks.append(
            task("text", "k8s", {"definition": "kind: cm\nmetadata: {name: t1}\n---\nkind: cm\nmetadata: {name: t2}"})
        )
        tasks.append(task("nothing", "k8s", {"definition": []}))
        tasks.append(task("no_object", "k8s", {"definition": [config_map("first"), "just text"]}))
        done = play(tasks, *vault)
    assert [created(done.ok(name)) for name in ("folder", "url", "vaulted", "text", "nothing")] == [
        ["a", "b", "c"],
        ["url"],
        ["vaulted"],
        ["t1", "t2"],
        [],
    ]
    assert done.error("broken").startswith(f"Cannot read {tmp_path}/broken.yaml, line 3: invalid YAML")
    assert "no.yaml: No such file" in done.error("missing")
    assert "404" in done.error("bad_url")
    assert "hunter2" not in done.error("broken") + done.error("bad_url")
    assert "definition, item 2, line 1 is not a Kubernetes object" in done.error("no_object")
    assert done.changed == ["folder", "url", "vaulted", "text"]


def test_templates_in_a_role(play, tmp_path, adapter):
    role = tmp_path / "roles/app"
    files = {
        "templates/plain.j2": "kind: ConfigMap\nmetadata: {name: '{{ app }}-1'}\n{% include 'part.j2' %}",
        "templates/part.j2": "data: {pattern: '\\d {{ \"{{\" }} kept }}'}\n",
        "templates/marks.j2": "kind: ConfigMap\nmetadata:\n  name: [[ app ]]-2\n",
        "templates/whole.j2": "{{ {'kind': 'ConfigMap', 'metadata': {'name': app ~ '-3'} } }}",
        "templates/empty.j2": "{% if false %}kind: ConfigMap{% endif %}",
        "templates/undefined.j2": "{{ nobody_set_this }}",
        "tasks/main.yml": json.dumps(
            [
                task(
                    "many",
                    "k8s",
                    {
                        "template": [
                            "plain.j2",
                            {"path": "marks.j2", "variable_start_string": "[[", "variable_end_string": "]]"},
                            "whole.j2",
                        ]
                    },
                ),
                task("empty", "k8s", {"template": {"path": "empty.j2"}}),
                task("undefined", "k8s", {"template": "undefined.j2"}),
                task("missing", "k8s", {"template": "no.j2"}),
            ]
        ),
    }
    for name, text in files.items():
        (role / name).parent.mkdir(parents=True, exist_ok=True)
        (role / name).write_text(text)
    done = play([], play={"roles": ["app"], "vars": {"app": "shop"}}, adapter=adapter)
    assert created(done.ok("many")) == ["shop-1", "shop-2", "shop-3"]
    assert done["many"]["result"]["results"][0]["result"]["data"] == {"pattern": "\\d {{ kept }}"}
    assert not done.ok("empty")["changed"]
    assert "'nobody_set_this' is undefined" in done.error("undefined")
    assert "template no.j2" in done.error("missing")
