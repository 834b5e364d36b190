"""The answers on disk: a pair file, which is rewritten whole for each change."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from anas.data.tables.cells import NULL, Typed, as_number, is_blank, plain_name
from anas.data.tables.output import rewrite_table
from anas.data.tables.table import open_table
from anas.errors import AnasError
from anas.labelling.clusters import DIFFERENT, SAME, UNSURE
from anas.labelling.history import IDS, LABEL, NAMES, NOTES, ORIGIN, TEXTS, Cells, History, history_path
from anas.labelling.rows import RowPair, Rows, comparable
from anas.tools.files import sha256
from anas.tools.wording import counted

log = logging.getLogger(__name__)

ASKED = "asked"
IMPORTED = "imported"
REVIEWED = "reviewed"
"""By Confirm, or in one file by taking the first row out of its group."""
REVIEWED_LEFT = "reviewed left"
REVIEWED_RIGHT = "reviewed right"
"""In two files, these say which row was taken out."""
_CELLS = {SAME: Typed("1", 1), DIFFERENT: Typed("0", 0), UNSURE: NULL}
_LABELS: dict[str, int] = {cell: label for label, cell in _CELLS.items()}

Subject = frozenset[int | str]


class Label(NamedTuple):
    rows: RowPair | None
    """From `locate`. None where the texts are not in the collection, so that the label only teaches."""
    label: int
    cells: Cells
    """Its row in the file, which may have columns of the user's after `NAMES`."""

    @classmethod
    def of(cls, rows: Rows, pair: RowPair, label: int, origin: str) -> "Label":
        texts = [rows.texts[row] for row in pair]
        ids = [rows.ids[row] for row in pair]
        return cls(pair, label, [*texts, _CELLS[label], *ids, origin])

    @classmethod
    def imported(cls, rows: Rows, texts: Sequence[str], label: int) -> "Label":
        [pair] = rows.recognise([(texts, ("", ""))])
        if pair:
            return cls.of(rows, pair, label, IMPORTED)
        return cls(None, label, [*texts, _CELLS[label], NULL, NULL, IMPORTED])

    @property
    def texts(self) -> Cells:
        return self.cells[TEXTS]

    @property
    def subject(self) -> Subject:
        """Equal for two labels of one pair."""
        return frozenset(self.rows or map(comparable, self.texts))

    @property
    def origin(self) -> str:
        return self.cells[ORIGIN].strip().lower()

    def with_notes_of(self, other: "Label") -> "Label":
        return self._replace(cells=[*self.cells[: len(NAMES)], *other.cells[NOTES]])


def locate(labels: Sequence[Label], rows: Rows) -> list[Label]:
    """Give each label the rows of this collection that it is about, if there are any."""
    pairs = rows.recognise([(each.texts, each.cells[IDS]) for each in labels])
    return [each._replace(rows=pair) for each, pair in zip(labels, pairs, strict=True)]


class LabelFile:
    """Reading needs neither a collection nor a lock: `LabelFile(path).read()` gives texts and labels."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.lacks_answers = False
        """Whether it is an old copy, which `read` has completed and `write` will mend."""
        self._checksum: str | None = None
        self._history: History | None = None
        # To delete the file is to start afresh.
        if path.exists() and history_path(path).exists():
            self._history = History.load(path)

    @property
    def was_edited(self) -> bool:
        """By another program, since it was last read or written here."""
        return self.path.exists() and self._checksum != sha256(self.path)

    def read(self) -> list[Label]:
        """The labels, oldest first, with those that an old copy has overwritten. It writes nothing."""
        if self.was_edited:
            self._take_in()
        rows = self._history.rows.values() if self._history else ()
        return [Label(None, _LABELS[cells[LABEL]], self._typed(cells)) for cells in rows]

    def write(self, labels: Sequence[Label]) -> None:
        history = self._history or History(NAMES)
        width = len(history.names)
        rows = [[*each.cells, *[NULL] * width][:width] for each in labels]
        rewrite_table(self.path, history.names, rows)
        checksum = sha256(self.path)
        history.record(rows)
        self._history = history
        history.save(self.path)
        self._checksum = checksum
        self.lacks_answers = False

    def _take_in(self) -> None:
        checksum = sha256(self.path)
        names, rows = self._table()
        if self._history is None:
            self._history = History.begin(names, rows)
        elif outdated := self._history.merge(names, rows):
            log.warning(
                f"{self.path} was saved from an older copy. Kept {counted(outdated, 'later change')}."
            )
            self.lacks_answers = True
        self._checksum = checksum

    def _table(self) -> tuple[list[str], list[Cells]]:
        if not self.path.stat().st_size:
            return NAMES, []
        with open_table(self.path, is_name=lambda cell: plain_name(cell) in NAMES) as table:
            names = table.all_names() or NAMES
            order = self._order(names)
            rows = []
            for number, cells in table.rows():
                if not is_blank(cells):
                    padded = cells + [NULL] * len(names)
                    rows.append(self._checked([padded[column] for column in order], number))
        return NAMES + [names[column] for column in order[NOTES]], rows

    def _order(self, names: list[str]) -> list[int]:
        """The positions of `NAMES`, wherever a spreadsheet has moved them, and then of the user's columns."""
        plain = list(map(plain_name, names))
        if missing := [name for name in NAMES if name not in plain]:
            raise AnasError(
                f"{self.path} lacks columns that anas label writes: {', '.join(missing)}. Put them back, "
                "or give the file to --import and choose another name for --out."
            )
        ours = [plain.index(name) for name in NAMES]
        return ours + [column for column in range(len(names)) if column not in ours]

    def _checked(self, cells: list[str], number: int) -> Cells:
        label = as_number(cells[LABEL]) if cells[LABEL].strip() else UNSURE
        if label not in _CELLS:
            raise AnasError(f'{self.path}, row {number}: a label is 1, 0 or empty, got "{cells[LABEL]:.40}".')
        cells[LABEL] = _CELLS[int(label)]
        return cells

    @staticmethod
    def _typed(cells: Cells) -> Cells:
        """The history keeps text alone, and JSON Lines wants a number."""
        return [*cells[:LABEL], _CELLS[_LABELS[cells[LABEL]]], *cells[LABEL + 1 :]]
