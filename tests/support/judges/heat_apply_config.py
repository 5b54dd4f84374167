"""Run os-apply-config's main() once for each job on standard input. Started by heat_agents in the agents' Python.

As root the program logs to /var/log, so root becomes nobody first. That user may be unable to read the interpreter's
own folder or the files under test: hence everything is imported beforehand, and the files arrive as data.
"""

from __future__ import annotations

import json
import logging
import os
import sys
import tempfile
from pathlib import Path

NOBODY = 65534


def _write(folder, contents):
    folder.mkdir()
    paths = [folder / f"{number}.json" for number in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        if content is not None:
            path.write_bytes(bytes.fromhex(content))
    return [str(path) for path in paths]


def _render(apply_config, folder, fallbacks, sources):
    (folder / "templates").mkdir(parents=True)
    # An executable template gets the merged data on its standard input.
    (folder / "templates/merged").symlink_to("/bin/cat")
    (folder / "list.json").write_text(json.dumps(_write(folder / "sources", sources)))
    status = apply_config.main(
        [
            "os-apply-config",
            f"--templates={folder}/templates",
            f"--output={folder}/output",
            f"--os-config-files={folder}/list.json",
            "--fallback-metadata",
            *_write(folder / "fallbacks", fallbacks),
        ]
    )
    logging.getLogger("os-apply-config").handlers.clear()
    return None if status else json.loads((folder / "output/merged").read_text())


def main():
    from os_apply_config import apply_config

    apply_config.parse_opts(["os-apply-config"])  # For the imports that it makes.
    if os.geteuid() == 0:
        os.setgroups([])
        os.setgid(NOBODY)
        os.setuid(NOBODY)
    with tempfile.TemporaryDirectory() as scratch:
        jobs = enumerate(json.load(sys.stdin))
        print(json.dumps([_render(apply_config, Path(scratch, str(number)), *job) for number, job in jobs]))


if __name__ == "__main__":
    main()
