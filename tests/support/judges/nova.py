"""Ask real Nova, many questions at a time: importing it takes seconds."""

from __future__ import annotations

import json
import subprocess
import tempfile
from pathlib import Path

from tests.support.harness.programs import WITHOUT_NETWORK, judge

OUT_OF_TREE = """\
from nova.scheduler import filters, weights

class LicenceFilter(filters.BaseHostFilter):
    RUN_ON_REBUILD = True

class RackFilter(filters.BaseHostFilter):
    pass

class PowerWeigher(weights.BaseHostWeigher):
    def _weigh_object(self, host, request):
        return 0
"""


def ask_nova(questions):
    """Answers to (function of nova_judge, arguments) pairs. The module `acme` holds out-of-tree classes."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "acme.py").write_text(OUT_OF_TREE)
        done = subprocess.run(
            # -P: beside the script lies this file, which would hide the package nova.
            [*WITHOUT_NETWORK, judge("nova"), "-P", Path(__file__).with_name("nova_judge.py")],
            input=json.dumps(list(questions)),
            env={"HOME": scratch, "PYTHONPATH": scratch, "PYTHONUTF8": "1"},
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def loading(*sources):
    """The question of what a scheduler makes of these files and folders, in this order."""
    return "load", [[f"--config-{'dir' if source.is_dir() else 'file'}={source}" for source in sources]]
