"""The controller's side of kube_scheduler_info: the module fetches, and this interprets."""

from __future__ import annotations

import json
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils._kube_scheduler import build, live, text
from ..module_utils._kube_scheduler.check import form_faults
from ..module_utils._kube_scheduler.drift import drift, hide_keys
from ..module_utils._kube_scheduler.findings import Config, SchedulerError
from ..module_utils._kube_scheduler.options import INFO_OPTIONS, INFO_RULES
from ..module_utils._kube_scheduler.release import NEWEST, Release, minor_of

_MODULE = "kindred.cluster.kube_scheduler_info"
_FOR_CONTROLLER = ("config", "previous")


class InfoAction(ActionBase):
    _supports_check_mode = True

    def run(self, tmp: None = None, task_vars: Config | None = None) -> Config:
        super().run(tmp, task_vars)
        options = json.loads(json.dumps(self.validate_argument_spec(INFO_OPTIONS, **INFO_RULES)[1], default=str))
        arguments = {
            name: value for name, value in self._task.args.items() if name not in _FOR_CONTROLLER and value is not None
        }
        try:
            wanted = _wanted(options["config"])
            _check_previous(options["previous"])
            answers: Config = self._execute_module(module_name=_MODULE, module_args=arguments, task_vars=task_vars)
            return answers if answers.get("failed") else _reading(answers, wanted, options["previous"])
        except SchedulerError as error:
            return {"changed": False, "failed": True, "msg": str(error)}
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)


def _wanted(config: Any) -> Config | None:
    if config is None:
        return None
    if not isinstance(config, (str, dict)):
        raise SchedulerError("`config` is neither a mapping nor text. Give a KubeSchedulerConfiguration.")
    try:
        return hide_keys(text.load(config) if isinstance(config, str) else build.from_options(config, []))
    except SchedulerError as error:
        raise SchedulerError(f"Cannot read `config`: {error}") from None


def _check_previous(previous: Config | None) -> None:
    if previous is not None and not (isinstance(previous.get("evaluations"), dict) and "started_at" in previous):
        raise SchedulerError("`previous` is not a reading. Give the registered result of a successful earlier task.")


def _reading(answers: Config, wanted: Config | None, previous: Config | None) -> Config:
    metrics = live.samples(answers["metrics"])
    first = {sample.name: sample for sample in reversed(metrics)}
    if live.BUILD not in first or live.STARTED not in first:
        raise SchedulerError(f"/metrics lacks {live.BUILD} or {live.STARTED}. Take them out of --disabled-metrics.")
    version, started_at = first[live.BUILD].labels["git_version"], first[live.STARTED].value
    gates = {sample.labels["name"]: bool(sample.value) for sample in metrics if sample.name == live.FEATURES}
    release = Release(minor_of(version), gates)
    config = live.in_file_spelling(answers["configz"], release)
    leader = not config["leaderElection"]["leaderElect"] or bool(live.LEADER in first and first[live.LEADER].value)
    # 1.29 has no /readyz, and a standby that delays its caches is not ready until it leads.
    ready = answers["readyz"] in (200, 404) or (config.get("delayCacheUntilActive", False) and not leader)
    restarted = None if previous is None else previous["started_at"] != started_at
    earlier = None if previous is None else {} if restarted else previous["evaluations"]
    return {
        "changed": False,
        "reachable": True,
        "healthy": answers["healthz"] == 200 and ready,
        "leader": leader,
        "version": version,
        "started_at": started_at,
        "restarted": restarted,
        "config": config,
        "drift": None if wanted is None else _drift(wanted, config, release),
        "evaluations": live.evaluations(config, release, metrics, earlier),
    }


def _drift(wanted: Config, config: Config, release: Release) -> list[Config]:
    if release.minor > NEWEST:  # Its new fields are not in the live config, which has the known ones only.
        wanted = live.in_file_spelling(wanted, release)
    faults = form_faults(wanted, release)
    if faults:
        raise SchedulerError("\n".join(["`config` is malformed, so it cannot be compared:", *map(str, faults)]))
    return drift(wanted, config, release)
