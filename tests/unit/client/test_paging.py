from __future__ import annotations

import itertools

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._client.errors import Unreachable
from ansible_collections.kindred.cluster.plugins.module_utils._client.paging import pages

ITEMS = [{"metadata": {"name": name}} for name in "abcde"]


@pytest.mark.parametrize("minds_the_limit", [True, False])
@pytest.mark.parametrize(
    "tokens", [lambda: itertools.repeat("x"), lambda: itertools.cycle("xy"), lambda: map(str, range(99))]
)
def test_a_server_that_ignores_its_tokens(minds_the_limit, tokens):
    given = tokens()

    def fetch(limit, _token):
        return {"items": ITEMS[: limit if minds_the_limit else None], "metadata": {"continue": next(given)}}

    assert [item for page in pages(fetch, 2) for item in page["items"]] == ITEMS


def test_empty_pages_without_end():
    with pytest.raises(Unreachable, match="has not ended"):
        list(pages(lambda _limit, token: {"items": [], "metadata": {"continue": f"{token}x"}}, 2))
