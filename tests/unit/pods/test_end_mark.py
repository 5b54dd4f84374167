"""The mark that ends a script's output is found wherever the frames split it."""

from __future__ import annotations

import itertools

from ansible_collections.kindred.cluster.plugins.module_utils._pods.container import _without

MARK = b"\036end"


def test_every_split():
    whole = b"a\036\036en\036" + MARK + b"late"
    for one, two in itertools.combinations(range(len(whole) + 1), 2):
        output, held, awaited = b"", b"", MARK
        for data in whole[:one], whole[one:two], whole[two:]:
            if awaited:
                data, held, awaited = _without(awaited, held + data)
            output += data
        assert (output, held, awaited) == (b"a\036\036en\036late", b"", b"")
