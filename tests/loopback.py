"""An HTTP server on the loopback interface that serves a folder, and fails on request."""

import os
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest import mock
from urllib.parse import unquote

import pytest

ERROR_PAGE = b"\n<!DOCTYPE html><html><body>This page has moved.</body></html>"


class Site(ThreadingHTTPServer):
    """`faults` maps a path to what its next requests meet: a status, "html", "cut", "drop", "silent" or "stall".

    "stall" sends half of the body, and the rest once `resume` is set.
    """

    def __init__(self, root):
        super().__init__(("127.0.0.1", 0), Handler)
        self.root = Path(root)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.faults = {}
        self.stalled = threading.Event()
        self.resume = threading.Event()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site, name = self.server, unquote(self.path).lstrip("/")
        site.requests.append(name)
        fault = site.faults[name].pop(0) if site.faults.get(name) else None
        if fault == "silent":
            site.resume.wait(60)
        if fault in ("drop", "silent"):
            return
        if isinstance(fault, int) or not (site.root / name).is_file():
            self.send_error(fault if isinstance(fault, int) else 404)
            return
        body = ERROR_PAGE if fault == "html" else (site.root / name).read_bytes()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2])
        if fault == "stall":
            site.stalled.set()
            site.resume.wait(60)
        if fault != "cut":
            self.wfile.write(body[len(body) // 2 :])

    def do_HEAD(self):
        self.send_response(200)
        self.send_header("Content-Length", str((self.server.root / unquote(self.path).lstrip("/")).stat().st_size))
        self.end_headers()

    def log_message(self, *_):
        pass


def has_loopback():
    try:
        with socket.create_server(("127.0.0.1", 0)) as server, socket.create_connection(server.getsockname()):
            return True
    except OSError:
        return False


@contextmanager
def serve(root):
    if not has_loopback():
        pytest.skip("the loopback interface is down, as it is in a new network namespace")
    with Site(root) as site, mock.patch.dict(os.environ, no_proxy="127.0.0.1"):
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield site
        finally:
            site.resume.set()
            site.shutdown()
