# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The ways in which the software-config code says no."""

from __future__ import annotations

from .._base.errors import Failure


class Refusal(Failure):
    """The request or the host is not as it must be. The message gives cause and remedy, and quotes no value."""


class InvalidJson(Failure):
    """Text that the agents cannot parse. The message completes a sentence that starts with the file's name."""
