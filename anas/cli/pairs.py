import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from anas.cli.collection_options import Delimiter, Encoding, Exact, IdColumn, OutputFile, TextColumn
from anas.cli.options import AsJson
from anas.cli.printing import print_json

log = logging.getLogger(__name__)

_LINKS, _DRAWING = "Known duplicates", "Drawing pairs"


def pairs(
    data: Annotated[
        list[str], Option(metavar="FILE", help="The export, one ticket a row; - for standard input.")
    ],
    pages: Annotated[
        list[str] | None,
        Argument(metavar="FILE", help="The export's further pages, as in --data page*.csv."),
    ] = None,
    id: IdColumn = None,
    text: TextColumn = None,
    link: Annotated[
        list[str] | None,
        Option(
            metavar="COLUMN",
            help="The ids of a ticket's duplicates, in every column of that name. May be repeated.",
            rich_help_panel=_LINKS,
        ),
    ] = None,
    group: Annotated[
        str | None, Option(metavar="COLUMN", help="A value that duplicates share.", rich_help_panel=_LINKS)
    ] = None,
    links: Annotated[
        str | None,
        Option(
            metavar="FILE", help="A table of ids and the ids of their duplicates.", rich_help_panel=_LINKS
        ),
    ] = None,
    link_type: Annotated[
        str | None,
        Option(
            metavar="TYPE",
            help="In --links, the type of link that marks a duplicate.",
            rich_help_panel=_LINKS,
        ),
    ] = None,
    per_group: Annotated[
        int, Option(metavar="N", min=1, help="The most pairs from one group.", rich_help_panel=_DRAWING)
    ] = 30,
    negatives: Annotated[
        int,
        Option(
            metavar="N", min=1, help="Non-duplicates for each pair of duplicates.", rich_help_panel=_DRAWING
        ),
    ] = 4,
    to_label: Annotated[
        int,
        Option(metavar="N", min=1, help="With no links, how many pairs to write.", rich_help_panel=_DRAWING),
    ] = 500,
    seed: Annotated[
        int, Option(metavar="N", help="The same seed gives the same file.", rich_help_panel=_DRAWING)
    ] = 0,
    output: OutputFile = None,
    exact: Exact = False,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    as_json: AsJson = False,
) -> None:
    """Turn a tracker's export into labelled pairs for anas search; with no links, into pairs to label.

    Example: anas pairs --data tickets.csv --link "Duplicate of" --output pairs.csv

    Example: anas pairs --data page1.csv page2.csv --links links.csv --output pairs.csv
    """
    from anas.api.pairs import Drawing, write_pairs
    from anas.collection.links.duplicates import LinkOptions
    from anas.data.tables.output import Output
    from anas.data.texts import TextOptions

    path = None if output == Path("-") else output
    counts = write_pairs(
        [*data, *(pages or ())],
        TextOptions(text=text, id=id, encoding=encoding, delimiter=delimiter),
        LinkOptions(columns=tuple(link or ()), group=group, file=links, type=link_type),
        Drawing(per_group=per_group, negatives=negatives, to_label=to_label, seed=seed),
        Output(path, exact, as_json),
    )
    if path and as_json:
        print_json({"output": str(path), **counts})
    elif path:
        log.info(f"Wrote {counts['pairs']:,} pairs to {path}.")
