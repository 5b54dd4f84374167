"""What needs a real copy of the collection: python -m tests.support.harness.collection_checks sanity|docs-lint|docs."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.harness.playbook import BIN
from tests.support.harness.programs import BUILD, ROOT

# ansible-test downloads get-pip unless its cache has it. This serves in its place, with no download but pip's own.
GET_PIP = """\
import ensurepip, pathlib, runpy, sys
sys.path.insert(0, str(next((pathlib.Path(ensurepip.__file__).parent / "_bundled").glob("pip-*.whl"))))
sys.argv[1:] = ["install", "--force-reinstall", *(word for word in sys.argv[1:] if word not in ("--no-setuptools", "--no-wheel"))]
runpy.run_module("pip", run_name="__main__")
"""


def copy_collection(target):
    """Copy the files that git tracks, or would track, into a new repository."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, target / name)
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main"], cwd=target, check=True)


def _supply_get_pip(home):
    import ansible_test

    source = (Path(ansible_test.__file__).parent / "_internal/python_requirements.py").read_text()
    version = re.search(r"pip='([\d.]+)'", source).group(1)
    cache = home / ".ansible/test/cache"
    cache.mkdir(parents=True, exist_ok=True)
    (cache / f"get_pip_{version.replace('.', '_')}.py").write_text(GET_PIP)


def sanity(copy, *paths):
    home = BUILD / "sanity-home"
    _supply_get_pip(home)
    python = "{}.{}".format(*sys.version_info)
    done = subprocess.run(
        [BIN / "ansible-test", "sanity", "--local", "--python", python, "--color", "no", *paths],
        cwd=copy,
        env={**os.environ, "HOME": str(home), "PATH": f"{BIN}:{os.environ['PATH']}"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    print(done.stdout)
    return done.returncode or int("All targets skipped" in done.stdout)


def _antsibull_docs(copy, *arguments):
    env = {**os.environ, "ANSIBLE_COLLECTIONS_PATH": str(copy.parents[2]), "PATH": f"{BIN}:{os.environ['PATH']}"}
    return subprocess.run([BIN / "antsibull-docs", *arguments], env=env, check=False).returncode


def docs_lint(copy):
    options = ["--plugin-docs", "--skip-rstcheck", "--validate-collection-refs=self"]
    return _antsibull_docs(copy, "lint-collection-docs", *options, copy)


def docs(copy):
    """Render the reference and the guides. The copy is Sphinx's source, so that the guides' relative links hold."""
    reference, html = copy / "reference", BUILD / "html"
    reference.mkdir(mode=0o700)
    options = ["--use-current", "--squash-hierarchy", "--fail-on-error", "--dest-dir", reference]
    if failed := _antsibull_docs(copy, "collection", *options, "kindred.cluster"):
        return failed
    shutil.copy(copy / "docs/docsite/index.rst", copy)
    shutil.rmtree(html, ignore_errors=True)
    options = ["--quiet", "--fail-on-warning", "--conf-dir", copy / "docs/docsite", "--doctree-dir", copy / ".doctrees"]
    failed = subprocess.run([BIN / "sphinx-build", *options, copy, html], check=False).returncode
    if not failed:
        print(f"Open {html / 'index.html'}")
    return failed


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        collection = Path(scratch, "ansible_collections/kindred/cluster")
        copy_collection(collection)
        sys.exit({"sanity": sanity, "docs-lint": docs_lint, "docs": docs}[sys.argv[1]](collection, *sys.argv[2:]))
