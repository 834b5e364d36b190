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
from anas.index.updating import UpdateRequest, update
from anas.matching.inputs import Model, as_ids, as_labels, as_texts, check_threshold
from anas.model.matcher import Matcher
from anas.retrieval.encoders.choice import EncoderName

Ids = Iterable[str | int]
Column = Iterable[object]


class Index:
    """An index folder, opened. It sees every update, whoever makes it, and threads may share it.

    Args:
        path: A folder that `Index.build` or `anas index` has made.

    Example:
        >>> len(anas.Index("tickets.index"))
        2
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
        """Make an index, or `add` to the one that is there, and open the result.

        Args:
            path: The index's folder.
            texts: The texts to store.
            ids: As for `add`, like `groups`, `columns` and `force`.
            model: A model that scores the matches. The index keeps a copy.
            encoder: What matches by meaning, as `--encoder` names it. For a new index it defaults to "auto".

        Example:
            >>> len(anas.Index.build("faq.index", ["I forgot my password", "Where is my parcel?"]))
            2
        """
        entries = _entries(texts, ids, groups, columns)
        if not any(entry.text for entry in entries):
            raise AnasError("there is no text to index.")
        update(
            IndexFolder(Path(path)), UpdateRequest(entries=entries, model=model, encoder=encoder, force=force)
        )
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

        Args:
            texts: The texts to store.
            ids: One for each text. Without them, new texts are numbered on from the highest id.
            groups: For each text, the intent or FAQ entry of which it is an example.
            columns: Under each name, a value for each text, for `query` to filter on.
            force: Whether to overwrite texts with unrelated ones of the same ids.

        Example:
            >>> index.add(["Printing hangs"], ids=["T-3"], columns={"status": ["open"]})
            ['T-3']
        """
        entries = _entries(texts, ids, groups, columns)
        # One text under a key such as T-12 names the entry that it means. Any source may have a 12.
        names_its_entry = len(entries) == 1 and not entries[0].id.isdecimal()
        return update(self._folder, UpdateRequest(entries=entries, force=force or names_its_entry)).ids

    def remove(self, ids: Ids | str | int) -> int:
        """Erase texts from the index's files, and return how many there were.

        Args:
            ids: One id, or several.

        Example:
            >>> index.remove("T-2")
            1
        """
        listed = [ids] if isinstance(ids, str | int | np.integer) else ids
        return update(self._folder, UpdateRequest(remove=as_ids(listed))).removed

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
        """The model that scores its matches, if it has one."""
        return self._folder.read(lambda version: version.matcher)

    @property
    def threshold(self) -> float | None:
        """The lowest score of a match that `anas evaluate --save` found, if it was run."""
        return self._folder.read(lambda version: version.settings.threshold)

    def is_duplicate(self, match: Match) -> bool:
        """Tell whether a match's score reaches the index's threshold, or with none, the default of `dedupe`.

        Args:
            match: One that `query` returned.

        Example:
            >>> index.is_duplicate(index.query("export is slow")[0])
            True
        """
        return match.score >= self._folder.read(threshold_of)

    def text_of(self, id: str | int) -> str | None:
        """Give the text that is indexed under an id, or None.

        Args:
            id: The text's id.

        Example:
            >>> index.text_of("T-2")
            'Export is slow'
        """
        entry = self._folder.read(lambda version: version.snapshot.entry(str(id)))
        return entry.text if entry else None

    def expect(self, texts: Sequence[str]) -> None:
        """Encode together the texts that this thread will `query` next, which is quicker than one by one.

        Args:
            texts: The coming queries.

        Example:
            >>> index.expect(["The login page is blank", "Exports take long"])
        """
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
        """Find the indexed texts that best match a text, the best first.

        Args:
            text: The text to look for.
            top: The most matches to return.
            exclude: The text's own id, which is then never a match.
            where: For stored columns, the value or the list of values that a match must have.
            threshold: The lowest score of a match.
            reasons: Whether each match gets a `reason`. It is quicker without.

        Example:
            >>> index.query("The login page is blank", top=1)[0].id
            'T-1'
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
