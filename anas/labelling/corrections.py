"""What people have said about a collection, read from their files and turned from ids into rows."""

import logging
import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

from anas.data.options import ReadOptions
from anas.data.pairs import read_pairs
from anas.data.tables.cells import plain_name
from anas.data.tables.table import Table, open_table
from anas.data.texts import TextTable
from anas.errors import AnasError
from anas.labelling.history import NAMES
from anas.labelling.knowledge import as_answers, knowledge_of
from anas.labelling.label_file import Label, LabelFile, locate
from anas.labelling.rows import Rows, comparable
from anas.matching.constraints import Constraints, PreviousGroups
from anas.matching.known_pairs import plain_id, read_known_pairs
from anas.matching.pipeline import Answer, Knowledge
from anas.text.identity import is_same_collection, same_texts

log = logging.getLogger(__name__)


def read_answers(source: Any) -> list[Answer]:
    """From a label file, or any file of labelled pairs."""
    return as_answers(_read_labels(source))


def from_labels(source: Any, tables: Sequence[TextTable]) -> Knowledge:
    """A label of two of the tables' rows settles them. Every label teaches."""
    if source is None:
        return Knowledge()
    rows = Rows(tables)
    knowledge = knowledge_of(locate(_read_labels(source), rows), rows)
    settled = len(knowledge.constraints.same) + len(knowledge.constraints.different)
    log.info(f"Labels of these rows: {settled:,}. Of other texts: {len(knowledge.answers):,}.")
    return knowledge


def with_corrections(
    knowledge: Knowledge, found: TextTable, known: Any, rejected: Any, previous: Any
) -> Knowledge:
    """Add the files of `--known`, `--rejected` and `--previous`. Any may be None."""
    if known is None and rejected is None and previous is None:
        return knowledge
    rows = {plain_id(id): row for row, id in enumerate(found.ids) if id}
    texts = {id: found.texts[row] for id, row in rows.items()}
    duplicates, others = ([], []) if known is None else read_known_pairs(known, texts)
    if rejected is not None:
        listed = read_known_pairs(rejected, texts)
        others += listed.others or listed.duplicates

    labelled = knowledge.constraints
    same = [(rows[one], rows[other]) for one, other in duplicates]
    settled = Constraints(
        [*labelled.same, *same],
        [*labelled.different, *((rows[one], rows[other]) for one, other in others)],
        set(labelled.alone).difference(*same),
        PreviousGroups() if previous is None else _read_earlier(previous, found, rows),
    )
    if pair := settled.contradiction(len(found.ids)):
        one, other = (found.ids[row] for row in pair)
        raise AnasError(
            f'The pair of "{one}" and "{other}" is both known and rejected: known pairs connect the two.'
        )
    return replace(knowledge, constraints=settled)


def _read_labels(source: Any) -> list[Label]:
    if isinstance(source, str | os.PathLike):
        with open_table(source, is_name=lambda cell: plain_name(cell) in NAMES) as table:
            if set(NAMES) <= set(map(plain_name, table.header or ())):
                return LabelFile(Path(source)).read()
    pairs = read_pairs(source, ReadOptions(task="binary"))
    if pairs.labels is None:
        raise AnasError("--labels: its pairs have no labels.")
    labelled = zip(pairs.left, pairs.right, pairs.labels.tolist(), strict=True)
    return [Label(None, label, [left, right, str(label), "", "", ""]) for left, right, label in labelled]


def _read_earlier(source: Any, found: TextTable, rows: dict[str, int]) -> PreviousGroups:
    with open_table(source, is_name=lambda cell: cell in ("group", "duplicate_of")) as table:
        (group,) = table.find_columns("group")
        (leader,) = table.find_columns("duplicate_of")
        records = []
        for line, cells in table.rows():
            records.append(cells + [""] * (table.width - len(cells)))
            if not records[-1][group].isdecimal() or not int(records[-1][group]):
                raise AnasError(
                    f"{table.name} is no output of anas dedupe: {table.grid.unit} {line} has no group number."
                )
    now = _rows_now(table, records, found, rows)
    return PreviousGroups(
        {row: int(records[number][group]) for number, row in now.items()},
        {row for number, row in now.items() if not records[number][leader]},
        max((int(cells[group]) for cells in records), default=0),
    )


def _rows_now(
    table: Table, records: list[list[str]], found: TextTable, rows: dict[str, int]
) -> dict[int, int]:
    """For the records of an earlier output that are still there, their rows. An id alone does not tell."""
    names = list(map(plain_name, table.header or ()))
    wanted = [plain_name(found.names[column]) for column in found.text_columns]
    columns = [names.index(name) for name in wanted if name in names]
    if not columns:
        raise AnasError(
            f'--previous: {table.name} lacks the column "{found.names[found.text_columns[0]]}", '
            "so it cannot be told to be about these rows."
        )
    texts = [comparable(" ".join(cells[column].removeprefix("'") for column in columns)) for cells in records]
    if found.id_column is None:
        copies = defaultdict(list)
        for row in reversed(range(len(found.texts))):
            copies[comparable(found.texts[row])].append(row)
        return {number: copies[text].pop() for number, text in enumerate(texts) if copies[text]}

    (id_column,) = table.find_columns(found.names[found.id_column])
    ids = (plain_id(cells[id_column]) for cells in records)
    now = {number: rows[id] for number, id in enumerate(ids) if id in rows}
    verdicts = same_texts([(texts[number], comparable(found.texts[row])) for number, row in now.items()])
    if not is_same_collection(verdicts):
        raise AnasError(
            f"--previous: {table.name} is about another collection. "
            f"{verdicts.count(False):,} of its ids stand for unrelated texts in {found.table.name}."
        )
    return dict(compress(now.items(), verdicts))
