"""From a batch of requests to their replies."""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import Any

from anas.index.index import Index
from anas.model.matcher import Matcher
from anas.service.marks import deciding_runs
from anas.service.schemas import (
    ExplanationReply,
    Found,
    ManyQueriesReply,
    QueryMatch,
    QueryReply,
    QueryRequest,
    ScoreReply,
    ScoreRequest,
    Verdict,
    VoteReply,
    WordEffectReply,
)


def score_replies(requests: Sequence[tuple[Matcher, ScoreRequest]]) -> Iterator[ScoreReply]:
    """Score all their pairs at once. Each request comes with the model that was served when it arrived."""
    for matcher, group in groupby(requests, key=lambda each: each[0]):
        own = [request for _, request in group]
        pairs = [pair for request in own for pair in request.pairs]
        shares = matcher.predict_proba(pairs)[:, 1].tolist()
        cuts = matcher.cuts([text for pair in pairs for text in pair]).reshape(-1, 2).any(axis=1).tolist()
        scored = zip(shares, cuts, strict=True)
        for request in own:
            yield _score_reply(matcher, request, list(islice(scored, len(request.pairs))))


def query_replies(index: Index, requests: Sequence[QueryRequest]) -> Iterator[str]:
    """Encode all their texts at once, and look each up. As JSON, a reply costs little to hand over."""
    index.expect([text for request in requests for text, _ in request.queries])
    for request in requests:
        results = [_look_up(index, request, text, own_id) for text, own_id in request.queries]
        about = {"score_kind": index.score_kind, **_scale_notice(index.model)}
        reply: QueryReply | ManyQueriesReply
        if request.texts is None:
            reply = QueryReply(matches=results[0].matches, **about, **_cut_notice(results[0].truncated))
        else:
            reply = ManyQueriesReply(results=results, **about)
        yield reply.model_dump_json(exclude_unset=True)


def _score_reply(matcher: Matcher, request: ScoreRequest, scored: list[tuple[float, bool]]) -> ScoreReply:
    """`scored` has each pair's probability, and whether one of its texts was cut."""
    task = matcher.task
    least = matcher.threshold if request.threshold is None else task.to_share(request.threshold)
    results = [
        Verdict.model_validate({"probability": share} | task.answer(share, least) | _cut_notice(is_cut))
        for share, is_cut in scored
    ]
    if request.explain:
        for verdict, pair in zip(results, request.pairs, strict=True):
            verdict.explanation = _explanation(matcher, pair)
    return ScoreReply(results=results, threshold=task.to_scale(least), **_scale_notice(matcher))


def _explanation(matcher: Matcher, pair: list[str]) -> ExplanationReply:
    found = matcher.explain(pair[0], pair[1])
    deciding = [
        deciding_runs(text, {each.word: each.effect > 0 for each in found.words if each.text == number})
        for number, text in enumerate(pair, 1)
    ]
    return ExplanationReply(
        words=[WordEffectReply(**each._asdict()) for each in found.words],
        votes=[VoteReply(**each._asdict()) for each in found.votes],
        intercept=found.intercept,
        deciding=deciding,
    )


def _look_up(index: Index, request: QueryRequest, text: str, own_id: str | int | None) -> Found:
    found = index.query(
        text,
        top=request.top,
        exclude=own_id,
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
    is_cut = matcher and matcher.cuts([text, *(match.text for match in found)]).any()
    return Found(matches=matches, **_cut_notice(is_cut))


def _cut_notice(is_cut: object) -> dict[str, Any]:
    return {"truncated": True} if is_cut else {}


def _scale_notice(matcher: Matcher | None) -> dict[str, Any]:
    return {"scale": matcher.scale} if matcher and matcher.scale else {}
