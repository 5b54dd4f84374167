"""All that can be known about a second scheduler before the first write."""

from __future__ import annotations

import contextlib
import json
import re

from ..._base.data import Json, dig
from ..._base.wording import some
from ..._client.errors import ApiError
from ..._operations.cluster import Cluster
from .. import binary
from ..findings import Config, SchedulerError
from . import checks, flags, node_check, objects
from .second_objects import CONFIG_KEY, KUBECONFIG, LABEL, SecondObjects, config_map_of


def checked(cluster: Cluster, options: Config, source: bytes | None) -> SecondObjects:
    checks.require_one_source(source is not None, options)
    given = _extra_flags(options["extra_args"])
    image = options["image"] or f"registry.k8s.io/kube-scheduler:v{_full_version(cluster, options)}"
    tag = re.search(r":v(1\.\d+)\.", image)
    defaults = {"leaderElection": {"resourceName": options["name"], "resourceNamespace": options["namespace"]}}
    if options["kubeconfig_secret"]:
        defaults["clientConnection"] = {"kubeconfig": KUBECONFIG}
    work, release = checks.configure(
        source,
        options,
        lambda arguments: binary.verdict(**arguments),
        cluster.warn,
        scheduler="second",
        kubernetes_version=tag[1] if tag else options["kubernetes_version"],
        feature_gates={**options["feature_gates"], **flags.feature_gates(given)},
        defaults=defaults,
    )
    wanted = SecondObjects(options, work.result["config"], release, image)
    if options["replicas"] > 1 and not wanted.election["leaderElect"]:
        raise SchedulerError(
            "Without leader election all replicas would schedule at once. Turn it on, or run one replica."
        )
    if any(dig(extender, "tlsConfig", "keyData") for extender in wanted.config.get("extenders") or []):
        raise SchedulerError("An extender's keyData would be stored in a ConfigMap. Mount a Secret and give keyFile.")
    findings = [*flags.conflicts(wanted.config, release, given, "extra_args")]
    findings += node_check.findings(cluster, wanted.config, release) or []
    checks.report(findings, options["ignore"], cluster.warn)
    _refuse_shared_profiles(cluster, wanted)
    return wanted


def lacks_prerequisites(cluster: Cluster, wanted: SecondObjects) -> bool:
    """Fails if so, except in check mode, where an earlier task may be the one that creates them."""
    options = wanted.options
    namespaces = dict.fromkeys((options["namespace"], wanted.election["resourceNamespace"]))
    missing = [f"The namespace {name}" for name in namespaces if objects.is_missing(cluster, "Namespace", None, name)]
    secret = options["kubeconfig_secret"]
    if secret and not missing and objects.is_missing(cluster, "Secret", options["namespace"], secret):
        missing.append(f"The Secret {options['namespace']}/{secret}")
    for subject in missing:
        if not cluster.check_mode:
            raise SchedulerError(f"{subject} does not exist, so nothing was written. Create it, or correct its name.")
        cluster.warn(f"{subject} does not exist. Check mode assumes that an earlier task creates it.")
    return bool(missing)


def profiles_of(cluster: Cluster, deployment: Json) -> list[str]:
    """Those that one of the role's Deployments serves."""
    name = config_map_of(deployment)
    config_map = name and objects.get(cluster, "v1", "ConfigMap", deployment["metadata"]["namespace"], name)
    with contextlib.suppress(ValueError, LookupError, TypeError):  # Someone has replaced the role's ConfigMap.
        return [profile["schedulerName"] for profile in json.loads(dig(config_map, "data", CONFIG_KEY))["profiles"]]
    return []


def _refuse_shared_profiles(cluster: Cluster, wanted: SecondObjects) -> None:
    try:
        deployments = objects.labelled(cluster, "apps/v1", "Deployment", None, LABEL)
        served = {
            f"{one['metadata']['namespace']}/{one['metadata']['name']}": set(profiles_of(cluster, one))
            for one in deployments
            if one["spec"].get("replicas") != 0 and "deletionTimestamp" not in one["metadata"]
        }
    except ApiError:  # The user may not look into other namespaces.
        return
    own = served.pop(f"{wanted.options['namespace']}/{wanted.options['name']}", set())
    for other, profiles in served.items():
        if shared := profiles.intersection(wanted.profiles):
            message = (
                f"The scheduler {other} already serves the profile {some(sorted(shared))}, and two schedulers would "
                "race for its Pods. Rename the profile, or remove that scheduler."
            )
            if shared - own:
                raise SchedulerError(message)
            cluster.warn(message)  # It was so before, and this run must not be kept from other changes.


def _extra_flags(words: list[str]) -> dict[str, str]:
    given = flags.parse(words)
    if "config" in given:
        raise SchedulerError("extra_args has --config, which would replace the checked config. Remove it.")
    if not re.fullmatch(r"[1-9][0-9]{0,4}", given.get("secure-port", "1")):
        raise SchedulerError("The Pod's probes need the secure port. Give --secure-port a port number, or remove it.")
    return given


def _full_version(cluster: Cluster, options: Config) -> str:
    pattern = re.compile(r"\d+\.\d+\.\d+")
    found = pattern.search(options["kubernetes_version"] or "") or pattern.search(
        str(cluster.version.get("gitVersion"))
    )
    if not found:
        raise SchedulerError("The API server does not tell its version. Give the scheduler's image.")
    return found[0]
