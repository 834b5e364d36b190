import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from anas.cli.collection_options import Delimiter, Encoding, Exact, IdColumn, OutputFile, TextColumn
from anas.cli.link_options import Group, Link, Links, LinkType
from anas.cli.options import AsJson
from anas.cli.printing import print_json

log = logging.getLogger(__name__)

_DRAWING = "Drawing pairs"


def pairs(
    data: Annotated[
        list[str],
        Option(
            metavar="FILE",
            help="An export with one ticket a row, or a list of duplicate pairs; - for standard input.",
        ),
    ],
    pages: Annotated[
        list[str] | None,
        Argument(metavar="FILE", help="The export's further pages, as in --data page*.csv."),
    ] = None,
    id: IdColumn = None,
    text: TextColumn = None,
    link: Link = None,
    group: Group = None,
    links: Links = None,
    link_type: LinkType = None,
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
    from anas.data.tables.output import Output
    from anas.data.texts import TextOptions
    from anas.mining.trackers.duplicates import LinkOptions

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
