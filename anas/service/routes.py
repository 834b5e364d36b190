"""The JSON routes."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from fastapi import APIRouter, HTTPException

import anas
from anas.index.index import Index
from anas.model.matcher import Matcher
from anas.service.marks import deciding_runs
from anas.service.schemas import (
    MAX_EXPLAINED_PAIRS,
    Explanation,
    Health,
    QueryMatch,
    QueryReply,
    QueryRequest,
    Refusal,
    ScoreReply,
    ScoreRequest,
    Verdict,
    Vote,
    WordEffect,
)

# The model spreads a batch over the cores by itself, so more threads would only add to the peak memory.
THREADS = 4
REFUSALS: dict[int | str, dict[str, Any]] = {"4XX": {"model": Refusal, "description": "A refused request"}}


def new_router() -> APIRouter:
    return APIRouter(responses=REFUSALS, generate_unique_id_function=lambda route: route.name)


def api_routes(served: Matcher | None, index: Index | None, *, needs_token: bool) -> APIRouter:
    """With no model of its own, the service scores pairs with the index's, if that has one."""
    router = new_router()
    # A pool of the model's own leaves the page and /health responsive while batches queue.
    pool = ThreadPoolExecutor(THREADS)

    def model() -> Matcher | None:
        return served or (None if index is None else index.model)

    @router.post("/score", response_model_exclude_unset=True)
    async def score(request: ScoreRequest) -> ScoreReply:
        """Tell, for each pair, whether its two texts mean the same."""
        if (matcher := served or await asyncio.to_thread(model)) is None:
            raise HTTPException(404, "This service has no model. Start it with anas serve MODEL --index DIR.")
        return await asyncio.wrap_future(pool.submit(_score, matcher, request))

    @router.post("/query", response_model_exclude_unset=True)
    async def query(request: QueryRequest) -> QueryReply:
        """Find the indexed texts that best match a text."""
        if index is None:
            raise HTTPException(
                404, "This service has no index. Start it with anas serve INDEX, or add --index DIR."
            )
        return await asyncio.wrap_future(pool.submit(_look_up, index, request))

    # FastAPI runs this one in a thread, since opening an index that has changed takes a moment.
    @router.get("/health", response_model_exclude_unset=True)
    @router.head("/health", include_in_schema=False)
    def health() -> Health:
        """Answers once the model and the index are loaded."""
        matcher, indexed = model(), None if index is None else len(index)
        threshold = matcher.task.to_scale(matcher.threshold) if matcher else None
        state = Health(status="ok", version=anas.__version__, threshold=threshold, indexed=indexed)
        if needs_token:
            state.needs_token = True
        return state

    return router


def _score(matcher: Matcher, request: ScoreRequest) -> ScoreReply:
    task, (low, high) = matcher.task, matcher.scale or (0, 1)
    if request.threshold is not None and not low <= request.threshold <= high:
        raise HTTPException(422, f"threshold: Input should be from {low:g} to {high:g}.")
    if request.explain and len(request.pairs) > MAX_EXPLAINED_PAIRS:
        raise HTTPException(422, f"pairs: With explain, there may be at most {MAX_EXPLAINED_PAIRS}.")
    least = matcher.threshold if request.threshold is None else task.to_share(request.threshold)
    shares = matcher.predict_proba(request.pairs)[:, 1].tolist()
    cuts = matcher.cuts([text for pair in request.pairs for text in pair]).reshape(-1, 2)
    results = [
        Verdict(**{"probability": share} | task.answer(share, least) | _cut_notice(cut.any()))
        for share, cut in zip(shares, cuts, strict=True)
    ]
    if request.explain:
        for verdict, pair in zip(results, request.pairs, strict=True):
            verdict.explanation = _explanation(matcher, pair)
    return ScoreReply(results=results, threshold=task.to_scale(least), **_scale_notice(matcher))


def _explanation(matcher: Matcher, pair: list[str]) -> Explanation:
    found = matcher.explain(pair[0], pair[1])
    deciding = [
        deciding_runs(text, {each.word: each.effect > 0 for each in found.words if each.text == number})
        for number, text in enumerate(pair, 1)
    ]
    return Explanation(
        words=[WordEffect(**each._asdict()) for each in found.words],
        votes=[Vote(**each._asdict()) for each in found.votes],
        intercept=found.intercept,
        deciding=deciding,
    )


def _cut_notice(is_cut: object) -> dict[str, Any]:
    return {"truncated": True} if is_cut else {}


def _scale_notice(matcher: Matcher | None) -> dict[str, Any]:
    return {"scale": matcher.scale} if matcher and matcher.scale else {}


def _look_up(index: Index, request: QueryRequest) -> QueryReply:
    found = index.query(
        request.text,
        top=request.top,
        exclude=request.id,
        where=request.where,
        threshold=request.threshold,
        reasons=request.reasons,
    )
    matches = [
        QueryMatch(
            rank=rank,
            match_id=match.id,
            score=match.score,
            match_text=match.text,
            match_lines=match.lines.splitlines(),
            similarity=match.similarity,
            probability=match.probability,
            match_group=match.group,
            is_duplicate=request.threshold is not None or index.is_duplicate(match),
            differs_in=match.differs_in,
            reason=match.reason,
            deciding=deciding_runs("\n".join(match.lines.splitlines()), match.deciding),
        )
        for rank, match in enumerate(found, 1)
    ]
    matcher = index.model
    is_cut = matcher and matcher.cuts([request.text, *(match.text for match in found)]).any()
    return QueryReply(
        matches=matches, score_kind=index.score_kind, **_cut_notice(is_cut), **_scale_notice(matcher)
    )
