"""What every request passes before it is parsed."""

import ipaddress
import secrets
from collections.abc import Collection
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from anas.service.page import FILES
from anas.service.schemas import MAX_BODY_BYTES


@dataclass(frozen=True)
class Guard:
    """Middleware that refuses an unknown host, a wrong token, and a body that is too large or not JSON."""

    app: ASGIApp
    hosts: Collection[str] | None  # None allows any.
    token: str | None = None
    # A browser cannot send a token for the page or the link on it, which hold nothing of the user's.
    open_paths: Collection[str] = ("/health", "/openapi.json", *FILES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers = Headers(scope=scope)
        received = 0

        # A web page can point its own name at 127.0.0.1, and would then be free to read the index.
        host = _host_name(headers)
        if self.hosts is not None and host not in self.hosts and not _is_probe(scope["path"], host):
            detail = f"This service does not answer to the name {host!r:.80}. Allow it with --allow-host."
            return await JSONResponse({"detail": detail}, 400)(scope, receive, send)

        if self.token and scope["path"] not in self.open_paths and not _bears(headers, self.token):
            detail = "This service needs its token, in the header Authorization: Bearer TOKEN."
            return await JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})(
                scope, receive, send
            )

        async def receive_checked() -> Message:
            nonlocal received
            if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
                raise HTTPException(415, "Send JSON, with the header Content-Type: application/json.")
            _check_size(int(headers.get("content-length", 0)))
            message = await receive()
            # A chunked body declares no length.
            received += len(message.get("body", b""))
            _check_size(received)
            return message

        await self.app(scope, receive_checked, send)


def _host_name(headers: Headers) -> str:
    host = headers.get("host", "").lower()
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]


def _is_probe(path: str, host: str) -> bool:
    """Kubernetes and load balancers ask for health by the machine's address, or with no host at all."""
    try:
        ipaddress.ip_address(host or "::")
    except ValueError:
        return False
    return path == "/health"


def _bears(headers: Headers, token: str) -> bool:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    # Stripped as bytes: read as Latin-1, the last byte of a letter such as "à" is a space.
    return scheme.lower() == "bearer" and secrets.compare_digest(
        given.encode("latin-1").strip(), token.encode()
    )


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise HTTPException(
            413, f"The body is past the limit of {MAX_BODY_BYTES:,} bytes. Send less at once."
        )
