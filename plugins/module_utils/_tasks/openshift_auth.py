"""The openshift_auth module."""

from __future__ import annotations

from .._ansible import options
from .._ansible.module import Outcome
from .._ansible.task import Module, Task
from .._base.data import Json
from .._base.errors import Failure
from .._client.errors import ApiError
from .._openshift import sessions
from . import openshift

OPTIONS = {**options.CLUSTER, "state": {"type": "str", "default": "present", "choices": ["present", "absent"]}}
# A play's module_defaults may give these to every module of the group. They are not who logs in or out.
_OTHER_IDENTITIES = dict.fromkeys(["context", "client_cert", "client_key", "impersonate_user", "impersonate_groups"])


def run(task: Task) -> Outcome:
    given = task.options
    needed = ["host", "username", "password"] if given["state"] == "present" else ["host", "api_key"]
    if missing := [name for name in needed if not given[name]]:
        raise Failure(f"state is {given['state']} but all of the following are missing: {', '.join(missing)}")
    return _log_in(task) if given["state"] == "present" else _log_out(task)


def _connect_with(task: Task, token: str | None) -> None:
    """Make the task's cluster `host`, reached with this token or with none, whatever a kubeconfig holds."""
    nobody = {
        "current-context": "it",
        "contexts": [{"name": "it", "context": {"cluster": "it"}}],
        "clusters": [{"name": "it", "cluster": {}}],
    }
    identity = {**_OTHER_IDENTITIES, "kubeconfig": nobody, "username": None, "password": None, "api_key": token}
    task.options = {**task.options, **identity}


def _log_in(task: Task) -> Outcome:
    given = task.options
    if ":" in given["username"]:
        raise Failure('username may not hold ":". Such users, as service accounts, have a token and no password.')
    task.redactor.learn(given["password"])
    connection = task.connection
    _connect_with(task, None)
    token = sessions.log_in(task.cluster, connection)
    session: Json = {
        **{name: given[name] for name in ("host", "username", "ca_cert")},
        "validate_certs": given["validate_certs"] is not False,
        "api_key": token["access_token"],
    }
    return Outcome(values={"openshift_auth": session, "k8s_auth": session})


def _log_out(task: Task) -> Outcome:
    token = task.options["api_key"].strip().removeprefix("Bearer ")
    name = sessions.object_name(token)
    _connect_with(task, token)
    try:
        revoked = sessions.log_out(task.cluster, openshift.api_version(task.cluster, "OAuthAccessToken"), name)
    except ApiError as error:
        if error.status != 401:
            raise
        revoked = False
    diff = {"before": {"token": "valid"}, "after": {"token": "revoked"}} if revoked else None
    return Outcome(revoked, {"openshift_auth": {}, "k8s_auth": {}}, diff)


MODULE = Module("openshift_auth", OPTIONS, run)
