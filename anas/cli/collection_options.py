"""Arguments and options of the commands that read one text a row."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

_READING = "Reading texts"

OptionalModel = Annotated[
    Path | None,
    Argument(
        metavar="MODEL", help="A model folder or a run folder. Without one, the general matcher scores."
    ),
]
TextColumn = Annotated[
    list[str] | None,
    Option(
        "--text",
        metavar="COLUMN",
        help="The text, by name or by position from 1. Repeat it, or write subject+body, to read several.",
        rich_help_panel=_READING,
    ),
]
IdColumn = Annotated[
    str | None,
    Option(
        "--id",
        metavar="COLUMN",
        help="The ids. Default: a column with a usual name, else row numbers.",
        rich_help_panel=_READING,
    ),
]
Encoding = Annotated[
    str | None,
    Option(metavar="NAME", help="The text encoding, such as utf-8 or cp1252.", rich_help_panel=_READING),
]
Delimiter = Annotated[
    str | None,
    Option(
        metavar="CHAR", help="The character between fields, such as ';' or tab.", rich_help_panel=_READING
    ),
]
OutputFile = Annotated[
    Path | None,
    Option(metavar="FILE", help="A .csv, .tsv, .json, .jsonl, .xlsx or .parquet file, instead of printing."),
]
Exact = Annotated[
    bool, Option("--exact", help="In CSV and TSV, put no ' before text that a spreadsheet would run.")
]
Encoder = Annotated[
    str,
    Option(
        metavar="NAME",
        help="What matches by meaning: auto, none for wording alone, static for speed, a model or a path.",
    ),
]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler to encode and score on.")]
IgnoreNumbers = Annotated[
    bool, Option("--ignore-numbers", help="Take texts that differ only in numbers, dates or ids for copies.")
]
Same = Annotated[
    list[str] | None,
    Option(metavar="COLUMN", help="Match only rows with equal values in this column. May be repeated."),
]
Labels = Annotated[
    str | None,
    Option(metavar="FILE", help="Answers from anas label, or other labelled pairs, to learn from."),
]
Reasons = Annotated[
    bool | None,
    Option(
        "--reasons/--no-reasons",
        help="Give every pair a reason, or none. Default: the 10,000 that are nearest to the threshold.",
    ),
]


def file_of(output: Path | None) -> Path | None:
    """None for standard output, which a dash stands for."""
    return None if output == Path("-") else output
