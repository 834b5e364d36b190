"""Listening on a port, and running the application there."""

import ipaddress
import logging
import os
import socket
from collections.abc import Collection

import uvicorn
from starlette.types import ASGIApp

from anas.errors import AnasError

log = logging.getLogger(__name__)

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
MAX_CONNECTIONS = 512
SHUTDOWN_SECONDS = 10


def listen(host: str, port: int) -> socket.socket:
    """Bound here, not by uvicorn, so that a taken port is a plain error and port 0 can be reported."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
    except (socket.gaierror, UnicodeError):
        raise AnasError(f'--host: "{host}" is neither an address nor a known name.') from None
    try:
        listener = socket.create_server(address, family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise AnasError(f"Can't listen on {host}, port {port}: {cause}. Change --port or --host.") from None
    # Connections inherit this. Without it, each reply's body waits 40 ms for the header's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def allowed_hosts(listener: socket.socket, host: str, added: Collection[str]) -> set[str] | None:
    """The names that requests may use. None is any, for a public address whose names are not known."""
    if not added and not _is_loopback(listener):
        return None
    return {name.lower() for name in (*LOOPBACK_NAMES, listener.getsockname()[0], host, *added)}


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if listener.family == socket.AF_INET6 else f"http://{host}:{port}"


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Answer until SIGINT or SIGTERM, and then finish the requests under way."""
    if not _is_loopback(listener):
        log.warning("The service has no authentication or TLS: whoever reaches this port can use it.")
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        limit_concurrency=MAX_CONNECTIONS,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    uvicorn.Server(config).run([listener])


def _is_loopback(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback
