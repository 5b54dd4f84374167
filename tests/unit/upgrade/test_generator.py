"""The generator of the shipped catalogs refuses to guess."""

from __future__ import annotations

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._upgrade.history_table import TABLE
from tests.support.catalogs import published
from tests.support.catalogs.generate import table

pytestmark = pytest.mark.once


def observed(served, warning=""):
    """Servers of 1.40, 1.41 and 1.44, of which those in `served` have one resource."""
    entry = {"api_version": "a/v1beta1", "name": "boats", "kind": "Boat", "namespaced": True, "verbs": ["get"]}
    entries = [{**entry, "warning": warning}]
    return [{"minor": minor, "default": entries * (minor in served), "every_api": []} for minor in (40, 41, 44)]


def test_a_warning_places_a_removal_between_two_servers():
    warning = "a/v1beta1 Boat is deprecated in v1.41+, unavailable in v1.43+"
    assert "\na/v1beta1\n  boats Boat namespaced - get on 41 41 43 -\n" in table(observed([41], warning))


def test_the_shipped_table_has_the_published_rows():
    assert set(published.rows().values()) <= set(TABLE.splitlines())


@pytest.mark.parametrize(("served", "said"), [([41], "to REMOVED"), ([44], "to ARRIVED"), ([40, 44], "cannot say")])
def test_what_no_server_shows_is_not_guessed(served, said):
    with pytest.raises(SystemExit, match=said):
        table(observed(served))
