"""Repositories, registries, downloads, rendering and plugins."""

from __future__ import annotations

import json
import subprocess
import urllib.parse
from pathlib import Path

import pytest
import yaml

from plugins.module_utils._sandbox.certificates import Authority
from tests.support.judges.helm import SECRET, only, write_chart, write_files
from tests.support.stand_ins.chart_servers import PASSWORD, USER, ChartRepository, Registry, SecureRepository

pytestmark = pytest.mark.once

LOGIN = {"username": USER, "password": PASSWORD}


@pytest.fixture
def repository(tmp_path, helm, chart):
    with ChartRepository(tmp_path / "repository", [PASSWORD, "second"]) as server:
        server.publish(helm, chart)
        yield server
    assert not any("w@rd" in call or "w%40rd" in call for call in helm.calls())


@pytest.fixture
def registry(tmp_path, helm):
    with Registry(tmp_path / "registry", [PASSWORD, "second"]) as server:
        yield server
    assert not any("w@rd" in call for call in helm.calls())


def changes(call, **arguments):
    """What a check, a run, a second check and a second run report."""
    return [call(**arguments, check_mode=check_mode)["changed"] for check_mode in (True, False, True, False)]


ONCE = [True, True, False, False]


def test_a_repository_is_added_changed_and_removed(module, repository, helm):
    def entry(**arguments):
        return module("helm_repository", **{"name": "ours", "url": repository.url, **arguments})

    assert "Check the user name and the password" in entry(fails=True)["msg"]
    assert changes(entry, **LOGIN) == ONCE
    assert not entry(url=f"{repository.url}/")["changed"] and not entry(**LOGIN, force=True)["changed"]
    assert "Set force_update" in entry(url=f"{repository.url}/other", fails=True)["msg"]
    assert entry(username=USER, password="second")["diff"]["after"]["password"] == "(hidden, changed)"
    assert entry(**LOGIN, url=f"{repository.url}/other", force=True)["changed"]
    assert helm.json("repo", "list") == [{"name": "ours", "url": f"{repository.url}/other"}]
    assert changes(entry, state="absent") == ONCE


def test_a_release_from_a_repository(release, module, repository, helm, chart, greeting):
    with_login = repository.url.replace("//", f"//{USER}:{urllib.parse.quote(PASSWORD, safe='')}@")
    installed = release(chart_ref="shop", chart_repo_url=with_login, chart_version="1.0.0")
    assert installed["changed"] and "w%40rd" not in json.dumps(installed)
    module("helm_repository", name="ours", url=repository.url, **LOGIN)
    for reference in ("ours/shop", f"{with_login}/shop-1.0.0.tgz", chart):
        assert not release(chart_ref=reference)["changed"]
    assert "Check the chart's name and version" in release(chart_ref="ours/shpo", fails=True)["msg"]
    repository.publish(helm, write_chart(chart, {"values.yaml": "greeting: republished\n"}))
    assert release(chart_ref="ours/shop", chart_version="1.0.0", update_repo_cache=True)["changed"]
    assert greeting() == "republished"
    repository.passwords = ["revoked"]
    assert "401" in release(chart_ref="ours/shop", update_repo_cache=True, fails=True)["msg"]


def test_a_registry(module, release, registry, helm, chart, tmp_path):
    def session(**arguments):
        return module(
            "helm_registry_auth", **{"host": f"oci://{registry.host}/charts", "plain_http": True, **arguments}
        )

    source = {"chart_ref": registry.publish(helm, chart), "plain_http": True}
    assert "Check the user name" in release(**source, fails=True)["msg"]
    assert module("helm_pull", **source, **LOGIN, destination=str(tmp_path / "pulled"))["changed"]
    assert "Cannot log in" in session(username=USER, password="wrong", fails=True)["msg"]
    assert changes(session, **LOGIN) == ONCE
    assert session(username=USER, password="second")["changed"]
    assert changes(release, **source, chart_version="1.0.0") == ONCE
    assert "Check the chart's name" in release(**source, chart_version="9.9.9", fails=True)["msg"]
    rendered = module("helm_template", **source)["stdout"]
    assert [body["kind"] for body in yaml.safe_load_all(rendered)] == ["ConfigMap"]
    assert changes(session, state="absent") == ONCE


def test_a_pull_writes_only_what_differs(module, repository, helm, chart, tmp_path):
    folder = tmp_path / "new/vendor"

    def pull(**arguments):
        given = {"chart_ref": "shop", "repo_url": repository.url, "destination": str(folder), **LOGIN}
        return module("helm_pull", **{**given, **arguments})

    assert changes(pull) == ONCE
    assert (folder / "shop-1.0.0.tgz").read_bytes() == (repository.folder / "shop-1.0.0.tgz").read_bytes()
    assert changes(pull, untar_chart=True, chart_version="1.0.0") == ONCE
    (folder / "shop/mine").write_text("an edit")
    assert not pull(untar_chart=True)["changed"] and (folder / "shop/mine").exists()
    assert changes(pull, untar_chart=True, force=True) == ONCE and not (folder / "shop/mine").exists()
    repository.publish(helm, write_chart(chart, version="2.0.0"))
    assert pull(untar_chart=True)["changed"] and "2.0.0" in (folder / "shop/Chart.yaml").read_text()
    (folder / "shop/Chart.yaml").unlink()
    assert "is not the chart shop" in pull(untar_chart=True, fails=True)["msg"]
    assert sorted(path.name for path in folder.iterdir()) == ["shop", "shop-1.0.0.tgz"]


@only("helm-3")
def test_a_login_goes_together_with_the_trust_in_the_repository(module, helm, chart, tmp_path):
    def pull(folder, **arguments):
        return module("helm_pull", destination=str(tmp_path / folder), **LOGIN, **arguments)

    authority = Authority(tmp_path)
    with SecureRepository(tmp_path / "repository", [PASSWORD], authority=authority, name="charts") as server:
        server.publish(helm, chart)
        assert "Let this host trust" in pull("one", chart_ref="shop", url=server.url, fails=True)["msg"]
        assert pull("one", chart_ref="shop", url=server.url, chart_ca_cert=str(authority.path))["changed"]
        options = [f"--ca-file={authority.path}", f"--username={USER}", "--password-stdin"]
        helm("repo", "add", "ours", server.url, *options, stdin=PASSWORD)
        assert pull("two", chart_ref="ours/shop")["changed"]


def test_rendering(module, chart, tmp_path):
    def render(**arguments):
        return module("helm_template", chart_ref=chart, name="web", **arguments)

    write_files(chart, {"templates/secret.yaml": SECRET})
    text = render(values={"password": "hunter2"}, show_only=["templates/secret.yaml"])
    assert yaml.safe_load(text["stdout"])["stringData"] == {"password": "hunter2"} and not text["changed"]
    assert changes(render, output_dir=str(tmp_path / "out")) == ONCE
    written = render(output_dir=str(tmp_path / "out"), values={"password": "hunter2"})
    assert "hunter2" in (tmp_path / "out/shop/templates/secret.yaml").read_text()
    assert [diff["after_header"] for diff in written["diff"]] == ["Secret web-shop"] and "hunter2" not in str(written)


def plugin(folder, version, hook="true"):
    text = f"name: hello\nversion: {version}\ndescription: Says hello\ncommand: echo hi\nhooks: {{install: '{hook}'}}\n"
    return write_files(folder, {"plugin.yaml": text})


def test_a_plugin_from_a_folder(module, tmp_path):
    def manage(**arguments):
        return module("helm_plugin", **arguments)

    def listed():
        return module("helm_plugin_info")["plugin_list"]

    assert "There is no plugin at" in manage(plugin_path=str(tmp_path), fails=True)["msg"]
    assert changes(manage, plugin_path=plugin(tmp_path / "one", "1.0.0")) == ONCE
    manage(plugin_path=plugin(tmp_path / "broken", "2.0.0", "false"), fails=True)
    assert listed() == [{"name": "hello", "version": "1.0.0", "description": "Says hello"}]
    assert manage(plugin_path=plugin(tmp_path / "two", "2.0.0"))["changed"] and listed()[0]["version"] == "2.0.0"
    assert not manage(plugin_name="hello", state="latest")["changed"]
    assert changes(manage, plugin_name="hello", state="absent") == ONCE
    assert listed() == [] and Path(tmp_path, "two/plugin.yaml").exists()


def test_a_plugin_from_git(module, tmp_path, helm):
    origin = tmp_path / "served/helm-hello.git"

    def commit(version):
        plugin(origin, version)
        for words in ("init -q", "add .", f"commit -qm {version}", f"tag v{version}", "update-server-info"):
            git = ["git", "-C", origin, "-c", "user.name=t", "-c", "user.email=t@example.com"]
            subprocess.run([*git, *words.split()], check=True, capture_output=True)

    class GitServer(ChartRepository):
        def serve(self, request):
            path = origin / ".git" / request.path.partition("?")[0].partition(".git/")[2]
            request.reply(*((200, path.read_bytes()) if path.is_file() else (404,)))

    def manage(**arguments):
        return module("helm_plugin", verify=False, **arguments)

    commit("1.0.0")
    with GitServer(origin) as server:
        url = f"{server.url}/helm-hello.git"
        assert changes(manage, plugin_path=url) == ONCE
        assert not manage(plugin_name="hello", state="latest")["changed"]
        commit("1.1.0")
        assert manage(plugin_name="hello", state="latest")["diff"]["after"]["version"] == "1.1.0"
        assert changes(manage, plugin_path=url, plugin_version="v1.0.0") == ONCE
    assert "1.0.0" in helm("plugin", "list")


@only("helm-4")
def test_a_login_in_a_key_chain_is_recognised(module, registry, helm, tmp_path, monkeypatch):
    helper = (
        '#!/bin/sh\ncase $1 in store) cat > "$0.kept";; get) cat "$0.kept" || exit 1;; erase) rm "$0.kept";; esac\n'
    )
    Path(write_files(tmp_path, {"docker-credential-test": helper}), "docker-credential-test").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    write_files(helm.variables["HELM_CONFIG_HOME"], {"registry/config.json": '{"credsStore": "test"}'})

    def session(**arguments):
        return module("helm_registry_auth", host=registry.host, plain_http=True, **arguments)

    assert changes(session, **LOGIN) == ONCE and changes(session, state="absent") == ONCE
