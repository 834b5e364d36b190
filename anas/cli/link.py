import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from anas.cli.collection_options import (
    Cluster,
    Delimiter,
    Encoder,
    Encoding,
    Exact,
    IdColumn,
    IgnoreNumbers,
    Labels,
    OptionalModel,
    OutputFile,
    Reasons,
    Same,
    TextColumn,
    file_of,
)
from anas.cli.options import AsJson
from anas.cli.printing import expectation, print_json
from anas.tools.wording import counted

log = logging.getLogger(__name__)

_OneFile = Annotated[
    str | None,
    Option(metavar="COLUMN", help="As --text or --id, for one file.", rich_help_panel="Reading texts"),
]


def link(
    left: Annotated[str, Option(metavar="FILE", help="The rows to find a match for, one text a row.")],
    right: Annotated[str, Option(metavar="FILE", help="The rows among which to look.")],
    model: OptionalModel = None,
    output: OutputFile = None,
    unmatched: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the right rows that no left row links to.")
    ] = None,
    top: Annotated[
        int | None,
        Option(metavar="N", min=1, help="List each left row's best N candidates, and say which is its link."),
    ] = None,
    one_to_one: Annotated[bool, Option("--one-to-one", help="Use each right row at most once.")] = False,
    threshold: Annotated[
        float | None,
        Option(metavar="P", help="The lowest probability of a link. Default: 0.5. With 0, the best match."),
    ] = None,
    encoder: Encoder = "auto",
    ignore_numbers: IgnoreNumbers = False,
    same: Same = None,
    labels: Labels = None,
    reasons: Reasons = None,
    cluster: Cluster = None,
    exact: Exact = False,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    left_text: _OneFile = None,
    left_id: _OneFile = None,
    right_text: _OneFile = None,
    right_id: _OneFile = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    as_json: AsJson = False,
) -> None:
    """Find each row's match in another file, and write the two rows side by side.

    Example: anas link --left ours.csv --right supplier.csv --one-to-one --output links.csv

    Example: anas link --left test.csv --right train.csv --threshold 0.9
    """
    from anas.api.link import LinkOptions, Side, link_tables
    from anas.data.tables.output import Output
    from anas.data.texts import TextOptions

    shared = encoding, delimiter, same or ()
    sides = (
        Side(left, TextOptions(left_text or text_column, left_id or id_column, *shared)),
        Side(right, TextOptions(right_text or text_column, right_id or id_column, *shared)),
    )
    options = LinkOptions(
        model=model,
        threshold=threshold,
        encoder=encoder,
        ignore_numbers=ignore_numbers,
        labels=labels,
        cluster=cluster,
        one_to_one=one_to_one,
        top=top,
        reasons=reasons,
        remember=True,
    )
    path = file_of(output)
    rest = Output(file_of(unmatched), exact, as_json, "--unmatched") if unmatched else None
    summary = link_tables(sides, Output(path, exact, as_json), options, rest)
    if path and as_json and (rest is None or rest.path):
        return print_json({"output": str(path), **summary})
    written = f" Wrote them to {path}." if path else ""
    log.info(f"{summary['linked']:,} of {summary['rows']:,} rows have a match.{written}")
    if rest and rest.path:
        log.info(f"Wrote {counted(summary['right_unmatched'], 'right row')} with no match to {rest.path}.")
    log.info(expectation(summary))
