"""A saved collection of texts that tells which of them are most like a new one."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Self

import numpy as np

from anas.errors import AnasError
from anas.index.entries import Entry
from anas.index.folder import IndexFolder
from anas.index.ranking import Match, best_matches, score_kind, threshold_of
from anas.index.snapshot import Query
from anas.index.updating import Request, update
from anas.matching.inputs import Model, as_ids, as_labels, as_texts, check_threshold
from anas.model.matcher import Matcher
from anas.retrieval.encoders.choice import EncoderName

Ids = Iterable[str | int]
Column = Iterable[object]


class Index:
    """An index folder, opened. It sees every update, whoever makes it, and threads may share it.

    >>> anas.Index.build("tickets.index", ["Blank page at login", "Export is slow"], ids=[7, 8])
    >>> anas.Index("tickets.index").query("The login page is blank", top=3)
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._folder = IndexFolder(Path(path))
        len(self)  # What cannot be opened is refused now.

    @classmethod
    def build(
        cls,
        path: str | os.PathLike[str],
        texts: Iterable[str | None],
        *,
        ids: Ids | None = None,
        model: Model | None = None,
        encoder: EncoderName | None = None,
        groups: Column | None = None,
        columns: Mapping[str, Column] | None = None,
        force: bool = False,
    ) -> Self:
        """Make an index at `path` or `add` to the one there, and open the result.

        The index keeps a copy of `model` and of `encoder`, which for a new index defaults to "auto".
        """
        entries = _entries(texts, ids, groups, columns)
        if not any(entry.text for entry in entries):
            raise AnasError("there is no text to index.")
        update(IndexFolder(Path(path)), Request(entries=entries, model=model, encoder=encoder, force=force))
        return cls(path)

    def add(
        self,
        texts: Iterable[str | None],
        *,
        ids: Ids | None = None,
        groups: Column | None = None,
        columns: Mapping[str, Column] | None = None,
        force: bool = False,
    ) -> list[str | None]:
        """Add texts, or update those of known ids. Returns each one's id; None for an empty text.

        Without `ids`, texts that the index does not hold yet are numbered on from the highest id.
        `columns` has a value for each text under each name, for `query` to filter on.
        Texts that are unrelated to those under their ids are refused, unless `force` is set.
        """
        entries = _entries(texts, ids, groups, columns)
        # One text under a key such as T-12 names the entry that it means. Any source may have a 12.
        names_its_entry = len(entries) == 1 and not entries[0].id.isdecimal()
        return update(self._folder, Request(entries=entries, force=force or names_its_entry)).ids

    def remove(self, ids: Ids | str | int) -> int:
        """Erase the texts of these ids from the index's files. Returns how many there were."""
        listed = [ids] if isinstance(ids, str | int | np.integer) else ids
        return update(self._folder, Request(remove=as_ids(listed))).removed

    def __len__(self) -> int:
        return self._folder.read(lambda version: version.snapshot.size())

    def __reduce__(self) -> tuple[type[Self], tuple[Path]]:
        return type(self), (self._folder.path,)

    @property
    def score_kind(self) -> str:
        """What `Match.score` is: "probability", unless a threshold of format 2 keeps the older scores."""
        return self._folder.read(score_kind)

    @property
    def model(self) -> Matcher | None:
        return self._folder.read(lambda version: version.matcher)

    @property
    def threshold(self) -> float | None:
        """The lowest score of a match that `anas evaluate --save` found, if it was run."""
        return self._folder.read(lambda version: version.settings.threshold)

    def is_duplicate(self, match: Match) -> bool:
        """Whether its score reaches the index's threshold, or with none, the default of `dedupe`."""
        return match.score >= self._folder.read(threshold_of)

    def text_of(self, id: str | int) -> str | None:
        """The text that is indexed under `id`, if any is."""
        entry = self._folder.read(lambda version: version.snapshot.entry(str(id)))
        return entry.text if entry else None

    def expect(self, texts: Sequence[str]) -> None:
        """Encode together the texts that this thread will `query` next, which is quicker than one by one."""
        self._folder.read(lambda version: version.snapshot.expect(texts))

    def query(
        self,
        text: str,
        *,
        top: int = 5,
        exclude: str | int | None = None,
        where: Mapping[str, object] | None = None,
        threshold: float | None = None,
        reasons: bool = True,
    ) -> list[Match]:
        """Up to `top` matches, best first. `exclude` is the text's own id.

        `where` gives stored columns the value, or the list of values, that a match must have.
        Without `reasons`, the matches have none, and come sooner.
        """
        if not isinstance(text, str):
            raise AnasError(f"expected one text to look for, got {text!r:.80}.")
        if not isinstance(top, int | np.integer) or top < 1:
            raise AnasError(f"top is the number of matches, a whole number from 1, got {top!r}.")
        if not isinstance(where, Mapping | None):
            raise AnasError(f'expected a filter such as {{"status": "open"}}, got {where!r:.80}.')
        check_threshold(threshold)
        values = {
            str(name): as_labels(value if isinstance(value, list | tuple | set) else [value])
            for name, value in (where or {}).items()
        }
        query = Query(text, None if exclude is None else str(exclude), values)
        reasons_from = 0 if reasons else None
        return self._folder.read(lambda version: best_matches(version, query, top, threshold, reasons_from))


def _entries(
    texts: Iterable[str | None], ids: Ids | None, groups: Column | None, columns: Mapping[str, Column] | None
) -> list[Entry]:
    checked = as_texts(texts)
    names = None if ids is None else as_ids(ids, len(checked))
    labels = None if groups is None else as_labels(groups, len(checked))
    if columns is not None and not hasattr(columns, "items"):
        raise AnasError(f"expected columns by name, as in a dict or a DataFrame, got {columns!r:.80}.")
    fields = {
        str(name): as_labels(values, len(checked))
        for name, values in ({} if columns is None else columns).items()
    }
    return [
        Entry(
            names[row] if names else "",
            text,
            labels[row] if labels else None,
            {name: values[row] for name, values in fields.items()},
            numbered=names is None,
        )
        for row, text in enumerate(checked)
    ]
