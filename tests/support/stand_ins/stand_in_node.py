"""The simulated nodes of k8s_sandbox. Here a Job's Pod runs until its image says otherwise."""

from __future__ import annotations

from plugins.module_utils._sandbox.nodes import StandInNodes, node_manifest

__all__ = ["StandInNodes", "node_manifest"]
