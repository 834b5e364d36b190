import logging
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from anas.cli.collection_options import Delimiter, Encoding, Exact, IdColumn, OutputFile, TextColumn, file_of
from anas.cli.options import AsJson
from anas.cli.printing import print_json
from anas.errors import AnasError

log = logging.getLogger(__name__)


def query(
    index: Annotated[Path, Argument(metavar="INDEX", help="A folder that anas index made.")],
    text: Annotated[str | None, Argument(metavar="TEXT", help="A text to look for.")] = None,
    data: Annotated[
        str | None, Option(metavar="FILE", help="Texts to look for, one a row; - for standard input.")
    ] = None,
    top: Annotated[int, Option(metavar="N", min=1, help="The most matches for each text.")] = 5,
    threshold: Annotated[
        float | None,
        Option(metavar="P", help="The lowest score of a match. A text with none still gets a row."),
    ] = None,
    where: Annotated[
        list[str] | None,
        Option(
            metavar="COLUMN=VALUE",
            help="Match only texts with this value in a stored column. May be repeated.",
        ),
    ] = None,
    reasons: Annotated[bool, Option(help="Say why each match has its score. It is quicker without.")] = True,
    output: OutputFile = None,
    exact: Exact = False,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    as_json: AsJson = False,
) -> None:
    """List the indexed texts that best match a text, or each row of a file. No row matches itself.

    Example: anas query tickets.index "The login page is blank"

    Example: anas query tickets.index --data new.csv --top 3 --output matches.csv
    """
    from anas.api.query import QueryOptions, query_table, query_text
    from anas.data.tables.output import Output
    from anas.data.texts import TextOptions

    options = TextOptions(text_column, id_column, encoding, delimiter)
    asked = QueryOptions(top=top, threshold=threshold, where=where or (), reasons=reasons)
    path = file_of(output)
    destination = Output(path, exact, as_json)
    if data is not None and text is None:
        summary = query_table(index, data, options, asked, destination)
    elif text is not None and data is None:
        if options != TextOptions():
            raise AnasError("--text, --id, --encoding and --delimiter describe the file of --data.")
        if sys.stdout.isatty() and output is None and not as_json:
            from anas.cli.listing import MatchListing

            destination = MatchListing()
        summary = query_text(index, text, asked, destination)
    else:
        raise AnasError("Give either one text, in quotes, or a file of texts with --data FILE.")
    if path and as_json:
        print_json({"output": str(path), **summary})
    elif path:
        log.info(f"Wrote {summary['rows']:,} matches for {summary['queries']:,} texts to {path}.")
