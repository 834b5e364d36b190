import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from anas.cli.options import Model

log = logging.getLogger(__name__)


def export(
    model: Model,
    out: Annotated[Path, Option(metavar="DIR", help="A new folder.")],
    frontier: Annotated[
        int | None,
        Option(metavar="N", help="A row of the search's accuracy and time table.", show_default="delivered"),
    ] = None,
) -> None:
    """Write a model's .keras and ONNX files, with the tables and the code that feed them.

    Example: anas export runs/first --frontier 1 --out fastest
    """
    from anas.api import export as workflow

    workflow.export(model, out, frontier)
    log.info(f"Wrote {out}. It is a model folder too.")
