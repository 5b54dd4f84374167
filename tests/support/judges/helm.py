"""The real helm with folders of its own, and charts to give it."""

from __future__ import annotations

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.support.harness import programs

VERSIONS = ("helm-3", "helm-4")

SETTINGS = """\
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-{{ .Chart.Name }}
data:
  greeting: {{ .Values.greeting | quote }}
"""
SECRET = """\
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}-{{ .Chart.Name }}
stringData:
  password: {{ .Values.password | default "none" | quote }}
"""
RANDOM = """\
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-{{ .Chart.Name }}-random
data:
  random: {{ randAlphaNum 16 | quote }}
  time: {{ now | unixEpoch | quote }}
"""
HOOK = """\
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-hook
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
data:
  greeting: {{ .Values.greeting | quote }}
"""
WORKLOAD = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      hostNetwork: false
      tolerations: []
      containers:
        - name: web
          image: {{ .Values.image | default "web" }}
          resources: {requests: {cpu: 0.5, memory: 1024Mi}}
"""


def only(version):
    """Marks a test of what does not depend on the version of helm."""
    return pytest.mark.parametrize("version", [version])


def write_files(folder, files):
    for name, text in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return str(folder)


def write_chart(folder, files=None, **metadata):
    """A chart named after its folder. `files` are laid over a ConfigMap's template and its values."""
    chart = {"apiVersion": "v2", "name": Path(folder).name, "version": "1.0.0", "appVersion": "7.1", **metadata}
    basics = {"Chart.yaml": json.dumps(chart), "values.yaml": "greeting: hello\n", "templates/settings.yaml": SETTINGS}
    return write_files(folder, {**basics, **(files or {})})


class Helm:
    """`variables` keep all that helm stores below `folder`. `path` is a script that notes each call and runs helm."""

    def __init__(self, version, folder, kubeconfig=None):
        self.major = int(version[-1])
        self.folder = Path(folder)
        self.program = programs.program(version, "helm")
        self.path = self.folder / "bin/helm"
        self._log = self.folder / "calls"
        write_files(self.folder, {"bin/helm": f'#!/bin/sh\necho "$*" >> {self._log}\nexec {self.program} "$@"\n'})
        self.path.chmod(0o755)
        folders = ("HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME", "KUBECACHEDIR", "DOCKER_CONFIG", "TMPDIR")
        self.variables = {name: str(self.folder / name.lower()) for name in folders}
        self.variables["KUBECONFIG"] = str(kubeconfig or self.folder / "no-kubeconfig")
        self.temporary = Path(self.variables["TMPDIR"])
        self.temporary.mkdir()

    def __call__(self, *arguments, check=True, stdin=""):
        command = [self.program, *map(str, arguments)]
        variables = {**os.environ, **self.variables}
        done = subprocess.run(command, env=variables, input=stdin, capture_output=True, text=True, check=False)
        assert not check or done.returncode == 0, done.stderr
        return done.stdout

    def json(self, *arguments):
        return json.loads(self(*arguments, "--output=json"))

    def package(self, chart, destination):
        return self("package", chart, "--destination", destination).strip().rpartition(": ")[2]

    def calls(self):
        """The command lines that `path` got since the last look."""
        lines = self._log.read_text().splitlines() if self._log.exists() else []
        self._log.unlink(missing_ok=True)
        return lines
