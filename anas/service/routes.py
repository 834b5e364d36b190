"""The JSON routes."""

import asyncio
from functools import partial
from typing import Any

from fastapi import APIRouter, HTTPException, Response

from anas.index.index import Index
from anas.model.matcher import Matcher
from anas.service.answers import query_replies, score_replies
from anas.service.batching import BATCH_SIZE, Batcher
from anas.service.schemas import (
    MAX_EXPLAINED_PAIRS,
    Health,
    ManyQueriesReply,
    QueryReply,
    QueryRequest,
    Refusal,
    ScoreReply,
    ScoreRequest,
)
from anas.service.workers import QueryWorkers
from anas.version import __version__

LOOK_UP_SIZE = 8
"""A text that is looked up counts as so many pairs of a batch, so that other threads get their share."""
REFUSALS: dict[int | str, dict[str, Any]] = {"4XX": {"model": Refusal, "description": "A refused request"}}


def new_router() -> APIRouter:
    return APIRouter(responses=REFUSALS, generate_unique_id_function=lambda route: route.name)


def api_routes(served: Matcher | None, index: Index | None, workers: int, *, needs_token: bool) -> APIRouter:
    """With no model of its own, the service scores pairs with the index's, if that has one."""
    router = new_router()
    scoring = Batcher(score_replies)
    looking_up = None if index is None else _looking_up(index, workers)

    def model() -> Matcher | None:
        return served or (None if index is None else index.model)

    @router.post("/score", response_model_exclude_unset=True)
    async def score(request: ScoreRequest) -> ScoreReply:
        """Tell, for each pair, whether its two texts mean the same."""
        matcher = served or await asyncio.to_thread(model)
        if matcher is None:
            raise HTTPException(404, "This service has no model. Start it with anas serve MODEL --index DIR.")
        _check_against_model(request, matcher)
        if request.explain and len(request.pairs) > MAX_EXPLAINED_PAIRS:
            raise HTTPException(422, f"pairs: With explain, there may be at most {MAX_EXPLAINED_PAIRS}.")
        # An explanation scores a pair once for each of its words.
        size = BATCH_SIZE if request.explain else len(request.pairs)
        return await scoring.answer((matcher, request), size)

    @router.post("/query", response_model=QueryReply | ManyQueriesReply)
    async def query(request: QueryRequest) -> Response:
        """Find the indexed texts that best match a text, or each of many."""
        if looking_up is None:
            raise HTTPException(
                404, "This service has no index. Start it with anas serve INDEX, or add --index DIR."
            )
        _check_texts(request)
        reply = await looking_up.answer(request, LOOK_UP_SIZE * len(request.queries))
        return Response(reply, media_type="application/json")

    # FastAPI runs this one in a thread, since opening an index that has changed takes a moment.
    @router.get("/health", response_model_exclude_unset=True)
    @router.head("/health", include_in_schema=False)
    def health() -> Health:
        """Answers once the model and the index are loaded."""
        matcher = model()
        indexed = None if index is None else len(index)
        threshold = matcher.task.to_scale(matcher.threshold) if matcher else None
        state = Health(status="ok", version=__version__, threshold=threshold, indexed=indexed)
        if needs_token:
            state.needs_token = True
        return state

    return router


def _looking_up(index: Index, workers: int) -> Batcher[QueryRequest, str]:
    work = partial(query_replies, index)
    return Batcher(QueryWorkers(work, workers), workers) if workers > 1 else Batcher(work)


def _check_texts(request: QueryRequest) -> None:
    if request.texts is None:
        if request.text is None:
            raise HTTPException(422, "text: Field required, unless there is a list of texts.")
        if request.ids is not None:
            raise HTTPException(422, "ids: Only with texts. One text has an id.")
    elif request.text is not None or request.id is not None:
        raise HTTPException(422, "texts: Not with text or id. Many texts have ids.")
    elif request.ids is not None and len(request.ids) != len(request.texts):
        raise HTTPException(422, f"ids: There must be one for each of the {len(request.texts)} texts.")


def _check_against_model(request: ScoreRequest, matcher: Matcher) -> None:
    low, high = matcher.scale or (0, 1)
    if request.threshold is not None and not low <= request.threshold <= high:
        raise HTTPException(422, f"threshold: Input should be from {low:g} to {high:g}.")
