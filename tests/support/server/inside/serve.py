"""python serve.py keystone|heat|placement|nova_api: an OpenStack service on loopback, in one process."""

from __future__ import annotations

import socketserver
import sys
import threading
from importlib import import_module
from wsgiref import simple_server


class Server(socketserver.ThreadingMixIn, simple_server.WSGIServer):
    daemon_threads = True
    request_queue_size = 64


def listen(application, port):
    threading.Thread(target=simple_server.make_server("127.0.0.1", port, application, Server).serve_forever).start()


def keystone():
    listen(import_module("keystone.wsgi.api").application, 5000)


def placement():
    listen(import_module("placement.wsgi.api").application, 8778)


def nova_api():
    application = import_module("nova.wsgi.osapi_compute").application
    admin = {"HTTP_X_USER_ID": "admin", "HTTP_X_PROJECT_ID": "admin", "HTTP_X_ROLES": "admin,member,reader"}
    listen(lambda environ, respond: application({**environ, **admin}, respond), 8774)


def _queue_writers(_connection, _cursor, statement, parameters, *_more):
    """Else two resources in parallel fail at once with "database is locked"."""
    return "BEGIN IMMEDIATE" if statement == "BEGIN" else statement, parameters


def heat():
    """The engine and both APIs, which then need no message queue."""
    import_module("heat.cmd.engine")  # Selects oslo.service's threading backend.
    sqlalchemy = import_module("sqlalchemy")
    sqlalchemy.event.listen(sqlalchemy.Engine, "before_cursor_execute", _queue_writers, retval=True)
    application = import_module("heat.api.openstack.wsgi").init_application()
    import_module("heat.engine.service").EngineService("localhost", "engine").start()
    listen(import_module("heat.common.config").load_paste_app("heat-api-cfn"), 8000)
    listen(application, 8004)


if __name__ == "__main__":
    globals()[sys.argv.pop()]()  # oslo.config parses what is left.
    threading.Event().wait()  # Thread pools refuse work once the main thread has ended.
