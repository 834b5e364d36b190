"""A page and its files, which are in `static`."""

from collections.abc import Callable, Mapping
from importlib.resources import files
from pathlib import PurePath

from fastapi import APIRouter, Response

SHARED_FILES = {"/page.css": "page.css", "/common.js": "common.js"}
FILES = {"/": "index.html", "/page.js": "page.js", **SHARED_FILES}
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
HEADERS = {
    # The browser then loads nothing from another host, and runs no script but these files.
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


def page_routes(names: Mapping[str, str] = FILES) -> APIRouter:
    """`names` gives the file for each path."""
    router = APIRouter(include_in_schema=False)
    for path, name in names.items():
        router.add_api_route(path, _sender(name), methods=["GET", "HEAD"])
    return router


def _sender(name: str) -> Callable[[], Response]:
    content = (files("anas.service") / "static" / name).read_bytes()
    return lambda: Response(content, headers=HEADERS, media_type=MEDIA_TYPES[PurePath(name).suffix])
