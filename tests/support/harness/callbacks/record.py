"""A callback that appends each task's result to the file that KINDRED_TEST_RECORD names, one JSON line each."""

from __future__ import annotations

import json
import os

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "record"

    def _record(self, result, **state):
        if hasattr(result, "warnings"):
            values = json.loads(self._dump_results(result.result, keep_invocation=True, serialize=True))
            values.update(diff=result.result.get("diff"), warnings=[one.event.msg for one in result.warnings or ()])
        else:  # Before ansible-core 2.19.
            values = json.loads(self._dump_results(result._result, keep_invocation=True))
            values.update(diff=result._result.get("diff"), warnings=list(result._result.get("warnings", ())))
        task, host = (result.task, result.host) if hasattr(result, "task") else (result._task, result._host)
        entry = {"task": task.name, "host": host.name, "result": {"changed": False, **values, **state}}
        with open(os.environ["KINDRED_TEST_RECORD"], "a", encoding="utf-8") as record:
            record.write(json.dumps(entry, default=str) + "\n")

    def v2_runner_on_ok(self, result):
        self._record(result, failed=False)

    def v2_runner_on_failed(self, result, ignore_errors=False):
        self._record(result, failed=True)

    def v2_runner_on_skipped(self, result):
        self._record(result, failed=False, skipped=True)
