"""Listening on a port, and running the application there."""

import asyncio
import ipaddress
import logging
import os
import socket
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

import uvicorn
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from anas.errors import AnasError
from anas.tools.wording import counted

log = logging.getLogger(__name__)

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
MAX_CONNECTIONS = 512
SHUTDOWN_SECONDS = 8  # Docker, for one, kills a process 10 seconds after its SIGTERM.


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


def run(app: ASGIApp, listener: socket.socket, *, has_token: bool = False) -> None:
    """Answer until SIGINT or SIGTERM, and then give the requests under way a few seconds to finish."""
    if not _is_loopback(listener):
        lacking = "TLS" if has_token else "authentication or TLS"
        log.warning(f"The service is open to other machines, and has no {lacking}.")
    cancellable = _Cancellable(app)
    config = uvicorn.Config(
        cancellable,
        log_level="warning",
        access_log=False,
        lifespan="off",  # A second Ctrl-C would end it with a traceback.
        limit_concurrency=MAX_CONNECTIONS,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    logging.getLogger("uvicorn.error").addFilter(lambda record: not record.getMessage().startswith("Cancel"))
    try:
        uvicorn.Server(config).run([listener])
    except KeyboardInterrupt:
        if not cancellable.cancelled:
            raise
        log.warning(f"Stopped with {counted(cancellable.cancelled, 'request')} unanswered.")
        # Threads that are still scoring cannot be stopped, and an ordinary exit would wait for them.
        os._exit(130)


@dataclass
class _Cancellable:
    """Middleware that answers the requests which a shutdown cuts off."""

    app: ASGIApp
    cancelled: int = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self.app(scope, receive, send)
        except asyncio.CancelledError:
            if scope["type"] == "http":
                self.cancelled += 1
                with suppress(RuntimeError):  # The reply had begun.
                    await JSONResponse({"detail": "The service is stopping."}, 503)(scope, receive, send)


def _is_loopback(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback
