"""The options of the commands that match a collection."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, Literal

from anas.data.options import TextOptions
from anas.errors import AnasError
from anas.options.declaring import option
from anas.options.reading import ColumnNames, ColumnOptions, FileOptions, FilePath, TwoFileOptions


@dataclass(frozen=True, kw_only=True)
class EncoderOptions:
    encoder: FilePath = option(
        "auto",
        "What matches by meaning: auto, none for wording alone, static for speed, a model or a path.",
        metavar="NAME",
        parsed_as=str,
    )


@dataclass(frozen=True, kw_only=True)
class ScoringOptions:
    labels: Any = option(
        None,
        "Answers from anas label, or other labelled pairs, to learn from.",
        metavar="FILE",
        parsed_as=str,
    )
    cluster: str | None = option(None, "A Dask scheduler to encode and score on.", metavar="ADDRESS")


@dataclass(frozen=True, kw_only=True)
class MatchOptions(EncoderOptions, ScoringOptions, ColumnOptions):
    """What `dedupe` and `link` share."""

    threshold: float | None = option(
        None, "The lowest probability of a match.", metavar="P", shown_default="0.5"
    )
    same: ColumnNames | None = option(
        None,
        "Match only rows with equal values in this column, ignoring case and accents. May be repeated.",
        metavar="COLUMN",
        parsed_as=list[str],
    )
    ignore_numbers: bool = option(False, "Take texts that differ only in numbers, dates or ids for copies.")
    reasons: bool | None = option(
        None,
        "Give every pair a reason, or none.",
        shown_default="the 10,000 that are nearest to the threshold",
    )

    def text_reading(self, file: FileOptions) -> TextOptions:
        return replace(super().text_reading(file), same=self.same or ())


@dataclass(frozen=True, kw_only=True)
class DedupeOptions(MatchOptions):
    heading = "Working with people"

    review: bool = option(False, "Write only the groups of two or more, members together.")
    order: Literal["largest", "uncertain"] | None = option(
        None, "Which groups come first in a review.", shown_default="largest"
    )
    keep: str | None = option(
        None,
        "Represent a group by its lowest number or earliest date; max:COLUMN for the other end.",
        metavar="COLUMN",
    )
    known: Any = option(
        None,
        "Pairs of ids that are duplicates. They are joined, and suggest a threshold.",
        metavar="FILE",
        parsed_as=str,
    )
    rejected: Any = option(None, "Pairs of ids that must not share a group.", metavar="FILE", parsed_as=str)
    previous: Any = option(
        None, "An earlier output, whose rows keep their groups.", metavar="FILE", parsed_as=str
    )

    def __post_init__(self) -> None:
        if self.order not in (None, "largest", "uncertain"):
            raise AnasError(f'order is "largest" or "uncertain", got {self.order!r:.80}.')


@dataclass(frozen=True, kw_only=True)
class LinkOptions(MatchOptions, TwoFileOptions):
    one_to_one: bool = option(False, "Use each right row at most once, for the highest total probability.")
    top: int | None = option(
        None,
        "List each left row's best N candidates, of about six, and say which is its link.",
        metavar="N",
        minimum=1,
    )

    def __post_init__(self) -> None:
        if self.top is not None and (not isinstance(self.top, Integral) or self.top < 1):
            raise AnasError(f"top is the number of matches, a whole number from 1, got {self.top!r:.80}.")


@dataclass(frozen=True, kw_only=True)
class IndexOptions(ScoringOptions, ColumnOptions, FileOptions):
    encoder: str | None = option(
        None,
        "As for anas dedupe.",
        metavar="NAME",
        shown_default="auto for a new index, else the one that it has",
    )
    group: str | None = option(
        None, "The intent or FAQ entry of which each text is an example.", metavar="COLUMN"
    )
    store: Sequence[str] | None = option(
        None, "A column for queries to filter on. May be repeated.", metavar="COLUMN", parsed_as=list[str]
    )
    remove: Sequence[str] | None = option(
        None, "A text to erase. May be repeated.", metavar="ID", parsed_as=list[str]
    )
    sync: bool = option(False, "Mirror --data: also erase the texts that it lacks.")
    force: bool = option(False, "Overwrite unrelated texts of the same ids, and let --sync erase any number.")
    upgrade: bool = option(False, "Bring an index of format 1 to the newest, with an encoder.")


@dataclass(frozen=True, kw_only=True)
class QueryOptions(ColumnOptions, FileOptions):
    top: int = option(5, "The most matches for each text.", metavar="N", minimum=1)
    threshold: float | None = option(
        None, "The lowest score of a match. A text with none still gets a row.", metavar="P"
    )
    where: Sequence[str] | None = option(
        None,
        "Match only texts with this value in a stored column, ignoring case. "
        "Several values for one column are alternatives.",
        metavar="COLUMN=VALUE",
        parsed_as=list[str],
    )
    reasons: bool = option(True, "Say why each match has its score. It is quicker without.")

    def filter(self) -> dict[str, list[str]]:
        """For each column of `where`, the values that a match may have."""
        values: dict[str, list[str]] = {}
        for condition in self.where or ():
            name, equals, value = condition.partition("=")
            if not equals:
                raise AnasError(f'--where takes COLUMN=VALUE, such as status=open, but is "{condition}".')
            values.setdefault(name.strip(), []).append(value)
        return values
