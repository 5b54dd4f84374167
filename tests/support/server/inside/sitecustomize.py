"""Importing nova.conf would aim a socket at an outside address, to learn the host's own."""

from __future__ import annotations

import importlib

netutils = importlib.import_module("oslo_utils.netutils")
netutils.get_my_ipv4 = lambda: "127.0.0.1"
netutils.get_my_ipv6 = lambda: "::1"
