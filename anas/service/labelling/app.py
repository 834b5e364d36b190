"""The labelling page and its routes."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Annotated

from fastapi import APIRouter, FastAPI, HTTPException, Query, Response
from fastapi.exceptions import RequestValidationError

from anas.errors import AnasError
from anas.labelling.result import result_file
from anas.labelling.session import Session
from anas.labelling.undo import ConflictError
from anas.service.guard import Guard
from anas.service.labelling import schemas, views
from anas.service.page import SHARED_FILES, page_routes
from anas.service.refusals import explain_invalid, explain_unreadable
from anas.version import __version__

FILES = {"/": "label.html", "/label.css": "label.css", "/label.js": "label.js", **SHARED_FILES}
LABELS = {word: label for label, word in views.WORDS.items()}
Start = Annotated[int, Query(ge=0)]


def create_app(
    session: Session, hosts: Collection[str] | None, token: str | None, *, exact: bool = False
) -> FastAPI:
    """With `exact`, the download has no apostrophe before text that a spreadsheet would run."""
    app = FastAPI(
        title="anas label",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        exception_handlers={RequestValidationError: explain_invalid, 400: explain_unreadable},
    )
    app.add_middleware(Guard, hosts=hosts, token=token, open_paths=FILES)
    app.include_router(_routes(session, exact), prefix="/label")
    app.include_router(page_routes(FILES))
    return app


def _routes(session: Session, exact: bool) -> APIRouter:
    router = APIRouter(generate_unique_id_function=lambda route: route.name)
    lock = Lock()

    @contextmanager
    def turn() -> Iterator[None]:
        with lock:
            try:
                session.refresh()
                yield
            except AnasError as error:
                raise HTTPException(409 if isinstance(error, ConflictError) else 422, str(error)) from None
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
            pair = session.rows.with_ids(str(request.left), str(request.right))
            session.check_seen(pair, request.seen)
            session.answer(pair, LABELS[request.answer], request.tab)
            return views.question(session)

    # Its empty body is what lets the guard turn away other sites, which cannot send JSON.
    @router.post("/undo")
    def undo(request: schemas.TabRequest) -> schemas.Undone:
        """Take back the last change that was made with this `tab` since the server started."""
        with turn():
            undone = session.undo(request.tab)
            return schemas.Undone(**dict(views.question(session)), undone=undone)

    @router.get("/answers")
    def answers(start: Start = 0, search: str = "", overruled: bool = False) -> schemas.AnswersReply:
        """Those whose texts or ids have every word of `search`; with `overruled`, only the contradicted."""
        with turn():
            return views.answers(session, start, search, overruled)

    @router.get("/groups")
    def groups(threshold: schemas.Threshold | None = None, start: Start = 0) -> schemas.ReviewReply:
        with turn():
            return views.review(session, threshold, start)

    @router.post("/confirm")
    def confirm(request: schemas.ConfirmRequest) -> schemas.Question:
        """Label these rows as the same."""
        with turn():
            session.check_seen(request.rows, request.seen)
            session.confirm(request.rows, request.tab)
            return views.question(session)

    @router.post("/take-out")
    def take_out(request: schemas.TakeOutRequest) -> schemas.Question:
        """Label a row as different from the others of its group. It then stands alone."""
        with turn():
            group = session.group_of(request.row, request.threshold)
            session.check_seen(views.shown_rows(session, group), request.seen)
            session.take_out(request.row, request.threshold, request.tab)
            return views.question(session)

    @router.get("/download")
    def download(threshold: schemas.Threshold | None = None, seen: str | None = None) -> Response:
        """The deduplicated file, or the matches of two files."""
        with turn():
            if seen not in (None, session.version):
                raise ConflictError(
                    "The groups have changed, in another tab or in the files. Download again."
                )
            found = session.groups.at(threshold or session.threshold)
        file = result_file(session.rows, found, exact=exact)
        headers = {"Content-Disposition": f'attachment; filename="{file.name}"'}
        return Response(file.content, headers=headers, media_type=f"text/csv; charset={file.encoding}")

    return router
