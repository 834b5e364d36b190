"""The JSON routes."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from fastapi import APIRouter, HTTPException

import anas
from anas.collection.index.index import Index
from anas.model.matcher import Matcher
from anas.service.schemas import (
    Health,
    QueryMatch,
    QueryReply,
    QueryRequest,
    Refusal,
    ScoreReply,
    ScoreRequest,
    Verdict,
)

# The model spreads a batch over the cores by itself, so more threads would only add to the peak memory.
THREADS = 4
REFUSALS: dict[int | str, dict[str, Any]] = {"4XX": {"model": Refusal, "description": "A refused request"}}


def new_router() -> APIRouter:
    return APIRouter(responses=REFUSALS, generate_unique_id_function=lambda route: route.name)


def api_routes(served: Matcher | None, index: Index | None) -> APIRouter:
    """With no model of its own, the service scores pairs with the index's, if that has one."""
    router = new_router()
    # A pool of the model's own leaves the page and /health responsive while batches queue.
    pool = ThreadPoolExecutor(THREADS)

    def model() -> Matcher | None:
        return served or (None if index is None else index.model)

    @router.post("/score")
    async def score(request: ScoreRequest) -> ScoreReply:
        """Tell, for each pair, whether its two texts mean the same."""
        if (matcher := served or await asyncio.to_thread(model)) is None:
            raise HTTPException(404, "This service has no model. Start it with anas serve MODEL --index DIR.")
        threshold = matcher.threshold if request.threshold is None else request.threshold
        probabilities = await asyncio.wrap_future(pool.submit(matcher.predict_proba, request.pairs))
        results = [Verdict(probability=p, is_duplicate=p >= threshold) for p in probabilities[:, 1].tolist()]
        return ScoreReply(results=results, threshold=threshold)

    @router.post("/query")
    async def query(request: QueryRequest) -> QueryReply:
        """Find the indexed texts that best match a text."""
        if index is None:
            raise HTTPException(
                404, "This service has no index. Start it with anas serve INDEX, or add --index DIR."
            )
        return await asyncio.wrap_future(pool.submit(_look_up, index, request))

    # FastAPI runs this one in a thread, since opening an index that has changed takes a moment.
    @router.get("/health")
    def health() -> Health:
        """Answers once the model and the index are loaded."""
        matcher, indexed = model(), None if index is None else len(index)
        threshold = matcher.threshold if matcher else None
        return Health(status="ok", version=anas.__version__, threshold=threshold, indexed=indexed)

    return router


def _look_up(index: Index, request: QueryRequest) -> QueryReply:
    found = index.query(
        request.text, top=request.top, exclude=request.id, where=request.where, threshold=request.threshold
    )
    matches = [
        QueryMatch(
            rank=rank,
            match_id=match.id,
            score=match.score,
            match_text=match.text,
            similarity=match.similarity,
            probability=match.probability,
            match_group=match.group,
            is_duplicate=request.threshold is not None or index.is_duplicate(match),
            differs_in=match.differs_in,
        )
        for rank, match in enumerate(found, 1)
    ]
    return QueryReply(matches=matches, score_kind=index.score_kind)
