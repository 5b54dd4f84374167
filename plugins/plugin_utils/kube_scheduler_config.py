"""The controller's side of kube_scheduler_config: read, build and check. The module runs the binary and writes."""

from __future__ import annotations

import base64
import dataclasses
import json
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleError
from ansible.module_utils.parsing.convert_bool import boolean
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils._kube_scheduler import build, text
from ..module_utils._kube_scheduler.check import check
from ..module_utils._kube_scheduler.drift import drift, hide_keys
from ..module_utils._kube_scheduler.findings import ERROR, REFUSED, WARNING, Config, Finding, SchedulerError, refused
from ..module_utils._kube_scheduler.options import CONFIG_OPTIONS, CONFIG_RULES
from ..module_utils._kube_scheduler.release import NEWEST, Release, minor_of

_MODULE = "kindred.cluster.kube_scheduler_config"
# The host expands its own paths.
_OPTIONS = {**CONFIG_OPTIONS, **{name: {"type": "str"} for name in ("dest", "src", "binary")}}


class ConfigAction(ActionBase):
    _supports_check_mode = True

    def run(self, tmp: None = None, task_vars: Config | None = None) -> Config:
        super().run(tmp, task_vars)
        self._task_vars = task_vars
        result: Config = {"changed": False, "findings": []}
        options = self.validate_argument_spec(_OPTIONS, **CONFIG_RULES)[1]
        try:
            self._run(json.loads(json.dumps(options, default=str)), result)
        except SchedulerError as error:
            result.update(failed=True, msg=str(error))
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        return result

    def _run(self, options: Config, result: Config) -> None:
        source = self._source(options)
        try:
            config = _config(source, options)
        except SchedulerError as error:
            _conclude([refused("", str(error))], options, result)
            return
        verdict = self._ask_binary(config, options) if options["binary"] else {}
        release = _release(options, verdict.get("version"))
        result["kubernetes_version"] = str(release)
        _conclude(_findings(config, release, verdict, options), options, result)
        result.update(config=hide_keys(config), content=text.dump(hide_keys(config)))
        if options["dest"]:
            self._write(config, release, options, result)

    def _source(self, options: Config) -> bytes | None:
        if options["src"] is not None:
            try:
                return Path(self._loader.get_real_file(self._find_needle("files", options["src"]))).read_bytes()
            except (AnsibleError, OSError) as error:
                raise SchedulerError(f"Cannot read `src` on the controller: {error}") from None
            finally:
                self._loader.cleanup_all_tmp_files()  # The plain text of a vaulted file.
        if options["content"] is not None:
            return str(options["content"]).encode()
        if options["config"] is None and options["profiles"] is None:
            raise SchedulerError("There is no config to check. Give one of: src, content, config, profiles.")
        return None

    def _ask_binary(self, config: Config, options: Config) -> Config:
        connection = config.get("clientConnection")
        if isinstance(connection, dict):  # The binary would open the file, and reach the cluster.
            config = {**config, "clientConnection": {**connection, "kubeconfig": ""}}
        return self._on_host(binary=options["binary"], content=text.dump(config), feature_gates=_gates(options))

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
        if self._task.diff and diffs:
            result["diff"] = diffs[0] if len(diffs) == 1 else diffs

    def _on_host(self, **arguments: Any) -> Config:
        answer: Config = self._execute_module(module_name=_MODULE, module_args=arguments, task_vars=self._task_vars)
        if answer.get("failed"):
            raise SchedulerError(f"{answer.get('msg')} {answer.get('module_stderr', '')}".strip())
        return answer


def _config(source: bytes | None, options: Config) -> Config:
    defaults = options["defaults"] or {}
    if source is not None:
        return build.with_defaults(text.load(source), defaults)
    return build.with_defaults(build.from_options(options["config"] or {}, options["profiles"] or []), defaults)


def _gates(options: Config) -> dict[str, bool]:
    try:
        return {gate: boolean(state) for gate, state in (options["feature_gates"] or {}).items()}
    except TypeError:
        raise SchedulerError("`feature_gates` has a value that is not a boolean. Give true or false.") from None


def _release(options: Config, binary_version: str | None) -> Release:
    minor = minor_of(options["kubernetes_version"] or binary_version or f"1.{NEWEST}")
    if binary_version and minor_of(binary_version) != minor:
        raise SchedulerError(
            f"`kubernetes_version` is 1.{minor}, but {options['binary']} is {binary_version}. Leave one of them out."
        )
    return Release(minor, _gates(options), tuple(options["extra_plugins"] or ()))


def _findings(config: Config, release: Release, verdict: Config, options: Config) -> list[Finding]:
    findings = check(config, release, options["scheduler"])
    if verdict.get("refusal"):
        # Its words add nothing to a refusal that is already explained, with a path and a remedy.
        if not any(finding.rule == REFUSED for finding in findings):
            findings.append(refused("", f"{options['binary']} refuses the config: {verdict['refusal']}. Correct that."))
    elif verdict and release.minor > NEWEST:
        findings = [dataclasses.replace(one, severity=WARNING) if one.rule == REFUSED else one for one in findings]
    return [finding for finding in findings if finding.rule not in (options["ignore"] or ())]


def _conclude(findings: list[Finding], options: Config, result: Config) -> None:
    result["findings"] = [dataclasses.asdict(finding) for finding in findings]
    fatal = [finding for finding in findings if finding.severity == ERROR or options["strict"]]
    if fatal:
        subject = options["src"] or "The scheduler config"
        raise SchedulerError("\n".join([f"{subject} fails its checks, so nothing was written:", *map(str, fatal)]))
    for finding in findings:
        Display().warning(str(finding))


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
