from __future__ import annotations

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._objects.pod_status import dead_end
from tests.support.cluster.manifests import pod_template, workload


@pytest.mark.parametrize(
    ("reason", "app", "image", "is_dead_end"),
    [
        ("InvalidImageName", "web", "Bad", True),
        ("InvalidImageName", "web", "Older", False),
        ("InvalidImageName", "other", "Bad", False),
        *((reason, "web", "Bad", False) for reason in ("ImagePullBackOff", "ErrImageNeverPull", "CrashLoopBackOff")),
        ("CreateContainerConfigError", "web", "Bad", False),
    ],
)
def test_dead_ends(reason, app, image, is_dead_end):
    status = {"name": "main", "image": image, "state": {"waiting": {"reason": reason, "message": "secret not found"}}}
    pod = {**pod_template(app, image), "status": {"containerStatuses": [status]}}
    assert bool(dead_end(workload("Deployment", "web", "Bad"), pod)) == is_dead_end
