"""The labelling page and its routes."""

import io
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Annotated

from fastapi import APIRouter, FastAPI, HTTPException, Query, Response
from fastapi.exceptions import RequestValidationError

import anas
from anas.data.tables.output import write_csv
from anas.errors import AnasError
from anas.labelling.result import result_table
from anas.labelling.session import Session
from anas.service.guard import Guard
from anas.service.labelling import schemas, views
from anas.service.page import SHARED_FILES, page_routes
from anas.service.refusals import explain_invalid, explain_unreadable

FILES = {"/": "label.html", "/label.css": "label.css", "/label.js": "label.js", **SHARED_FILES}
LABELS = {word: label for label, word in views.WORDS.items()}
Start = Annotated[int, Query(ge=0)]


def create_app(session: Session, hosts: Collection[str] | None, token: str | None) -> FastAPI:
    app = FastAPI(
        title="anas label",
        version=anas.__version__,
        docs_url=None,
        redoc_url=None,
        exception_handlers={RequestValidationError: explain_invalid, 400: explain_unreadable},
    )
    app.add_middleware(Guard, hosts=hosts, token=token, open_paths=FILES)
    app.include_router(_routes(session), prefix="/label")
    app.include_router(page_routes(FILES))
    return app


def _routes(session: Session) -> APIRouter:
    router, lock = APIRouter(generate_unique_id_function=lambda route: route.name), Lock()

    @contextmanager
    def turn() -> Iterator[None]:
        with lock:
            try:
                session.refresh()
                yield
            except AnasError as error:
                raise HTTPException(422, str(error)) from None
            except OSError as error:
                detail = f"Nothing was saved: {error.filename or session.file.path}: {error.strerror}."
                raise HTTPException(507, detail) from None

    @router.get("/next")
    def next_pair() -> schemas.Question:
        """The pair whose answer would teach the most. It stays the same until an answer is given."""
        with turn():
            return views.question(session)

    @router.post("/answer")
    def answer(request: schemas.AnswerRequest) -> schemas.Question:
        """Save or correct an answer about any two rows. The reply is the next pair."""
        with turn():
            session.answer(
                session.rows.with_ids(str(request.left), str(request.right)), LABELS[request.answer]
            )
            return views.question(session)

    # Its empty body is what lets the guard turn away other sites, which cannot send JSON.
    @router.post("/undo")
    def undo(request: schemas.Request) -> schemas.Question:
        """Take back the last change."""
        with turn():
            session.undo()
            return views.question(session)

    @router.get("/answers")
    def answers(start: Start = 0) -> schemas.Answers:
        with turn():
            return views.answers(session, start)

    @router.get("/groups")
    def groups(threshold: schemas.Threshold | None = None, start: Start = 0) -> schemas.Review:
        with turn():
            return views.review(session, threshold, start)

    @router.post("/confirm")
    def confirm(request: schemas.ConfirmRequest) -> schemas.Question:
        """Label these rows as the same."""
        with turn():
            session.confirm(request.rows)
            return views.question(session)

    @router.post("/take-out")
    def take_out(request: schemas.TakeOutRequest) -> schemas.Question:
        """Label a row as different from the others of its group."""
        with turn():
            session.take_out(request.row, request.threshold)
            return views.question(session)

    @router.get("/download")
    def download(threshold: schemas.Threshold | None = None) -> Response:
        """The deduplicated file, or the matches of two files, as CSV."""
        with turn():
            found = session.groups.at(threshold or views.suggested_threshold(session))
        write_csv(text := io.StringIO(), *result_table(session.rows, found))
        name = "matches" if session.rows.are_two_files else "deduplicated"
        headers = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
        return Response(text.getvalue(), headers=headers, media_type="text/csv")

    return router
