"""Put the texts of a table in an index."""

import logging
import secrets
from datetime import datetime
from pathlib import Path

from anas.collection.index.building import add_texts
from anas.data.sources import locate_data
from anas.data.texts import TextOptions, TextTable, read_texts
from anas.errors import AnasError

log = logging.getLogger(__name__)


def index_table(model: Path | None, data: str, options: TextOptions, out: Path | None) -> dict[str, object]:
    """Make the index `out`, or add to it. Returns where it is and what changed."""
    folder = out or Path("runs", f"index-{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}")
    found = read_texts(locate_data(data), options)
    for line in found.unusable.describe():
        log.warning(f"{found.table.name}: skipped {line}.")
    texts = _identified(found)
    change = add_texts(folder, texts, None if found.id_column is None else found.ids, model)
    return {
        "index": str(folder),
        "texts": change.size,
        "added": change.added,
        "replaced": change.replaced,
        "skipped": len(texts) - change.added - change.replaced,
        "has_model": change.has_model,
    }


def _identified(found: TextTable) -> list[str]:
    """The texts, emptied where a row has no id."""
    name = found.table.name
    ids = [id for id, text in zip(found.ids, found.texts, strict=True) if text]
    if not any(ids):
        raise AnasError(f"{name}: the id column is empty. Name another with --id COLUMN.")
    if missing := ids.count(""):
        log.warning(f"{name}: rows skipped for want of an id: {missing:,}.")
    if repeats := len(ids) - missing - len(set(ids) - {""}):
        log.warning(f"{name}: rows that repeat an id: {repeats:,}. The last text of each id is kept.")
    return [text if id else "" for id, text in zip(found.ids, found.texts, strict=True)]
