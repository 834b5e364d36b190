"""What a label file has held, which tells a person's edits from an old copy that is written back.

A spreadsheet saves the rows that it read, however many answers have come since. A copy is at least as new
as the newest pair in it. So a label, or the lack of one, is out of date if the file has had it since then,
and is an edit otherwise.
"""

import hashlib
import json
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from anas.errors import AnasError
from anas.labelling.rows import comparable
from anas.tools.files import replacing

FORMAT = 2
"""A label file of format 1 has no history."""
NAMES = ["text1", "text2", "label", "id1", "id2", "origin"]
TEXTS = slice(0, 2)
LABEL = 2
IDS = slice(3, 5)
ORIGIN = 5
NOTES = slice(len(NAMES), None)
"""The columns that a user has added."""

Cells = Sequence[str]


def history_path(label_file: Path) -> Path:
    target = label_file.resolve()
    return target.with_name(f".{target.name}.history")


@dataclass
class History:
    names: list[str]
    rows: dict[str, Cells] = field(default_factory=dict)
    """The newest state of the file, by the keys of its pairs."""
    labels: dict[str, list[tuple[int, str | None]]] = field(default_factory=dict)
    """For each pair, the revisions that changed it, each with its label. None is no row."""
    undated: list[str] = field(default_factory=list)
    """Pairs that were added or deleted by hand, and so say nothing of a copy's age."""
    revision: int = 0

    @classmethod
    def begin(cls, names: list[str], rows: Sequence[Cells]) -> Self:
        """Of a file that has none yet. Its rows are taken to have come one by one."""
        keyed = _keyed(rows)
        history = cls(names, keyed, revision=len(keyed))
        for revision, (key, cells) in enumerate(keyed.items(), 1):
            history.labels[key] = [(revision, cells[LABEL])]
        return history

    @classmethod
    def load(cls, label_file: Path) -> Self:
        path = history_path(label_file)
        try:
            stored = json.loads(path.read_bytes())
            if stored["format"] > FORMAT:
                raise AnasError(f"{label_file} was written by a newer anas. Upgrade anas to open it.")
            return cls(**stored["history"])
        except (ValueError, TypeError, KeyError):
            raise AnasError(
                f"{path} is damaged. Delete it, and go on with what {label_file} holds."
            ) from None

    def save(self, label_file: Path) -> None:
        path = history_path(label_file)
        with replacing(path) as scratch:
            scratch.write_text(json.dumps({"format": FORMAT, "history": vars(self)}))
        # It holds the same texts, so it must be as private.
        shutil.copymode(label_file, path)

    def record(self, rows: Sequence[Cells]) -> None:
        """Note a change that anas has made."""
        self.revision += 1
        keyed = _keyed(rows)
        for key in self._differing(keyed):
            self.labels.setdefault(key, []).append((self.revision, _label(keyed, key)))
        self.rows = keyed

    def merge(self, names: list[str], rows: Sequence[Cells]) -> int:
        """Take in the edits of a file that another program wrote. Returns how many pairs were out of date."""
        theirs = _keyed(rows)
        copied_at = self._least_revision(theirs)
        outdated = 0
        for key in self._differing(theirs):
            if _label(theirs, key) in self._labels_since(copied_at, key):
                self._put_back(key, names, theirs)
                outdated += 1
            else:
                self._note_edit(key, _label(theirs, key))
        # Of two labels that contradict each other the later one holds, so sorting the file must not count.
        self.rows = {key: theirs[key] for key in self.rows | theirs if key in theirs}
        self.names = names
        return outdated

    def _differing(self, rows: dict[str, Cells]) -> list[str]:
        return [key for key in self.rows | rows if _label(rows, key) != _label(self.rows, key)]

    def _least_revision(self, rows: dict[str, Cells]) -> int:
        dated = {key for key in self.labels if key in rows and rows[key][ORIGIN]}.difference(self.undated)
        return max((self.labels[key][0][0] for key in dated), default=0)

    def _labels_since(self, revision: int, key: str) -> set[str | None]:
        labels: set[str | None] = {None}
        for changed_at, label in self.labels.get(key, ()):
            labels = labels | {label} if changed_at > revision else {label}
        return labels

    def _put_back(self, key: str, names: list[str], theirs: dict[str, Cells]) -> None:
        if key not in self.rows:
            del theirs[key]
            return
        ours = self.rows[key]
        by_name = dict(zip(self.names, ours, strict=False))
        notes = theirs[key][NOTES] if key in theirs else [by_name.get(name, "") for name in names[NOTES]]
        theirs[key] = [*ours[: len(NAMES)], *notes]

    def _note_edit(self, key: str, label: str | None) -> None:
        """The label that it replaces is forgotten, so that the same hand can change it back."""
        if label is None:
            del self.labels[key]
        elif key in self.rows:
            self.labels[key] = [(at, None if old is None else label) for at, old in self.labels[key]]
            return
        else:
            self.labels.setdefault(key, []).append((self.revision, label))
        self.undated.append(key)


def _label(rows: dict[str, Cells], key: str) -> str | None:
    return rows[key][LABEL] if key in rows else None


def _keyed(rows: Sequence[Cells]) -> dict[str, Cells]:
    """A key outlasts what a spreadsheet does to apostrophes, spaces and leading zeros."""
    keyed = {}
    repeats: Counter[str] = Counter()
    for cells in rows:
        ids = [id.strip().lstrip("'0") for id in cells[IDS]]
        pair = json.dumps(sorted(zip(map(comparable, cells[TEXTS]), ids, strict=True)))
        repeats[pair] += 1
        keyed[hashlib.blake2b(f"{pair}{repeats[pair]}".encode(), digest_size=8).hexdigest()] = cells
    return keyed
