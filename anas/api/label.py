"""Open a collection for labelling."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from anas.data.destinations import check_destination
from anas.data.options import ReadOptions, TextOptions
from anas.data.pairs import read_pairs
from anas.data.sources import locate_data
from anas.data.texts import read_texts
from anas.errors import AnasError
from anas.labelling.history import history_path
from anas.labelling.label_file import Label, LabelFile
from anas.labelling.rows import Rows
from anas.labelling.session import Session
from anas.matching.pipeline import Pipeline, ScoredCollection
from anas.matching.tables.records import records_of
from anas.retrieval.encoders.choice import EncoderName
from anas.tools.files import remove_leftovers
from anas.tools.wording import counted

log = logging.getLogger(__name__)

SUFFIXES = (".csv", ".tsv", ".jsonl")


@contextmanager
def labelling(
    files: Sequence[tuple[str, TextOptions]],
    out: Path,
    *,
    imports: Sequence[str],
    encoder: EncoderName,
    seed: int,
) -> Iterator[Session]:
    """`files` are one collection, or a left and a right one. No other process labels into `out` meanwhile."""
    sources = [locate_data(name) for name, _ in files]
    if out.suffix.lower() not in SUFFIXES:
        raise AnasError(f"--out: {out.name} must end in .csv, .tsv or .jsonl.")
    check_destination(out, *sources, *imports, option="--out")
    with _locked(out):
        rows = Rows(
            [read_texts(source, options) for source, (_, options) in zip(sources, files, strict=True)]
        )
        for found in rows.tables:
            for line in found.unusable.describe():
                log.warning(f"{found.table.name}: no questions about {line}.")
        # Both can be refused, and so come before the slow work.
        file = LabelFile(out)
        file.read()
        earlier = [label for name in imports for label in _earlier_labels(name, rows)]
        session = Session(
            rows, scored_collection_of(rows, Pipeline(encoder=encoder, remember=True)), file, seed
        )
        if imports:
            log.info(f"Imported {counted(session.adopt(earlier), 'new label')}.")
        if outside := sum(each.rows is None for each in session.labels):
            log.info(f"Labels of texts outside the collection, which teach but join nothing: {outside:,}.")
        log.info(f"Candidate pairs: {session.candidates:,}. Answers so far: {len(session.answers):,}.")
        try:
            yield session
        finally:
            # A spreadsheet may have saved an old copy since the last request.
            session.refresh()


def scored_collection_of(rows: Rows, pipeline: Pipeline) -> ScoredCollection:
    records = records_of(rows.tables[0])
    if not rows.are_two_files:
        return ScoredCollection(pipeline, records)
    return ScoredCollection(pipeline, records.followed_by(records_of(rows.tables[1])), len(records))


@contextmanager
def _locked(out: Path) -> Iterator[None]:
    out = out.resolve()
    try:
        held = FileLock(out.with_name(f".{out.name}.lock")).acquire(blocking=False)
    except Timeout:
        raise AnasError(
            f"another anas label is writing to {out}. Stop it, or choose another --out."
        ) from None
    with held:
        remove_leftovers(out)
        remove_leftovers(history_path(out))
        if not out.exists():
            history_path(out).unlink(missing_ok=True)
        yield


def _earlier_labels(name: str, rows: Rows) -> list[Label]:
    pairs = read_pairs(name, ReadOptions())
    if pairs.labels is None:
        raise AnasError(f"--import: {name} has no labels.")
    labelled = zip(pairs.left, pairs.right, pairs.labels.tolist(), strict=True)
    return [Label.imported(rows, (left, right), label) for left, right, label in labelled]
