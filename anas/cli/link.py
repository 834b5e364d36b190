import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from anas.cli.options import AsJson, Exact, OptionalModel, OutputFile, file_of
from anas.cli.printing import expectation, print_json
from anas.options.matching import LinkOptions
from anas.options.reading import FileOptions
from anas.tools.wording import counted

log = logging.getLogger(__name__)


def link(
    left: Annotated[str, Option(metavar="FILE", help="The rows to find a match for, one text a row.")],
    right: Annotated[str, Option(metavar="FILE", help="The rows among which to look.")],
    options: LinkOptions,
    file: FileOptions,
    model: OptionalModel = None,
    output: OutputFile = None,
    unmatched: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the right rows that no left row links to.")
    ] = None,
    exact: Exact = False,
    as_json: AsJson = False,
) -> None:
    """Find each row's match in another file, and write the two rows side by side.

    Example: anas link --left ours.csv --right supplier.csv --one-to-one --output links.csv

    Example: anas link --left test.csv --right train.csv --threshold 0.9
    """
    from anas.api.link import link_files
    from anas.data.tables.output import Output

    path = file_of(output)
    rest = Output(file_of(unmatched), exact, as_json, "--unmatched") if unmatched else None
    summary = link_files(
        left, right, file, model, options, output=Output(path, exact, as_json), unmatched=rest
    )
    if path and as_json and (rest is None or rest.path):
        return print_json({"output": str(path), **summary})
    written = f" Wrote them to {path}." if path else ""
    log.info(f"{summary['linked']:,} of {summary['rows']:,} rows have a match.{written}")
    if rest and rest.path:
        log.info(f"Wrote {counted(summary['right_unmatched'], 'right row')} with no match to {rest.path}.")
    log.info(expectation(summary))
