"""The page on which to try two questions. Its three files are in `static`."""

from collections.abc import Callable
from importlib.resources import files

from fastapi import APIRouter, Response

FILES = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
}
HEADERS = {
    # The browser then loads nothing from another host, and runs no script but page.js.
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


def page_routes() -> APIRouter:
    router = APIRouter(include_in_schema=False)
    for path, (name, media_type) in FILES.items():
        router.add_api_route(path, _sender(name, media_type), methods=["GET", "HEAD"])
    return router


def _sender(name: str, media_type: str) -> Callable[[], Response]:
    content = (files("anas.service") / "static" / name).read_bytes()
    return lambda: Response(content, headers=HEADERS, media_type=media_type)
