"""Runs the Flask app on Tornado's HTTP server.

Its event loop handles TLS handshakes and keep-alive without a thread per connection, so idle or
slow clients block no other. The app only looks up files in memory, so it runs on the loop too.
"""

import asyncio
import logging
import resource
import socket
import ssl
from pathlib import Path

from flask import Flask
from tornado.httpserver import HTTPServer
from tornado.wsgi import WSGIContainer

_MAX_OPEN_FILES = 10_240  # the highest soft limit that macOS allows
_LISTEN_BACKLOG = 1024
_IDLE_TIMEOUT_S = 60
_MAX_REQUEST_BODY_BYTES = 64 * 2**10  # Tornado buffers a whole body, and no route accepts one


def create_tls_context(certificate_path: Path, key_path: Path | None) -> ssl.SSLContext:
    """Load a PEM certificate. With no `key_path`, the same file must contain the private key."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate_path, key_path)
    return context


def create_listening_socket(host: str, port: int) -> socket.socket:
    listening_socket = socket.create_server((host, port), backlog=_LISTEN_BACKLOG)
    listening_socket.setblocking(False)
    return listening_socket


def run_server(
    app: Flask, listening_socket: socket.socket, tls_context: ssl.SSLContext | None
) -> None:
    """Serve `app` until KeyboardInterrupt, over HTTPS if there is a `tls_context`."""
    _raise_open_file_limit()
    # Tornado warns of each 404 and failed handshake, and every browser aborts one handshake to
    # show its warning about a self-signed certificate.
    logging.getLogger("tornado").setLevel(logging.ERROR)

    async def serve_forever() -> None:
        server = HTTPServer(
            WSGIContainer(app),
            ssl_options=tls_context,
            idle_connection_timeout=_IDLE_TIMEOUT_S,
            body_timeout=_IDLE_TIMEOUT_S,
            max_body_size=_MAX_REQUEST_BODY_BYTES,
        )
        server.add_socket(listening_socket)
        try:
            await asyncio.Event().wait()
        finally:
            server.stop()
            await server.close_all_connections()

    asyncio.run(serve_forever())


def _raise_open_file_limit() -> None:
    """Each connection needs a descriptor. The default limit is 256 on macOS and 1,024 on Linux."""
    soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    soft_limit = max(soft_limit, min(hard_limit, _MAX_OPEN_FILES))
    resource.setrlimit(resource.RLIMIT_NOFILE, (soft_limit, hard_limit))
