"""Offer a function to templates."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from ansible.errors import AnsibleFilterError

from ..module_utils._base.errors import Failure


def for_templates(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function`, with a Failure raised as the error that every version of Ansible words as the template's."""

    @functools.wraps(function)
    def offered(*arguments: Any, **options: Any) -> Any:
        try:
            return function(*arguments, **options)
        except Failure as failure:
            raise AnsibleFilterError(failure.message) from None

    return offered
