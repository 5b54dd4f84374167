"""Requests to one API server: bounded in time, tried again where that is safe, and usable from many threads."""

from __future__ import annotations

import contextlib
import json
import re
import socket
import threading
import time
import urllib.parse
from collections.abc import Iterator
from typing import Any, Callable, TypeVar

from .._base import controller
from .._base.data import Json
from .._base.errors import Failure
from .._base.libraries import require
from .._objects.redaction import Redactor
from . import credentials, operator_proxy, replies, retries
from .errors import Abandoned, ApiError
from .outages import Outages
from .replies import Reply
from .settings import Connection, effective_context, impersonation_headers
from .transport import Tls, Transport

with contextlib.suppress(ImportError):  # The adapters report a missing package.
    import urllib3

JSON = "application/json"
MERGE_PATCH = "application/merge-patch+json"
STRATEGIC_PATCH = "application/strategic-merge-patch+json"
JSON_PATCH = "application/json-patch+json"
APPLY_PATCH = "application/apply-patch+yaml"
# The server also takes the name of the field manager from this.
USER_AGENT = "kindred.cluster"
# A write below these changes which kinds the cluster serves.
_PATHS_OF_KINDS = ("/apis/apiextensions.k8s.io/", "/apis/apiregistration.k8s.io/")
# The server reads an apply as YAML, which refuses these characters or takes them for line breaks.
_NOT_PLAIN_YAML = re.compile(r"[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")

_Result = TypeVar("_Result")


class Client:
    def __init__(self, connection: Connection, warn: Callable[[str], None], redactor: Redactor) -> None:
        require("urllib3")
        self.connection = connection
        self.context = effective_context(connection, warn)
        self.server: str = self.context.cluster.fields["server"]
        self.owner = operator_proxy.owner_of(self.context.user)
        self.is_behind_an_operator = self.owner is not None
        self.outages = Outages()
        self.has_changed_kinds = False
        self._controller = controller.current()
        self._warn = warn
        self._redactor = redactor
        self._impersonation = impersonation_headers(self.context.user)
        self._has_answered = False
        self._relays_warnings = True
        self._renewal = threading.Lock()
        self.credential = self._obtain_credential()
        self.transport = self._transport(self.credential)

    def close(self) -> None:
        self.transport.release()

    def headers(self) -> list[tuple[str, str]]:
        """What says who is asking. A name can come more than once."""
        login = [("Authorization", self.credential.authorization)] if self.credential.authorization else []
        return [("User-Agent", USER_AGENT), *login, *self._impersonation]

    def get(self, path: str, query: Json | None = None) -> Json:
        return self.request("GET", path, query=query).body

    def request(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        query: Json | None = None,
        content_type: str = JSON,
        accept: str = JSON,
        repeatable: bool = False,
        give_up: Callable[[Failure, int], bool] | None = None,
    ) -> Reply:
        """Send a request and return its reply, or raise a Failure.

        A write whose reply is lost is sent again only if it is `repeatable`; either way the reply or the failure
        then says that it may have been carried out. `give_up` sees each failure and the count of tries, and can end
        them early. A reply is parsed if `accept` names JSON.
        """
        harmless = method == "GET" or bool((query or {}).get("dryRun"))
        data = None if body is None else _encoded(body, content_type)
        headers = {"Accept": accept, "Accept-Encoding": "gzip", **({"Content-Type": content_type} if data else {})}
        self.has_changed_kinds |= not harmless and path.startswith(_PATHS_OF_KINDS)

        def get_again(other_path: str, other_query: Json, in_this_form: bool) -> Reply:
            asked = headers if in_this_form else {**headers, "Accept": JSON}
            return self.authorized(lambda: self._exchange("GET", other_path, other_query, asked, None))

        tries, uncertain = 0, False
        while True:
            tries += 1
            try:
                reply = self.authorized(lambda: self._exchange(method, path, query, headers, data))
                if method == "GET" and operator_proxy.is_from_the_cache(reply):
                    reply = operator_proxy.read_past_the_cache(reply, path, query or {}, get_again)
                reply.repeated = uncertain
                return reply
            except Failure as error:
                uncertain = uncertain or (not harmless and retries.may_have_acted(error))
                allowed = retries.allowed_tries(error, harmless or repeatable, self._has_answered)
                is_spent = tries >= allowed and not self.outages.is_outlasted(error, harmless or repeatable)
                if is_spent or (give_up and give_up(error, tries)):
                    raise (error.in_doubt() if uncertain else error) from None
                time.sleep(retries.pause(error, tries))

    def watch(self, path: str, query: Json, seconds: float, accept: str = JSON) -> Watch:
        """Open a watch that the server ends after about `seconds`. It is tried once."""
        query = {**query, "watch": "true", "allowWatchBookmarks": "true", "timeoutSeconds": int(seconds) + 1}

        def open_watch() -> Watch:
            with self.worded():
                response = self._send("GET", path, query, {"Accept": accept}, None, seconds + 2)
                if response.status != 200 or "html" in response.headers.get("Content-Type", ""):
                    replies.interpret(self.server, response.status, response.headers, response.read(), True)
                return Watch(response)

        return self.authorized(open_watch)

    @contextlib.contextmanager
    def listing_everything(self) -> Iterator[None]:
        """Inside, the server's warnings are dropped: it warns of each deprecated kind, whether or not anybody uses it."""
        self._relays_warnings = False
        try:
            yield
        finally:
            self._relays_warnings = True

    def worded(self) -> contextlib.AbstractContextManager[None]:
        """Turn the errors of urllib3 and of sockets into Failures."""
        return self.transport.worded(self.connection.request_timeout)

    def authorized(self, send: Callable[[], _Result]) -> _Result:
        """Call `send`; again after a 401 that a new credential may mend, or a 403 of a server that may be starting."""
        while True:
            if self._controller.is_gone():
                raise Abandoned("ansible-playbook has ended, so this task sends no more requests.")
            try:
                return self._authenticated(send)
            except Failure as error:
                self.outages.note(error)
                if not self.outages.may_be_starting(error):
                    raise
            time.sleep(retries.back_off(3))

    def _obtain_credential(self, refused: credentials.Credential | None = None) -> credentials.Credential:
        credential = credentials.obtain(self.context, self.connection, self._warn, refused)
        self._redactor.learn((credential.authorization or "").partition(" ")[2])
        return credential

    def _transport(self, credential: credentials.Credential) -> Transport:
        cluster = self.context.cluster
        tls = Tls.of(cluster, credential.certificate_and_key)
        return Transport.to(self.server, tls, self.connection.proxy or cluster.text("proxy-url"), self.connection)

    def _authenticated(self, send: Callable[[], _Result]) -> _Result:
        """Call `send`, and once more with a new credential if the server no longer takes this one."""
        used = self.credential
        try:
            return send()
        except ApiError as error:
            if error.status != 401 or not credentials.is_renewable(self.context.user):
                raise
        with self._renewal:
            if self.credential is used:
                renewed = self._obtain_credential(used)
                if renewed.certificate_and_key != used.certificate_and_key:
                    self.transport = self._transport(renewed)
                self.credential = renewed
        return send()

    def _exchange(self, method: str, path: str, query: Json | None, headers: Json, data: bytes | None) -> Reply:
        timeout = self.connection.request_timeout
        deadline = time.monotonic() + timeout
        with self.worded():
            response = self._send(method, path, query, headers, data, timeout)
            # read1 returns what has come, so a body that trickles in cannot outlast the deadline. urllib3 1 lacks it.
            read, chunks = getattr(response, "read1", response.read), []
            while chunk := read(2**18):
                chunks.append(chunk)
                if time.monotonic() > deadline:
                    response.close()
                    raise replies.timed_out(self.server, timeout)
        self._has_answered = True
        for warning in replies.warnings_of(response.headers) if self._relays_warnings else ():
            self._warn(f"The server warns: {warning}")
        wants_json = "json" in headers["Accept"]
        return replies.interpret(self.server, response.status, response.headers, b"".join(chunks), wants_json)

    def _send(self, method: str, path: str, query: Json | None, extra: Json, data: bytes | None, seconds: float) -> Any:
        headers = urllib3.response.HTTPHeaderDict(extra)  # type: ignore[attr-defined]
        for name, value in self.headers():
            headers.add(name, value)
        given = {key: value for key, value in (query or {}).items() if value not in (None, "")}
        return self.transport.pool.request_encode_url(
            method,
            self.server + path + (f"?{urllib.parse.urlencode(given)}" if given else ""),
            body=data,
            headers=headers,
            timeout=urllib3.Timeout(connect=min(seconds, self.connection.request_timeout), read=seconds),
            redirect=False,
            retries=False,
            preload_content=False,
            enforce_content_length=True,
        )


def _encoded(body: Any, content_type: str) -> bytes:
    # Not ensure_ascii: YAML refuses surrogate pairs.
    text = json.dumps(body, ensure_ascii=False)
    if content_type == APPLY_PATCH:
        text = _NOT_PLAIN_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
    return text.encode(errors="replace")


class Watch:
    """The events of one watch request. They simply end when the connection does."""

    def __init__(self, response: Any) -> None:
        self._response = response
        self._socket = getattr(response.connection, "sock", None)

    def __iter__(self) -> Iterator[Json]:
        response, rest = self._response, b""
        reader = getattr(response, "read1", None)
        chunks = iter(lambda: reader(2**16), b"") if reader else response.stream(None if response.chunked else 1)
        try:
            for chunk in chunks:
                *lines, rest = (rest + chunk).split(b"\n")
                events = (json.loads(line) for line in lines if line.strip())
                yield from (event if isinstance(event, dict) else {} for event in events)
        except (urllib3.exceptions.HTTPError, OSError, ValueError):
            return
        finally:
            self._socket = None
            response.close()

    def interrupt(self) -> None:
        """End the events from another thread."""
        with contextlib.suppress(OSError, TypeError):
            socket.socket.shutdown(self._socket, socket.SHUT_RDWR)  # type: ignore[arg-type]
