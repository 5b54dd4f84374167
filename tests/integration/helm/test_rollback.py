"""helm_rollback goes back to a good revision, and to a named one only once."""

from __future__ import annotations

import pytest

from tests.support.judges.helm import SETTINGS, WORKLOAD, write_files

pytestmark = pytest.mark.once


@pytest.fixture
def roll_back(module, namespace):
    return lambda **arguments: module("helm_rollback", name="web", release_namespace=namespace, **arguments)


def test_it_skips_what_failed_and_goes_to_a_named_revision_once(release, roll_back, chart, greeting):
    assert "There is no release" in roll_back(fails=True)["msg"]
    release()
    assert "no good revision before 1" in roll_back(fails=True)["msg"]
    release(values={"greeting": "second"})
    write_files(chart, {"templates/bad.yaml": SETTINGS.replace("name: ", "name: BAD_")})
    release(values={"greeting": "broken"}, fails=True)
    write_files(chart, {"templates/bad.yaml": ""})
    release(values={"greeting": "fourth"})

    planned = roll_back(check_mode=True)
    assert [one["after"] for one in planned["diff"]] == [{"data": {"greeting": "second"}}] and greeting() == "fourth"
    done = roll_back(wait=True)
    assert (done["diff"], done["status"]["revision"], greeting()) == (planned["diff"], "5", "second")
    assert [roll_back(revision=1)["changed"] for _time in range(2)] == [True, False] and greeting() == "hello"
    assert "has no revision 9; its latest is 6" in roll_back(revision=9, fails=True)["msg"]


def test_it_waits_whether_or_not_it_has_work(release, roll_back, chart):
    write_files(chart, {"templates/web.yaml": WORKLOAD})
    release(values={"image": "missing"})
    idle = roll_back(revision=1, wait=True, timeout="2s", fails=True)
    assert "ImagePullBackOff" in idle["msg"] and not idle["changed"]
    release(wait=True)
    failed = roll_back(wait=True, timeout="4s", fails=True)
    assert "ImagePullBackOff" in failed["msg"].splitlines()[0] and failed["changed"]
