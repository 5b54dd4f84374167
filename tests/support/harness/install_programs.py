"""Install one entry of tests/requirements/*.toml from conda-forge: install_programs.py NAME FOLDER."""

from __future__ import annotations

import asyncio
import os
import sys
import tomllib
from pathlib import Path

from rattler import VirtualPackage, install, solve

PINS = Path(__file__).parents[2] / "requirements"


async def install_entry(name, folder):
    specs = tomllib.loads("\n".join(path.read_text() for path in PINS.glob("*.toml")))[name]
    records = await solve(["conda-forge"], specs, virtual_packages=VirtualPackage.detect())
    await install(records, target_prefix=Path(folder).resolve(), show_progress=False)


if __name__ == "__main__":
    asyncio.run(install_entry(*sys.argv[1:]))
    os._exit(0)  # rattler's threads can crash the interpreter while it shuts down.
