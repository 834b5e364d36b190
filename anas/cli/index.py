from pathlib import Path
from typing import Annotated

from typer import Option

from anas.cli.collection_options import (
    Cluster,
    Delimiter,
    Encoding,
    IdColumn,
    Labels,
    OptionalModel,
    TextColumn,
)
from anas.cli.options import AsJson
from anas.cli.printing import print_json
from anas.errors import AnasError


def index(
    data: Annotated[str | None, Option(metavar="FILE", help="One text a row; - for standard input.")] = None,
    model: OptionalModel = None,
    out: Annotated[
        Path | None,
        Option(metavar="INDEX", help="The index folder to make or change. Default: a new one under runs/."),
    ] = None,
    encoder: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="As for anas dedupe. Default: auto for a new index, else the one that it has.",
        ),
    ] = None,
    group: Annotated[
        str | None, Option(metavar="COLUMN", help="The intent or FAQ entry of which each text is an example.")
    ] = None,
    store: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="A column for queries to filter on. May be repeated.")
    ] = None,
    remove: Annotated[
        list[str] | None, Option(metavar="ID", help="A text to erase. May be repeated.")
    ] = None,
    sync: Annotated[
        bool, Option("--sync", help="Mirror --data: also erase the texts that it lacks.")
    ] = False,
    force: Annotated[
        bool,
        Option("--force", help="Overwrite unrelated texts of the same ids, and let --sync erase any number."),
    ] = False,
    upgrade: Annotated[
        bool, Option("--upgrade", help="Bring an index of format 1 to the newest, with an encoder.")
    ] = False,
    labels: Labels = None,
    cluster: Cluster = None,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    as_json: AsJson = False,
) -> None:
    """Save texts in an index for anas query, or change one. A known id is updated.

    Example: anas index --data tickets.csv --out tickets.index

    Example: anas index --out tickets.index --remove T-17
    """
    from anas.api.index import IndexOptions, index_table
    from anas.api.spreading import spreading
    from anas.data.texts import TextOptions

    if data is None and (
        sync or group or store or out is None or not (remove or upgrade or model or encoder or labels)
    ):
        raise AnasError(
            "Give the texts with --data FILE, or an index with --out and a change such as --remove ID."
        )
    ids = [id.strip() for id in remove or ()]
    options = IndexOptions(
        encoder=encoder,
        group=group,
        store=store or (),
        remove=ids,
        sync=sync,
        force=force,
        upgrade=upgrade,
        labels=labels,
    )
    reading = TextOptions(text_column, id_column, encoding, delimiter)
    with spreading(cluster) as spread:
        summary = index_table(model, data, reading, out, options, spread)
    if as_json:
        print_json(summary)
    else:
        kinds = ["added", "replaced", "skipped", *["removed"] * bool(remove or sync)]
        changes = ", ".join(f"{summary[kind]:,} {kind}" for kind in kinds)
        held = "a model" if summary["has_model"] else "no model"
        print(f"{summary['index']} holds {summary['texts']:,} texts and {held}: {changes}.")
