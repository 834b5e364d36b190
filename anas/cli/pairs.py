import logging
from typing import Annotated

from typer import Argument, Option

from anas.cli.options import AsJson, Exact, OutputFile, file_of
from anas.cli.printing import print_json
from anas.options.mining import MiningOptions

log = logging.getLogger(__name__)


def pairs(
    data: Annotated[
        list[str],
        Option(
            metavar="FILE",
            help="An export with one ticket a row, or a list of duplicate pairs; - for standard input.",
        ),
    ],
    options: MiningOptions,
    pages: Annotated[
        list[str] | None,
        Argument(metavar="FILE", help="The export's further pages, as in --data page*.csv."),
    ] = None,
    output: OutputFile = None,
    exact: Exact = False,
    as_json: AsJson = False,
) -> None:
    """Turn a tracker's export into labelled pairs for anas search; with no links, into pairs to label.

    Example: anas pairs --data tickets.csv --link "Duplicate of" --output pairs.csv

    Example: anas pairs --data page1.csv page2.csv --links links.csv --output pairs.csv
    """
    from anas.api.pairs import write_pairs
    from anas.data.tables.output import Output

    path = file_of(output)
    counts = write_pairs([*data, *(pages or ())], options, Output(path, exact, as_json))
    if path and as_json:
        print_json({"output": str(path), **counts})
    elif path:
        log.info(f"Wrote {counts['pairs']:,} pairs to {path}.")
