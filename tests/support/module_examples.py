"""A module's EXAMPLES, as tasks."""

from __future__ import annotations

import importlib

import yaml


def examples(*names, only_first=False):
    """A module process is slow, so through that adapter the tests run `only_first` of each module."""
    modules = [importlib.import_module(f"ansible_collections.kindred.cluster.plugins.modules.{name}") for name in names]
    return [task for module in modules for task in yaml.safe_load(module.EXAMPLES)[: 1 if only_first else None]]
