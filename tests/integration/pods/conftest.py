from __future__ import annotations

from tests.support.node.fixtures import cluster, namespace, real_node

__all__ = ["cluster", "namespace", "real_node"]
