from pathlib import Path
from typing import Annotated

from typer import Option

from anas.cli.options import AsJson, OptionalModel
from anas.cli.printing import print_json
from anas.errors import AnasError
from anas.options.matching import IndexOptions


def index(
    options: IndexOptions,
    data: Annotated[str | None, Option(metavar="FILE", help="One text a row; - for standard input.")] = None,
    model: OptionalModel = None,
    out: Annotated[
        Path | None,
        Option(metavar="INDEX", help="The index folder to make or change. Default: a new one under runs/."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Save texts in an index for anas query, or change one. A known id is updated.

    Example: anas index --data tickets.csv --out tickets.index

    Example: anas index --out tickets.index --remove T-17
    """
    from anas.api.index import index_table

    needs_data = options.sync or options.group or options.store or out is None
    has_change = options.remove or options.upgrade or options.encoder or options.labels or model
    if data is None and (needs_data or not has_change):
        raise AnasError(
            "Give the texts with --data FILE, or an index with --out and a change such as --remove ID."
        )
    summary = index_table(model, data, out, options)
    if as_json:
        print_json(summary)
    else:
        kinds = ["added", "replaced", "skipped"]
        if options.remove or options.sync:
            kinds.append("removed")
        changes = ", ".join(f"{summary[kind]:,} {kind}" for kind in kinds)
        held = "a model" if summary["has_model"] else "no model"
        print(f"{summary['index']} holds {summary['texts']:,} texts and {held}: {changes}.")
