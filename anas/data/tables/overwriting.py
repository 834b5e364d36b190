"""Replacing an output file without losing what a person put into it."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from anas.data.cache import cache_folder
from anas.data.names import CLASS_NAMES, is_usual_name
from anas.data.tables.cells import plain_name
from anas.data.tables.table import Table, open_table
from anas.errors import AnasError
from anas.tools.files import replacing, sha256
from anas.tools.wording import counted

# `anas dedupe` writes these only where it has something to say in them.
_OPTIONAL_COLUMNS = ("kept_apart_from", "differs_in")


def check_unedited(path: Path, option: str = "--output") -> None:
    """Refuse a file that anas wrote and that was changed since."""
    if _has_content(path) and _recorded_digest(path) not in (None, sha256(path)):
        raise _refusal(option, path, "was edited after anas wrote it")


@contextmanager
def replacing_output(path: Path, option: str = "--output") -> Iterator[Path]:
    """As `replacing`, but only where no work of a person's is lost.

    The cache has the digest of each output. Without one, as for a file from another machine, the old file
    is compared with the new.
    """
    with replacing(path) as scratch:
        yield scratch
        # Only now, since the file may have been edited during the work.
        check_unedited(path, option)
        if _has_content(path) and _recorded_digest(path) is None and (loss := _loss(path, scratch)):
            raise _refusal(option, path, f"holds {loss}, which would be lost")
        digest = sha256(scratch)
    with suppress(OSError):
        record = _record_of(path)
        record.parent.mkdir(parents=True, exist_ok=True)
        record.write_text(digest)


def _refusal(option: str, path: Path, cause: str) -> AnasError:
    return AnasError(f"{option}: {path} {cause}. Choose another name, or delete the file if you mean to.")


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _record_of(path: Path) -> Path:
    return cache_folder() / "outputs" / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()


def _recorded_digest(path: Path) -> str | None:
    with suppress(OSError):
        return _record_of(path).read_text() or None
    return None


def _loss(old: Path, new: Path) -> str | None:
    """The labels or the column that the table `old` has and `new` lacks, in words."""
    if old.suffix.lower() in (".html", ".htm"):
        return None
    old_columns, old_labels = _contents(old)
    new_columns, new_labels = _contents(new)
    if lost := (old_labels - new_labels).total():
        return counted(lost, "label")
    kept = {*new_columns, *_OPTIONAL_COLUMNS}
    missing = [name for name, is_filled in old_columns.items() if is_filled and name not in kept]
    return f'the column "{missing[0]:.40}"' if missing else None


def _contents(path: Path) -> tuple[dict[str, bool], Counter[tuple[object, ...]]]:
    """Whether each named column is filled, and the labels, each with the start of its row."""
    columns: dict[str, bool] = {}
    labels: Counter[tuple[object, ...]] = Counter()
    with suppress(AnasError), open_table(path, is_name=is_usual_name) as table:
        names = table.all_names() if table.header else []
        columns = dict.fromkeys(names, False)
        label_columns = _label_columns(table)
        for _, cells in table.rows():
            for position, (name, cell) in enumerate(zip(names, cells, strict=False)):
                if not cell.strip():
                    continue
                columns[name] = True
                if position in label_columns:
                    labels[(*cells[:2], name, cell)] += 1
    return columns, labels


def _label_columns(table: Table) -> set[int]:
    names = map(plain_name, table.header or ())
    return {position for position, name in enumerate(names) if any(p.fullmatch(name) for p in CLASS_NAMES)}
