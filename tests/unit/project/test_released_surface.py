"""A playbook written against a release keeps working. Each file in `released` is what surface.py printed for one."""

from __future__ import annotations

import re
from pathlib import Path

import pytest

from tests.support.harness.surface import surface

pytestmark = pytest.mark.once

# Changed on purpose, with the upgrade step in the changelog.
WITHDRAWN = re.compile(
    r"modules helm option reset_values: default true|modules (k8s|openshift)\w* option wait: default false"
)


@pytest.mark.parametrize("release", sorted(Path(__file__).with_name("released").iterdir()), ids=lambda path: path.stem)
def test_everything_that_was_released_is_still_offered(release):
    promised = [line for line in release.read_text().splitlines() if not WITHDRAWN.fullmatch(line)]
    assert len(promised) > 1000
    offered = set(surface())
    # An option that has come to take any type still takes the released one.
    widened = {
        line.replace(": raw", f": {old}") for line in offered if line.endswith(": raw") for old in ("path", "str")
    }
    assert sorted(set(promised) - offered - widened) == []
