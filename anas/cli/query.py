import logging
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from anas.cli.options import AsJson, Exact, OutputFile, file_of
from anas.cli.printing import print_json
from anas.errors import AnasError
from anas.options.matching import QueryOptions

log = logging.getLogger(__name__)


def query(
    index: Annotated[Path, Argument(metavar="INDEX", help="A folder that anas index made.")],
    options: QueryOptions,
    query_text: Annotated[str | None, Argument(metavar="TEXT", help="A text to look for.")] = None,
    data: Annotated[
        str | None, Option(metavar="FILE", help="Texts to look for, one a row; - for standard input.")
    ] = None,
    output: OutputFile = None,
    exact: Exact = False,
    as_json: AsJson = False,
) -> None:
    """List the indexed texts that best match a text, or each row of a file. No row matches itself.

    Example: anas query tickets.index "The login page is blank"

    Example: anas query tickets.index --data new.csv --top 3 --output matches.csv
    """
    from anas.api.query import query_one, query_table
    from anas.data.tables.output import Output

    path = file_of(output)
    destination = Output(path, exact, as_json)
    if data is not None and query_text is None:
        summary = query_table(index, data, options, destination)
    elif query_text is not None and data is None:
        if any((options.text, options.id, options.encoding, options.delimiter)):
            raise AnasError("--text, --id, --encoding and --delimiter describe the file of --data.")
        if sys.stdout.isatty() and output is None and not as_json:
            from anas.cli.listing import MatchListing

            destination = MatchListing()
        summary = query_one(index, query_text, options, destination)
    else:
        raise AnasError("Give either one text, in quotes, or a file of texts with --data FILE.")
    if path and as_json:
        print_json({"output": str(path), **summary})
    elif path:
        log.info(f"Wrote {summary['rows']:,} matches for {summary['queries']:,} texts to {path}.")
