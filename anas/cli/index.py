from pathlib import Path
from typing import Annotated

from typer import Option

from anas.cli.collection_options import Delimiter, Encoding, IdColumn, OptionalModel, TextColumn
from anas.cli.options import AsJson
from anas.cli.printing import print_json


def index(
    data: Annotated[str, Option(metavar="FILE", help="One text a row; - for standard input.")],
    model: OptionalModel = None,
    out: Annotated[
        Path | None,
        Option(metavar="INDEX", help="The index folder to make or add to. Default: a new one under runs/."),
    ] = None,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    as_json: AsJson = False,
) -> None:
    """Save texts in an index for anas query, or add to one. A known id is replaced.

    Example: anas index --data tickets.csv --out tickets.index
    """
    from anas.api.index import index_table
    from anas.data.texts import TextOptions

    summary = index_table(model, data, TextOptions(text_column, id_column, encoding, delimiter), out)
    if as_json:
        print_json(summary)
    else:
        changes = ", ".join(f"{summary[change]:,} {change}" for change in ("added", "replaced", "skipped"))
        held = "a model" if summary["has_model"] else "no model"
        print(f"{summary['index']} holds {summary['texts']:,} texts and {held}: {changes}.")
