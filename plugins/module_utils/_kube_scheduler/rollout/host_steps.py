"""The steps of a rollout on a kubeadm or service host, as the controller takes them."""

from __future__ import annotations

import base64
import contextlib
import dataclasses
import json
import os
import re
import time
from typing import Any, Callable

from ..._base import progress
from ..._base.data import dig
from ..._base.wording import some
from .. import build, text
from ..effective import effective
from ..findings import WARNING, Config, Finding, SchedulerError
from ..reading import reading
from . import checks, flags, static_pod
from .host_side import KUBEADM_KUBECONFIG
from .undoing import LEAST_ROLLBACK_SECONDS

# Of one module run, so that no connection stays silent for long.
_LONGEST_WAIT_SECONDS = 15


@dataclasses.dataclass
class _Wanted:
    """What to write, and what `check` returns of it. A file that is right already has no content here."""

    config: str | None = None
    manifest: Config | None = None
    diffs: list[Config] = dataclasses.field(default_factory=list)
    values: Config = dataclasses.field(default_factory=dict)


@dataclasses.dataclass
class HostSteps:
    """`ask` sends a request to HostSide, and `judge` runs the binary on the host. `source` is the content of `src`."""

    host: str
    options: Config
    source: bytes | None
    ask: Callable[..., Config]
    judge: Callable[[Config], Config]
    warn: checks.Warn
    check_mode: bool = False

    def take(self) -> Config:
        options = self.options
        _check_options(options)
        if options["step"] == "check":
            return self._check()
        if "expected" not in (options["plan"] or {}):
            raise SchedulerError("This step needs `plan`. Give the registered result of the step `check`.")
        if self.check_mode:
            return {"changed": False, "skipped": True, "msg": "In check mode the step `check` predicts the rollout."}
        steps = (self._write, self._verify, self._restore, self._verify_restored, self._finish)
        return {"changed": False, **{step.__name__[1:]: step for step in steps}[options["step"]](options["plan"])}

    def _check(self) -> Config:
        seen = self.ask("inspect")
        scheduler, wanted = seen["scheduler"], self._wanted(seen, None)
        is_stale = bool(wanted.diffs) or not scheduler["healthy"] or bool(_drift(scheduler, wanted.values["expected"]))
        is_due = is_stale or seen["unfinished"]
        served = dig(scheduler, "config", "profiles")
        result = {
            **wanted.values,
            "changed": self.check_mode and is_due,
            "due": is_due,
            "restart": is_stale,
            "unfinished": seen["unfinished"],
            "healthy": scheduler["healthy"],
            "started_at": scheduler["started_at"],
            "served_profiles": served and [profile["schedulerName"] for profile in served],
            "config_path": self.options["config_path"],
        }
        if result["changed"]:
            news = "The scheduler would be restarted." if is_stale else "An unfinished rollout would be completed."
            result.update(msg=news, diff=wanted.diffs)
        return result

    def _write(self, plan: Config) -> Config:
        if not plan["restart"]:
            return {"replaced": None}
        seen = self.ask("inspect")
        wanted = self._wanted(seen, plan["found"])
        self.ask("write", config=wanted.config, manifest=wanted.manifest and static_pod.restarting(wanted.manifest))
        return {"changed": True, "diff": wanted.diffs, "replaced": seen["scheduler"]["started_at"]}

    def _verify(self, plan: Config) -> Config:
        seconds, replaced = self.options["timeout"], dig(self.options, "previous", "replaced")
        deadline = time.monotonic() + seconds
        is_there, scheduler = self._wait(replaced, deadline)
        if is_there and replaced is None and _drift(scheduler, plan["expected"]):
            # It was down at the write, so this may be a last start with the old files.
            is_newer, newer = self._wait(scheduler["started_at"], deadline)
            scheduler = newer if is_newer else scheduler
        if not is_there:
            raise SchedulerError(
                f"No new and healthy scheduler ran after {seconds} s. {self._state(scheduler, replaced)}"
            )
        if drift := _drift(scheduler, plan["expected"]):
            raise SchedulerError(
                f"The scheduler runs with other settings: {_describe(drift)}. "
                "See that its --config flag names the role's file, and that no other flag overrides these."
            )
        return {"leader": scheduler["leader"]}

    def _restore(self, plan: Config) -> Config:
        done = self.ask("restore")
        if not done["unfinished"]:
            return {"log": ""}
        running = done["scheduler"]["started_at"]
        is_pod = self.options["setup"] == "kubeadm"
        never_restarted = is_pod and running is not None and running == plan["started_at"] and not plan["unfinished"]
        stays = never_restarted or (is_pod and self.options["manifest_path"] not in done["restored"])
        return {"changed": True, "log": done["log"], "replaced": None if stays else running}

    def _verify_restored(self, plan: Config) -> Config:
        outcome = "The old files are back, but the scheduler was not healthy before the rollout either."
        if plan["healthy"] or plan["unfinished"]:
            seconds = max(self.options["timeout"], LEAST_ROLLBACK_SECONDS)
            replaced = dig(self.options, "previous", "replaced")
            is_there, scheduler = self._wait(replaced, time.monotonic() + seconds)
            late = f"did not run again within {seconds} s. {self._state(scheduler, replaced)}"
            if not is_there and self.options["setup"] == "service":
                raise SchedulerError(f"The old files are back, but the old scheduler {late}")
            outcome = "The scheduler is healthy with its old files."
            if not is_there:
                outcome = f"The old files are back and the rest is up to the kubelet, but the OLD SCHEDULER {late}"
            elif scheduler["started_at"] == plan["started_at"]:
                outcome += " It was never restarted."
        self.ask("finish")
        return {"changed": True, "msg": outcome}

    def _finish(self, plan: Config) -> Config:
        if unproven := self.options["unproven"]:
            self.warn(
                f"No canary proved the scheduler on {some(unproven)}, since only the leader schedules. A config that "
                "binds no Pod would show only after the next election. kube_scheduler_hand_over makes each host lead in turn."
            )
        return {"changed": bool(plan["due"] and self.ask("finish")["unfinished"])}

    def _wanted(self, seen: Config, found: Config | None) -> _Wanted:
        options, wanted = self.options, _Wanted()
        path, pod = options["config_path"], None
        if options["setup"] == "kubeadm":
            pod = static_pod.StaticPod(base64.b64decode(seen["files"]["manifest"]), options["manifest_path"])
        given = pod.flags if pod else _without_variables(flags.parse(seen["command"]))
        found = found or {
            "version": (pod and pod.version) or seen["scheduler"].get("version"),
            "kubeconfig": _kubeconfig(seen, given, is_pod=pod is not None),
        }

        def on_host(arguments: Config) -> Config:
            if "binary" in arguments:
                return self.judge(arguments)
            wanted.config = arguments.get("content")  # It is written later, once the old files are kept.
            return {"changed": False, "dest": path, "current": seen["files"]["config"]}

        connection = {"clientConnection": {"kubeconfig": found["kubeconfig"]}} if found["kubeconfig"] else {}
        work, release = checks.configure(
            self.source,
            options,
            on_host,
            self.warn,
            dest=path,
            scheduler="main",
            kubernetes_version=options["kubernetes_version"] or (None if options["binary"] else found["version"]),
            feature_gates={**flags.feature_gates(given), **options["feature_gates"]},
            defaults=build.with_defaults(flags.as_defaults(given), connection),
        )
        config, place = work.result["config"], options["manifest_path"] if pod else f"The unit {options['service']}"
        if found["kubeconfig"] is None and not dig(config, "clientConnection", "kubeconfig"):
            raise SchedulerError(
                f"The scheduler is down, and neither {path} nor its unit names its kubeconfig. "
                "Give clientConnection.kubeconfig in the config."
            )
        findings = list(flags.conflicts(config, release, given, place))
        if not pod and given.get("config") and os.path.normpath(given["config"]) != os.path.normpath(path):
            message = f"{place} has --config={given['config']}, but the config goes to {path}. Make them the same file."
            findings.append(Finding(WARNING, flags.RULE, "", message))
        findings = checks.report(findings, options["ignore"], self.warn)
        expected, wanted.diffs = flags.as_overridden(config, given), work.diffs
        if pod:
            wanted.manifest = pod.with_config(path)
            if wanted.manifest != pod.pod:
                after = text.dump(wanted.manifest, header="")
                wanted.diffs.append({"before": pod.text, "after": after, "before_header": place, "after_header": place})
        full = effective(expected, release)
        wanted.values = {
            "found": found,
            "expected": expected,
            "kubernetes_version": str(release),
            "findings": work.result["findings"] + [dataclasses.asdict(finding) for finding in findings],
            "profiles": [profile["schedulerName"] for profile in full["profiles"]],
            "lease": {key: full["leaderElection"][f"resource{key.title()}"] for key in ("name", "namespace")},
        }
        return wanted

    def _wait(self, replaced: float | None, deadline: float) -> tuple[bool, Config]:
        with progress.waiting(lambda: f"the scheduler on {self.host} to restart and be healthy"):
            while True:
                seconds = min(deadline - time.monotonic(), _LONGEST_WAIT_SECONDS)
                answer = self.ask("wait", replaced=replaced, seconds=seconds)
                if answer["is_there"] or time.monotonic() >= deadline:
                    return answer["is_there"], answer["scheduler"]

    def _state(self, scheduler: Config, replaced: float | None) -> str:
        if scheduler["started_at"] is None:
            return str(scheduler["why"])
        if scheduler["started_at"] != replaced:
            return "It runs, but its /healthz or /readyz fails."
        if self.options["setup"] == "kubeadm":
            return "The kubelet has not acted on the manifest, and the earlier process still runs. Check the kubelet."
        return f"The earlier process still runs. Check that the service {self.options['service']} is this scheduler."


def _describe(drift: list[Config]) -> str:
    return "; ".join(f"{one['path']} is {json.dumps(one['live'])}, not {json.dumps(one['wanted'])}" for one in drift)


def _without_variables(given: dict[str, str]) -> dict[str, str]:
    return {flag: value for flag, value in given.items() if "$" not in value}


def _drift(scheduler: Config, expected: Config) -> Any:
    return reading(scheduler["answers"], expected, None)["drift"]


def _kubeconfig(seen: Config, given: dict[str, str], is_pod: bool) -> str | None:
    """With --config the scheduler ignores --kubeconfig, so the file must name it. Empty if it needs none."""
    if is_pod and given.get("kubeconfig"):
        return given["kubeconfig"]
    if "config" in seen["scheduler"]:
        return dig(seen["scheduler"], "config", "clientConnection", "kubeconfig") or ""
    candidates = [
        *(_named_in(base64.b64decode(seen["files"][name] or "")) for name in ("last_good_config", "config")),
        given.get("kubeconfig"),
        "" if "master" in given else None,
        KUBEADM_KUBECONFIG if seen["has_kubeadm_kubeconfig"] else None,
        given.get("authentication-kubeconfig") or None,
    ]
    return next((path for path in candidates if path is not None), None)


def _named_in(content: bytes) -> str | None:
    with contextlib.suppress(SchedulerError):
        return dig(text.load(content), "clientConnection", "kubeconfig") or None
    # The scheduler may be down because its file is no longer YAML.
    line = re.search(r"""^[^#\n]*\bkubeconfig["']?: *["']?(/[^\s"',}]+)""", content.decode(errors="replace"), re.M)
    return line[1] if line else None


def _check_options(options: Config) -> None:
    if options["step"] in ("check", "write"):
        checks.require_one_source(bool(options["src"]), options)
    paths = [options[name] for name in ("config_path", "state_dir", "manifest_path")]
    if not all(path.startswith("/") for path in paths):
        raise SchedulerError("config_path, state_dir and manifest_path must start with '/'.")
    manifests = os.path.dirname(os.path.normpath(paths[2])) + "/"
    if options["setup"] == "kubeadm" and any(f"{os.path.normpath(path)}/".startswith(manifests) for path in paths[:2]):
        raise SchedulerError(f"A kubelet runs every file in {manifests}. Put config_path and state_dir elsewhere.")
    if options["timeout"] < 1:
        raise SchedulerError("timeout must be at least 1.")
