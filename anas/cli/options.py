"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

_READING = "Reading pairs"

Columns = Annotated[
    str | None,
    Option(
        metavar="A,B,LABEL",
        help="The two text columns and the label, by name or by position from 1. subject+body joins two.",
        rich_help_panel=_READING,
    ),
]
Positive = Annotated[
    str | None, Option(metavar="VALUE", help="The label that means duplicate.", rich_help_panel=_READING)
]
PositiveAt = Annotated[
    float | None,
    Option(metavar="SCORE", help="The lowest graded score that means duplicate.", rich_help_panel=_READING),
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
Task = Annotated[
    Literal["auto", "binary", "graded"],
    Option(help="Whether a label says duplicate or not, or is a score.", rich_help_panel=_READING),
]
Grades = Annotated[
    str | None,
    Option(
        metavar="A,B,C", help="The words of graded labels, the least alike first.", rich_help_panel=_READING
    ),
]
AsJson = Annotated[bool, Option("--json", help="Print the result as one JSON object.")]
Model = Annotated[Path, Argument(metavar="MODEL", help="A model folder or a run folder.")]
