"""What becomes of kubectl_extra_args."""

from __future__ import annotations

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._base.errors import Failure
from ansible_collections.kindred.cluster.plugins.module_utils._pods.kubectl_flags import settings_of

pytestmark = pytest.mark.once


@pytest.mark.parametrize(
    ("flags", "settings"),
    [
        ("-n shop --container='a b'", {"namespace": "shop", "container": "a b"}),
        ("--as-group a --as-group=b=c", {"impersonate_groups": ["a", "b=c"]}),
        ("--insecure-skip-tls-verify -c x", {"validate_certs": False, "container": "x"}),
        ("--insecure-skip-tls-verify=false", {"validate_certs": True}),
        ("--request-timeout=1m30s", {"request_timeout": 90}),
        ("--request-timeout 500ms", {"request_timeout": 0.5}),
        ("--request-timeout=0", {}),
    ],
)
def test_flags(flags, settings):
    assert settings_of(flags) == settings


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--tokn=s3cret", "--tokn is not supported"),
        ("-ts3cret", "-t is not supported"),
        ("s3cret", "no flag"),
        ("--token 's3cret", "Check the quotes"),
        ("--token", "needs a value"),
        ("--request-timeout=soon", "must be a duration"),
        ("--insecure-skip-tls-verify=s3cret", "true or false"),
    ],
)
def test_a_refusal_names_the_flag_and_never_its_value(flags, said):
    with pytest.raises(Failure, match=said) as refusal:
        settings_of(flags)
    assert "s3cret" not in refusal.value.message
