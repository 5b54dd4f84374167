"""Read a config file as the scheduler does, and write one that it reads back the same."""

from __future__ import annotations

import contextlib
import json
from typing import Any

from .._base import documents, scalars
from .._base.errors import Failure
from .findings import Config, SchedulerError

with contextlib.suppress(ImportError):  # Only the controller reads and writes YAML, and ansible-core brings it.
    import yaml

_HEADER = "# Written by Ansible (kindred.cluster.kube_scheduler_config). Edits here are lost.\n"


def load(content: str | bytes) -> Config:
    try:
        text = content if isinstance(content, str) else documents.decode(content, "the config")
        values = [document.value for document in documents.parse(text, "the config")]
    except Failure as failure:
        raise SchedulerError(str(failure)) from None
    if len(values) > 1:
        raise SchedulerError("There are several YAML documents, and the scheduler reads only the first. Keep one.")
    if not values or not isinstance(values[0], dict):
        raise SchedulerError("This holds no YAML mapping. Give a KubeSchedulerConfiguration.")
    # kubectl lets the last of two equal keys win; the scheduler refuses them. Only PyYAML minds tabs.
    with contextlib.suppress(yaml.YAMLError):
        for root in yaml.compose_all(text.replace("\t", " "), Loader=yaml.BaseLoader):
            _refuse_repeated_keys(root)
    config: Config = json.loads(json.dumps(values[0]))  # Aliases become copies.
    return config


def dump(config: Config, header: str = _HEADER) -> str:
    class Dumper(yaml.SafeDumper):
        pass

    Dumper.add_representer(str, _represent_text)
    return header + yaml.dump(json.loads(json.dumps(config)), Dumper=Dumper, sort_keys=False, width=1000)


def _represent_text(dumper: Any, text: str) -> Any:
    """PyYAML would leave `y` and `1e3` unquoted, which Go reads as a boolean and a number."""
    style: str | None = "'"
    with contextlib.suppress(ValueError):
        style = None if scalars.plain_value(text) == text else style
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style=style)


def _refuse_repeated_keys(node: yaml.Node) -> None:
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _refuse_repeated_keys(item)
    elif isinstance(node, yaml.MappingNode):
        seen = set()
        for key, value in node.value:
            if key.value in seen:
                raise SchedulerError(f"Line {key.start_mark.line + 1} gives '{key.value}' a second time. Remove one.")
            seen.add(key.value)
            _refuse_repeated_keys(value)
