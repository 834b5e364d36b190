"""Options that say how a file is read."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from anas.data.options import ReadOptions, TextOptions
from anas.options.declaring import option

FilePath = str | os.PathLike[str]
ColumnNames = str | Sequence[str]


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    heading = "Reading the file"

    encoding: str | None = option(None, "The text encoding, such as utf-8 or cp1252.", metavar="NAME")
    delimiter: str | None = option(
        None,
        "What stands between fields, such as ';' or tab. One of several characters turns quoting off.",
        metavar="CHAR",
    )


@dataclass(frozen=True, kw_only=True)
class PairOptions(FileOptions):
    heading = "Reading pairs"

    columns: str | None = option(
        None,
        "The two text columns and the label, by name or by position from 1. subject+body joins two. "
        "Quote a name that holds a comma.",
        metavar="A,B,LABEL",
    )
    positive: object = option(
        None, "The label that means duplicate. Any other means not.", metavar="VALUE", parsed_as=str
    )
    positive_at: float | None = option(None, "The lowest graded score that means duplicate.", metavar="SCORE")

    @property
    def reading(self) -> ReadOptions:
        positive = None if self.positive is None else str(self.positive)
        return ReadOptions(self.columns, positive, self.positive_at, self.encoding, self.delimiter)


@dataclass(frozen=True, kw_only=True)
class GradedPairOptions(PairOptions):
    heading = "Reading pairs"

    task: Literal["auto", "binary", "graded"] = option(
        "auto",
        "Whether a label says duplicate or not, or is a score. "
        "auto takes scores where 20 or more rows hold more than two different numbers.",
    )
    grades: Sequence[str] | None = option(
        None, "The words of graded labels, the least alike first.", metavar="A,B,C", parsed_as=str
    )

    @property
    def reading(self) -> ReadOptions:
        return replace(super().reading, task=self.task, grades=self.grades)


@dataclass(frozen=True, kw_only=True)
class ColumnOptions:
    heading = "Reading texts"

    text: ColumnNames | None = option(
        None,
        "The text, by name or by position from 1. Repeat it, or write subject+body, to read several.",
        metavar="COLUMN",
        parsed_as=list[str],
    )
    id: str | None = option(
        None, "The ids.", metavar="COLUMN", shown_default="a column with a usual name, else row numbers"
    )

    def text_reading(self, file: FileOptions) -> TextOptions:
        return TextOptions(self.text, self.id, file.encoding, file.delimiter)


@dataclass(frozen=True, kw_only=True)
class TwoFileOptions(ColumnOptions):
    heading = "Reading texts"

    left_text: ColumnNames | None = option(
        None, "As --text, for the left file.", metavar="COLUMN", parsed_as=str
    )
    left_id: str | None = option(None, "As --id, for the left file.", metavar="COLUMN")
    right_text: ColumnNames | None = option(
        None, "As --text, for the right file.", metavar="COLUMN", parsed_as=str
    )
    right_id: str | None = option(None, "As --id, for the right file.", metavar="COLUMN")

    def text_readings(self, file: FileOptions) -> tuple[TextOptions, TextOptions]:
        """How the left file is read, and the right one."""
        both = self.text_reading(file)
        left = replace(both, text=self.left_text or self.text, id=self.left_id or self.id)
        right = replace(both, text=self.right_text or self.text, id=self.right_id or self.id)
        return left, right


@dataclass(frozen=True, kw_only=True)
class TrackerOptions(ColumnOptions):
    heading = "Known duplicates"

    link: ColumnNames | None = option(
        None,
        "The ids of a ticket's duplicates, in every column of that name. May be repeated.",
        metavar="COLUMN",
        parsed_as=list[str],
    )
    group: str | None = option(None, "A value that duplicates share.", metavar="COLUMN")
    links: FilePath | None = option(
        None, "A table of ids and the ids of their duplicates.", metavar="FILE", parsed_as=str
    )
    link_type: str | None = option(
        None, "In --links, the type of link that marks a duplicate.", metavar="TYPE"
    )


@dataclass(frozen=True, kw_only=True)
class KnownDuplicateOptions(TrackerOptions):
    heading = "Known duplicates"

    all_positive: bool = option(False, "Every pair is a duplicate; anas adds the others.")

    @property
    def has_one_text_a_row(self) -> bool:
        return any((self.text, self.id, self.link, self.group, self.links, self.link_type))
