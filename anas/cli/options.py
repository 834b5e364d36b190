"""Arguments and options that several commands share, and that Python has no use for."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Model = Annotated[Path, Argument(metavar="MODEL", help="A model folder or a run folder.")]
OptionalModel = Annotated[
    Path | None,
    Argument(
        metavar="MODEL", help="A model folder or a run folder. Without one, the general matcher scores."
    ),
]
PairFile = Annotated[
    str, Option(metavar="FILE", help="Labelled pairs; - for standard input; demo (synthetic); or quora.")
]
OptionalPairFile = Annotated[
    str | None, Option(metavar="FILE", help="Labelled pairs, demo or quora.", show_default="the run's")
]
OutputFile = Annotated[
    Path | None,
    Option(metavar="FILE", help="A .csv, .tsv, .json, .jsonl, .xlsx or .parquet file, instead of printing."),
]
Exact = Annotated[
    bool, Option("--exact", help="In CSV and TSV, put no ' before text that a spreadsheet would run.")
]
AsJson = Annotated[bool, Option("--json", help="Print the result as one JSON object.")]

_LISTENING = "Listening"
Host = Annotated[
    str,
    Option(
        metavar="ADDRESS",
        help="Where to listen; 0.0.0.0 is open to other machines.",
        rich_help_panel=_LISTENING,
    ),
]
Port = Annotated[
    int,
    Option(metavar="N", min=0, max=65535, help="The port; 0 takes a free one.", rich_help_panel=_LISTENING),
]
AllowHost = Annotated[
    list[str] | None,
    Option(
        metavar="NAME",
        help="A further host name to answer to, such as a proxy's. May be repeated.",
        rich_help_panel=_LISTENING,
    ),
]


def file_of(output: Path | None) -> Path | None:
    """The file to write, or None for standard output, which a dash stands for."""
    return None if output == Path("-") else output
