"""Stands in for OpenShift's OAuth server, and for the part of its API that holds the tokens.

It follows the authorization code grant, and OpenShift's documentation of its challenging client.
"""

from __future__ import annotations

import base64
import hashlib
import secrets
import urllib.parse

from tests.support.stand_ins.loopback_tls import TlsServer

CLIENT = "openshift-challenging-client"
GROUP = "/apis/oauth.openshift.io/v1"
_VERSION = {"groupVersion": "oauth.openshift.io/v1", "version": "v1"}
_TOKENS = [
    {"name": f"{prefix}oauthaccesstokens", "kind": kind, "namespaced": False, "verbs": ["delete", "get", "list"]}
    for prefix, kind in (("", "OAuthAccessToken"), ("user", "UserOAuthAccessToken"))
]
_DISCOVERY = {
    "/version": {"major": "1", "minor": "33", "gitVersion": "v1.33.0"},
    "/api/v1": {"kind": "APIResourceList", "groupVersion": "v1", "resources": []},
    "/apis": {
        "kind": "APIGroupList",
        "groups": [{"name": "oauth.openshift.io", "versions": [_VERSION], "preferredVersion": _VERSION}],
    },
    GROUP: {"kind": "APIResourceList", "groupVersion": "oauth.openshift.io/v1", "resources": _TOKENS},
}


def _basic(request):
    scheme, _space, encoded = request.headers.get("Authorization", "").partition(" ")
    return tuple(base64.b64decode(encoded).decode(errors="replace").split(":", 1)) if scheme == "Basic" else ()


def name_of(token):
    if not token.startswith("sha256~"):
        return token
    return "sha256~" + base64.urlsafe_b64encode(hashlib.sha256(token[7:].encode()).digest()).decode().strip("=")


class OAuthServer(TlsServer):
    """`tokens` maps each live token to its user. `faults` maps the start of a path to what to do instead, once each."""

    def __init__(self, authority, users):
        super().__init__(authority, "oauth")
        self.users = users
        self.tokens = {}
        self.faults = {}
        self.paths = []
        self._codes = {}

    def handle(self, request):
        path = urllib.parse.urlsplit(request.path).path
        self.paths.append(urllib.parse.unquote(path))
        faults = next((faults for start, faults in self.faults.items() if path.startswith(start)), None)
        if faults:
            faults.pop(0)(self, request)
        elif path == "/.well-known/oauth-authorization-server":
            endpoints = {"authorization_endpoint": "/oauth/authorize", "token_endpoint": "/oauth/token"}
            request.reply(200, {"issuer": self.url, **{key: self.url + end for key, end in endpoints.items()}})
        elif path == "/oauth/authorize":
            self._authorize(request)
        elif path == "/oauth/token":
            self._issue(request)
        else:
            self._serve_api(request, urllib.parse.unquote(path))

    def _authorize(self, request):
        query = dict(urllib.parse.parse_qsl(urllib.parse.urlsplit(request.path).query))
        if (query.get("client_id"), query.get("response_type")) != (CLIENT, "code"):
            request.reply(400, {"error": "invalid_request"})
        elif not request.headers.get("X-CSRF-Token"):
            request.reply(401, b"")
        elif _basic(request) not in self.users.items():
            request.reply(401, b"", {"WWW-Authenticate": 'Basic realm="openshift"'})
        else:
            code = secrets.token_urlsafe()
            self._codes[code] = _basic(request)[0]
            answer = urllib.parse.urlencode({"code": code, "state": query.get("state", "")})
            request.reply(302, b"", {"Location": f"{self.url}/oauth/token/implicit?{answer}"})

    def _issue(self, request):
        form = dict(urllib.parse.parse_qsl(request.body.decode()))
        user = self._codes.pop(form.get("code"), None)
        if not user or _basic(request) != (CLIENT, "") or form.get("grant_type") != "authorization_code":
            request.reply(400, {"error": "invalid_grant"})
            return
        token = f"sha256~{secrets.token_urlsafe()}"
        self.tokens[token] = user
        request.reply(200, {"access_token": token, "token_type": "Bearer", "expires_in": 86400, "scope": "user:full"})

    def _serve_api(self, request, path):
        token = request.headers.get("Authorization", "").partition(" ")[2]
        own = [f"{GROUP}/{resource['name']}/{name_of(token)}" for resource in _TOKENS]
        if token not in self.tokens:
            request.reply(401, {"kind": "Status", "code": 401, "message": "Unauthorized"})
        elif request.command == "DELETE" and path in own:
            del self.tokens[token]
            request.reply(200, {"kind": "Status", "status": "Success"})
        elif path in _DISCOVERY:
            request.reply(200, _DISCOVERY[path])
        else:
            request.reply(404, {"kind": "Status", "code": 404, "message": "not found"})
