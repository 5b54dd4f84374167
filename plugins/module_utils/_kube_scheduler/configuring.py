"""The controller's side of kube_scheduler_config: read, build and check. The module runs the binary and writes."""

from __future__ import annotations

import base64
import dataclasses
from typing import Any, Callable

from . import build, text
from .check import check
from .drift import drift, hide_keys
from .findings import ERROR, REFUSED, WARNING, Config, Finding, SchedulerError, refused
from .release import NEWEST, Release, minor_of


@dataclasses.dataclass
class Configuring:
    """`on_host` runs the module with the given arguments. `result` says how far a failed run got."""

    on_host: Callable[[Config], Config]
    result: Config = dataclasses.field(default_factory=lambda: {"changed": False, "findings": []})
    warnings: list[str] = dataclasses.field(default_factory=list)
    diffs: list[Config] = dataclasses.field(default_factory=list)

    def run(self, source: bytes | None, options: Config) -> None:
        result = self.result
        if source is None and options["config"] is None and options["profiles"] is None:
            raise SchedulerError("There is no config to check. Give one of: src, content, config, profiles.")
        try:
            config = _config(source, options)
        except SchedulerError as error:
            _conclude([refused("", str(error))], options, result)
            return
        verdict = self._ask_binary(config, options) if options["binary"] else {}
        release = _release(options, verdict.get("version"))
        result["kubernetes_version"] = str(release)
        self.warnings = _conclude(_findings(config, release, verdict, options), options, result)
        result.update(config=hide_keys(config), content=text.dump(hide_keys(config)))
        if options["dest"]:
            self._write(config, release, options, result)

    def _ask_binary(self, config: Config, options: Config) -> Config:
        connection = config.get("clientConnection")
        if isinstance(connection, dict):  # The binary would open the file, and reach the cluster.
            config = {**config, "clientConnection": {**connection, "kubeconfig": ""}}
        return self._on_host(
            binary=options["binary"], content=text.dump(config), feature_gates=options["feature_gates"]
        )

    def _write(self, config: Config, release: Release, options: Config, result: Config) -> None:
        file = {name: options[name] for name in ("dest", "mode", "owner", "group") if options[name] is not None}
        found = self._on_host(**file)
        result.update(changed=found["changed"], dest=found["dest"])
        diffs = [found["diff"]] if found["changed"] else []
        old, shown = _old_config(found["current"])
        if old is None or not _same(old, config, release):
            self._on_host(content=text.dump(config), **file)
            result["changed"] = True
            headers = {"before_header": found["dest"], "after_header": found["dest"]}
            diffs.insert(0, {"before": shown, "after": result["content"], **headers})
        self.diffs = diffs

    def _on_host(self, **arguments: Any) -> Config:
        answer = self.on_host(arguments)
        if answer.get("failed"):
            raise SchedulerError(f"{answer.get('msg')} {answer.get('module_stderr', '')}".strip())
        return answer


def _config(source: bytes | None, options: Config) -> Config:
    defaults = options["defaults"] or {}
    if source is not None:
        return build.with_defaults(text.load(source), defaults)
    return build.with_defaults(build.from_options(options["config"] or {}, options["profiles"] or []), defaults)


def _release(options: Config, binary_version: str | None) -> Release:
    minor = minor_of(options["kubernetes_version"] or binary_version or f"1.{NEWEST}")
    if binary_version and minor_of(binary_version) != minor:
        raise SchedulerError(
            f"`kubernetes_version` is 1.{minor}, but {options['binary']} is {binary_version}. Leave one of them out."
        )
    return Release(minor, options["feature_gates"], tuple(options["extra_plugins"] or ()))


def _findings(config: Config, release: Release, verdict: Config, options: Config) -> list[Finding]:
    findings = check(config, release, options["scheduler"])
    if verdict.get("refusal"):
        # Its words add nothing to a refusal that is already explained, with a path and a remedy.
        if not any(finding.rule == REFUSED for finding in findings):
            findings.append(refused("", f"{options['binary']} refuses the config: {verdict['refusal']}. Correct that."))
    elif verdict and release.minor > NEWEST:
        findings = [dataclasses.replace(one, severity=WARNING) if one.rule == REFUSED else one for one in findings]
    return [finding for finding in findings if finding.rule not in (options["ignore"] or ())]


def _conclude(findings: list[Finding], options: Config, result: Config) -> list[str]:
    result["findings"] = [dataclasses.asdict(finding) for finding in findings]
    fatal = [finding for finding in findings if finding.severity == ERROR or options["strict"]]
    if fatal:
        subject = options["src"] or "The scheduler config"
        raise SchedulerError("\n".join([f"{subject} fails its checks, so nothing was written:", *map(str, fatal)]))
    return list(map(str, findings))


def _old_config(current: str | None) -> tuple[Config | None, str]:
    """The config in the existing file, if it holds one, and the text that a diff may show."""
    data = base64.b64decode(current or "")
    content = data.decode(errors="replace")
    is_plain = "keydata" not in content.lower() and "\0" not in content
    try:
        old = text.load(data)
    except SchedulerError:
        return None, content if is_plain else "(not shown: it is no config, and may hold a private key)\n"
    return old, content if is_plain else text.dump(hide_keys(old))


def _same(old: Config, new: Config, release: Release) -> bool:
    if release.minor > NEWEST:  # Its defaults are not known, so every setting counts.
        return old == new
    return all(finding.rule != REFUSED for finding in check(old, release)) and not drift(new, old, release)
