"""Score two texts, or every row of a table."""

import logging
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from anas.data.options import ReadOptions
from anas.data.rows import PairTable, Tally, open_pair_table
from anas.data.sources import locate_data
from anas.data.tables.cells import NULL, Typed
from anas.data.tables.output import Output, append_names
from anas.model.matcher import load
from anas.model.voting import Voter

log = logging.getLogger(__name__)

BATCH_ROWS = 4096
WORDS_A_CELL = 5
LONGEST_WORD = 40


def predict_pair(
    model: Path,
    left: str,
    right: str,
    threshold: float | None,
    fast: bool | None = None,
    explain: bool = False,
) -> tuple[dict[str, Any], str]:
    """The answer, and the same in words. With `explain`, the answer has its `words` and `votes` too."""
    matcher, threshold = _load(model, threshold, fast)
    answer = matcher.task.answer(float(matcher.predict_proba([(left, right)])[0, 1]), threshold)
    if matcher.cuts([left, right]).any():
        answer["truncated"] = True
    if explain:
        explanation = matcher.explain(left, right)
        answer["words"] = [each._asdict() for each in explanation.words]
        answer["votes"] = [each._asdict() for each in explanation.votes]
        answer["intercept"] = explanation.intercept
    return answer, matcher.task.describe_answer(answer)


def predict_table(
    model: Path,
    data: str,
    options: ReadOptions,
    output: Output,
    threshold: float | None,
    fast: bool | None,
    explain: bool = False,
) -> dict[str, int]:
    """Write each row with its result, in flat memory. Returns the numbers of rows, by outcome."""
    matcher, threshold = _load(model, threshold, fast)
    if fast is None:
        fast = not (matcher.scale or explain)
    source = locate_data(data)
    columns = matcher.task.columns
    added = [*columns, *(["deciding_words", "votes"] if explain else [])]
    output.check(source)
    counts = {"rows": 0, "duplicates": 0, "unscored": 0}
    with open_pair_table(source, options, labelled=False) as found:
        log.info(f"{found.describe()}.")
        names = found.table.all_names()
        unscored = Tally(found.table)
        output.check_cells(names, (cells for _, cells in found.table.rows()))

        def rows() -> Iterator[list[str]]:
            for cells, probability in _score(found, matcher, threshold if fast else None, unscored):
                row = cells[: len(names)] + [NULL] * (len(names) - len(cells))
                counts["rows"] += 1
                if probability is None:
                    counts["unscored"] += 1
                    yield row + [NULL] * len(added)
                else:
                    answer = matcher.task.answer(probability, threshold)
                    counts["duplicates"] += answer["is_duplicate"]
                    why = _explanation_cells(matcher, found.texts(cells)) if explain else []
                    yield row + [_cell(answer[key]) for key in columns.values()] + why

        output.write(append_names(names, added), rows())
    for line in unscored.describe():
        log.warning(f"{found.table.name}: the result is empty for {line}.")
    return counts


def _load(model: Path, threshold: float | None, fast: bool | None) -> tuple[Voter, float]:
    """With `fast`, the model's student answers in its place."""
    matcher: Voter = load(model)
    if fast and matcher.student:
        matcher = matcher.student
    return matcher, matcher.threshold if threshold is None else matcher.task.to_share(threshold)


def _cell(value: float | bool) -> str:
    return Typed(str(int(value)), int(value)) if isinstance(value, bool) else Typed(f"{value:.6f}", value)


def _explanation_cells(matcher: Voter, pair: Sequence[str]) -> list[str]:
    """Such as "Rust (text 2) -0.61; learn (text 1) +0.052" and "member-1 (trees) -1.20"."""
    explanation = matcher.explain(pair[0], pair[1], top=WORDS_A_CELL)
    words = (
        f"{each.word[:LONGEST_WORD]} (text {each.text}) {each.effect:+.2g}" for each in explanation.words
    )
    votes = (f"{each.member} ({each.family}) {each.log_odds:+.2f}" for each in explanation.votes)
    return ["; ".join(words), "; ".join(votes)]


def _score(
    found: PairTable, matcher: Voter, screen_at: float | None, unscored: Tally
) -> Iterator[tuple[list[str], float | None]]:
    rows = found.rows()
    while batch := list(islice(rows, BATCH_ROWS)):
        pairs = [found.texts(cells) for _, cells, trouble in batch if trouble is None]
        probabilities = iter(
            matcher.predict_proba(pairs, screen_at=screen_at)[:, 1].tolist() if pairs else ()
        )
        for number, cells, trouble in batch:
            if trouble is not None:
                unscored.add(trouble, number)
            yield cells, next(probabilities) if trouble is None else None
