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


def api_routes(matcher: Matcher, index: Index | None) -> APIRouter:
    router = APIRouter(responses=REFUSALS, generate_unique_id_function=lambda route: route.name)
    # A pool of the model's own leaves the page and /health responsive while batches queue.
    pool = ThreadPoolExecutor(THREADS)

    @router.post("/score")
    async def score(request: ScoreRequest) -> ScoreReply:
        """Tell, for each pair, whether its two texts mean the same."""
        threshold = matcher.threshold if request.threshold is None else request.threshold
        probabilities = await asyncio.wrap_future(pool.submit(matcher.predict_proba, request.pairs))
        results = [Verdict(probability=p, is_duplicate=p >= threshold) for p in probabilities[:, 1].tolist()]
        return ScoreReply(results=results, threshold=threshold)

    @router.post("/query")
    async def query(request: QueryRequest) -> QueryReply:
        """Find the indexed texts that best match a text."""
        if index is None:
            raise HTTPException(404, "This service has no index. Start it with anas serve MODEL --index DIR.")
        own_id = None if request.id is None else str(request.id)
        found = await asyncio.wrap_future(
            pool.submit(index.query, request.text, top=request.top, exclude=own_id)
        )
        matches = [
            QueryMatch(
                rank=rank,
                match_id=match.id,
                score=match.score,
                match_text=match.text,
                similarity=match.similarity,
                probability=match.probability,
            )
            for rank, match in enumerate(found, 1)
        ]
        return QueryReply(matches=matches, score_kind=index.score_kind)

    @router.get("/health")
    async def health() -> Health:
        """Answers once the model and the index are loaded."""
        indexed = None if index is None else len(index)
        return Health(status="ok", version=anas.__version__, threshold=matcher.threshold, indexed=indexed)

    return router
