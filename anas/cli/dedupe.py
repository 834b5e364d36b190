import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from anas.cli.collection_options import (
    Delimiter,
    Encoding,
    Exact,
    IdColumn,
    OptionalModel,
    OutputFile,
    TextColumn,
)
from anas.cli.options import AsJson
from anas.cli.printing import print_json

log = logging.getLogger(__name__)


def dedupe(
    data: Annotated[str, Option(metavar="FILE", help="One text a row; - for standard input.")],
    model: OptionalModel = None,
    output: OutputFile = None,
    threshold: Annotated[
        float | None,
        Option(metavar="P", help="The lowest score of a duplicate. Default: the model's, or 0.8 with none."),
    ] = None,
    exact: Exact = False,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    as_json: AsJson = False,
) -> None:
    """Find the duplicates among the rows of a file, and add group, duplicate_of and score to each.

    Example: anas dedupe runs/quora --data questions.csv --output groups.csv

    Example: anas dedupe --data tickets.csv --text Summary+Description --id "Issue key"
    """
    from anas.api.dedupe import dedupe_table
    from anas.data.tables.output import Output
    from anas.data.texts import TextOptions

    options = TextOptions(text_column, id_column, encoding, delimiter)
    path = None if output == Path("-") else output
    summary = dedupe_table(model, data, options, Output(path, exact, as_json), threshold)
    if path and as_json:
        print_json({"output": str(path), **summary})
    elif path:
        log.info(f"Wrote {summary['rows']:,} rows to {path}; {summary['duplicates']:,} repeat another row.")
