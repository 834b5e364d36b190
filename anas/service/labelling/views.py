"""A session as replies."""

from anas.labelling.clusters import DIFFERENT, SAME, UNSURE
from anas.labelling.groups import BY_ANSWER, THRESHOLDS
from anas.labelling.marks import marked
from anas.labelling.rows import Rows
from anas.labelling.session import Session
from anas.service.labelling import schemas

WORDS: dict[int, schemas.Word] = {SAME: "same", DIFFERENT: "different", UNSURE: "unsure"}
PAGE_SIZE = 20
MOST_ROWS_SHOWN = 50
FIELD_CHARACTERS = 300


def question(session: Session) -> schemas.Question:
    rows, learner, counts = session.rows, session.learner, session.counts()
    left = right = None
    if pair := session.next_pair():
        left, right = (
            schemas.MarkedRow(**dict(_row(rows, row)), marks=marked(rows.texts[row], rows.texts[other]))
            for row, other in (pair, pair[::-1])
        )
    precision, recall = learner.estimate or (None, None)
    progress = schemas.Progress(
        same=counts[SAME],
        different=counts[DIFFERENT],
        unsure=counts[UNSURE],
        precision=precision,
        recall=recall,
        recent_change=learner.recent_change,
        settled=learner.has_settled,
    )
    return schemas.Question(left=left, right=right, progress=progress)


def answers(session: Session, start: int) -> schemas.Answers:
    overruled = session.overruled()
    given = [(each.rows, each.label) for each in reversed(session.labels) if each.rows]
    given.sort(key=lambda each: each[0] not in overruled)
    shown = [
        schemas.GivenAnswer(
            left=_row(session.rows, pair[0]),
            right=_row(session.rows, pair[1]),
            answer=WORDS[label],
            overruled=pair in overruled,
        )
        for pair, label in given[start : start + PAGE_SIZE]
    ]
    return schemas.Answers(total=len(given), answers=shown)


def review(session: Session, threshold: float | None, start: int) -> schemas.Review:
    suggested = suggested_threshold(session)
    groups = session.groups.at(threshold := threshold or suggested)
    shown = [
        schemas.Group(
            size=len(rows),
            # Both ends, since the right file's rows come last.
            rows=[
                _row(session.rows, row)
                for row in rows[: MOST_ROWS_SHOWN - 1] + rows[MOST_ROWS_SHOWN - 1 :][-1:]
            ],
            certainty=min(1, certainty),
            confirmed=certainty == BY_ANSWER,
        )
        for rows, certainty in groups[start : start + PAGE_SIZE]
    ]
    counts = list(zip(THRESHOLDS.tolist(), *session.groups.counts(), strict=True))
    return schemas.Review(
        threshold=threshold,
        suggested=suggested,
        two_files=session.rows.are_two_files,
        total=len(groups),
        groups=shown,
        counts=counts,
    )


def suggested_threshold(session: Session) -> float:
    return float(THRESHOLDS[abs(THRESHOLDS - session.learner.threshold).argmin()])


def _row(rows: Rows, row: int) -> schemas.Row:
    fields = [
        (name, value if len(value) <= FIELD_CHARACTERS else f"{value[:FIELD_CHARACTERS]}…")
        for name, value in rows.other_fields(row)
    ]
    return schemas.Row(
        id=rows.ids[row],
        text=rows.texts[row],
        row=row,
        file=None if not rows.are_two_files else "left" if rows.is_left[row] else "right",
        fields=fields,
    )
