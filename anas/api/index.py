"""Put the texts of a table in an index, or take texts out."""

import logging
import secrets
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from anas.data.sources import locate_data
from anas.data.texts import read_texts
from anas.index import archive
from anas.index.folder import IndexFolder
from anas.index.from_table import entries_of, kept_columns, mirror_of
from anas.index.updating import UpdateRequest, update
from anas.labelling.corrections import read_answers
from anas.options.matching import IndexOptions
from anas.retrieval.cluster_map import cluster_map
from anas.tools.wording import counted

log = logging.getLogger(__name__)


def index_table(
    model: Path | None, data: str | None, out: Path | None, options: IndexOptions
) -> dict[str, object]:
    """Make the index `out`, or change it. Returns where it is and what changed."""
    path = out or Path("runs", f"index-{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}")
    archive.check_destination(path)
    settings = archive.Settings()
    if data is None or archive.is_index(path):
        with archive.reading(path) as (settings, _):
            pass
    answers = [] if options.labels is None else read_answers(options.labels)
    entries = []
    learned = {}
    mirror = None
    if data is not None:
        source = locate_data(data)
        store = options.store or ()
        not_text = [options.group or "", *store, *settings.other_columns]
        table = read_texts(source, replace(options.text_reading(options), not_text=not_text))
        named_group = [options.group] if options.group else []
        group = kept_columns(table, named_group, [settings.group_column or ""])[:1]
        entries = entries_of(table, source, group, kept_columns(table, store, settings.stored_columns))
        learned = {"group_column": table.names[group[0]]} if group else {}
        mirror = mirror_of(table, entries) if options.sync else None
    remove = [id.strip() for id in options.remove or ()]
    with cluster_map(options.cluster) as map_function:
        request = UpdateRequest(
            entries=entries,
            remove=remove,
            mirror=mirror,
            force=options.force,
            model=model,
            encoder=options.encoder or ("auto" if options.upgrade and settings.database is None else None),
            answers=answers,
            settings=learned,
            map_function=map_function,
            remember=True,
        )
        change = update(IndexFolder(path), request)
    absent = len(set(remove)) - change.removed
    if absent > 0:
        log.warning(f"The index does not hold {counted(absent, 'id')} of those to remove.")
    return {
        "index": str(path),
        "texts": change.size,
        "added": change.added,
        "replaced": change.replaced,
        "skipped": len(entries) - change.added - change.replaced,
        "removed": change.removed,
        "has_model": change.has_model,
    }
