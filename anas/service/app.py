"""The web application, put together."""

from collections.abc import Collection
from pathlib import Path

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError

import anas
from anas.collection.index.index import Index
from anas.model.matcher import load
from anas.service.guard import Guard
from anas.service.page import page_routes
from anas.service.refusals import explain_invalid, explain_unreadable
from anas.service.routes import api_routes
from anas.service.schemas import MAX_BODY_BYTES


def create_app(model: Path, index: Path | None, hosts: Collection[str] | None) -> FastAPI:
    """`hosts` are the names that a request may address; None allows any."""
    app = FastAPI(
        title="anas",
        version=anas.__version__,
        description=f"Tells whether texts mean the same. A body is JSON of at most {MAX_BODY_BYTES:,} bytes.",
        # Swagger UI and ReDoc fetch their scripts from other hosts.
        docs_url=None,
        redoc_url=None,
        exception_handlers={RequestValidationError: explain_invalid, 400: explain_unreadable},
    )
    app.add_middleware(Guard, hosts=hosts)
    app.include_router(api_routes(load(model), None if index is None else Index(index)))
    app.include_router(page_routes())
    return app
