"""The web application, put together."""

import logging
from collections.abc import Collection
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from anas.errors import AnasError
from anas.features.sessions import use_gpu
from anas.index.index import Index
from anas.index.losses import LossError
from anas.index.snapshot import UnknownColumnError
from anas.model.matcher import load
from anas.service.guard import Guard
from anas.service.page import page_routes
from anas.service.refusals import explain_invalid, explain_unreadable
from anas.service.routes import api_routes
from anas.service.schemas import MAX_BODY_BYTES
from anas.service.writing import writing_routes
from anas.tools.cores import usable_cores
from anas.version import __version__

log = logging.getLogger(__name__)

MOST_WORKERS = 4
"""Unless more are asked for, since each holds the index's encoder and model."""


def create_app(
    model: Path | None,
    index: Path | None,
    hosts: Collection[str] | None,
    token: str | None = None,
    workers: int | None = None,
) -> FastAPI:
    """Open the model and the index, and give them their routes.

    Args:
        hosts: The names that a request may address. None allows any.
        token: It lets its bearer write.
        workers: How many processes may look up texts. By default there is one for each core.
    """
    app = FastAPI(
        title="anas",
        version=__version__,
        description=f"Tells whether texts mean the same. A body is JSON of at most {MAX_BODY_BYTES:,} bytes.",
        # Swagger UI and ReDoc fetch their scripts from other hosts.
        docs_url=None,
        redoc_url=None,
        exception_handlers={
            RequestValidationError: explain_invalid,
            400: explain_unreadable,
            AnasError: _explain,
        },
    )
    app.add_middleware(Guard, hosts=hosts, token=token)
    if use_gpu():
        log.info("ONNX Runtime is built for CUDA, so transformers run on the GPU if it can reach one.")
        # Only this process uses the GPU.
        workers = workers or 1
    workers = workers or min(usable_cores(), MOST_WORKERS)
    matcher = None if model is None else load(model)
    opened = None if index is None else Index(index)
    app.include_router(api_routes(matcher, opened, workers, needs_token=bool(token)))
    if token and opened is not None:
        app.include_router(writing_routes(opened))
    app.include_router(page_routes())
    return app


async def _explain(request: Request, error: AnasError) -> JSONResponse:
    """Any other trouble is with the index's files, and may pass."""
    status = {UnknownColumnError: 422, LossError: 409}.get(type(error), 503)
    return JSONResponse({"detail": str(error)}, status)
