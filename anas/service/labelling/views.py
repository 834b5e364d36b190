"""A session as replies."""

from anas.labelling.clusters import DIFFERENT, SAME, UNSURE
from anas.labelling.marks import marked
from anas.labelling.review import THRESHOLDS, Group
from anas.labelling.rows import RowPair, Rows
from anas.labelling.session import Session
from anas.service.labelling import schemas
from anas.service.marks import deciding_runs
from anas.text.folding import fold

WORDS: dict[int, schemas.Word] = {SAME: "same", DIFFERENT: "different", UNSURE: "unsure"}
PAGE_SIZE = 20
MOST_ROWS_SHOWN = 50


def question(session: Session) -> schemas.Question:
    rows = session.rows
    counts = session.counts()
    left = right = reason = None
    if pair := session.next_pair():
        [found] = session.reasons([pair])
        reason = str(found)
        left, right = (
            schemas.MarkedRow(
                **dict(_row(rows, row)),
                marks=marked(rows.lines(row), rows.lines(other)),
                deciding=deciding_runs(rows.lines(row), found.deciding_words(side)),
            )
            for side, (row, other) in enumerate((pair, pair[::-1]))
        )
    precision, recall = session.progress.estimate or (None, None)
    progress = schemas.ProgressReply(
        same=counts[SAME],
        different=counts[DIFFERENT],
        unsure=counts[UNSURE],
        precision=precision,
        recall=recall,
        recent_change=session.progress.recent_change,
        settled=session.progress.has_settled,
    )
    seen = session.fingerprint(pair) if pair else None
    return schemas.Question(left=left, right=right, reason=reason, seen=seen, progress=progress)


def answers(session: Session, start: int, search: str, only_overruled: bool) -> schemas.AnswersReply:
    overruled = session.overruled
    pairs = [pair for pair in session.newest_first() if pair in overruled or not only_overruled]
    if terms := fold(search).split():
        pairs = [pair for pair in pairs if _mentions(session.rows, pair, terms)]
    shown = [
        schemas.GivenAnswer(
            left=_row(session.rows, pair[0]),
            right=_row(session.rows, pair[1]),
            answer=WORDS[session.answers[pair].label],
            overruled=pair in overruled,
            seen=session.fingerprint(pair),
        )
        for pair in pairs[start : start + PAGE_SIZE]
    ]
    return schemas.AnswersReply(total=len(pairs), overruled=len(overruled), answers=shown)


def review(session: Session, threshold: float | None, start: int) -> schemas.ReviewReply:
    threshold = threshold or session.threshold
    groups = session.groups.at(threshold)
    return schemas.ReviewReply(
        threshold=threshold,
        suggested=session.threshold,
        two_files=session.rows.are_two_files,
        seen=session.version,
        total=len(groups),
        groups=[_group(session, group) for group in groups[start : start + PAGE_SIZE]],
        counts=list(zip(THRESHOLDS.tolist(), *session.groups.counts(), strict=True)),
    )


def shown_rows(session: Session, group: list[int]) -> list[int]:
    """Of a large group, both ends, since the right file's rows come last, and then the unconfirmed rows."""
    if len(group) <= MOST_ROWS_SHOWN:
        return group
    confirmed = set(session.confirmed_with(group[0], group))
    between = sorted(group[1:-1], key=confirmed.__contains__)
    return [group[0], *between[: MOST_ROWS_SHOWN - 2], group[-1]]


def _group(session: Session, group: Group) -> schemas.ReviewedGroup:
    shown = shown_rows(session, group.rows)
    return schemas.ReviewedGroup(
        size=len(group.rows),
        rows=_members(session, shown),
        certainty=min(1, group.certainty),
        confirmed=group.is_confirmed,
        confirmed_rows=len(session.confirmed_with(group.rows[0], group.rows)),
        seen=session.fingerprint(shown),
    )


def _members(session: Session, shown: list[int]) -> list[schemas.GroupMember]:
    """Each is compared with the group's representative, or of two files with the right row."""
    rows = session.rows
    leader = shown[-1] if rows.are_two_files else shown[0]
    others = [row for row in shown if row != leader]
    reasons = dict(zip(others, session.reasons([(row, leader) for row in others]), strict=True))
    members = []
    for row in shown:
        reason = reasons.get(row)
        deciding = deciding_runs(rows.lines(row), reason.deciding_words(0) if reason else {})
        members.append(
            schemas.GroupMember(
                **dict(_row(rows, row)), deciding=deciding, reason=str(reason) if reason else None
            )
        )
    return members


def _mentions(rows: Rows, pair: RowPair, terms: list[str]) -> bool:
    content = fold(" ".join(f"{rows.ids[row]} {rows.texts[row]}" for row in pair))
    return all(term in content for term in terms)


def _row(rows: Rows, row: int) -> schemas.ShownRow:
    return schemas.ShownRow(
        id=rows.ids[row],
        text=rows.texts[row],
        lines=rows.lines(row),
        row=row,
        file=None if not rows.are_two_files else "left" if rows.is_left[row] else "right",
        fields=rows.other_fields(row),
    )
