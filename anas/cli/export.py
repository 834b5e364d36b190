import logging
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from anas.cli.options import Model

log = logging.getLogger(__name__)


class Format(StrEnum):
    ANAS = "anas"
    SENTENCE_TRANSFORMERS = "sentence-transformers"


def export(
    model: Model,
    out: Annotated[Path, Option(metavar="DIR", help="A new folder.")],
    frontier: Annotated[
        int | None,
        Option(metavar="N", help="A row of the search's accuracy and time table.", show_default="delivered"),
    ] = None,
    format: Annotated[
        Format, Option(help="The whole model, or its fine-tuned bi-encoder for Sentence Transformers.")
    ] = Format.ANAS,
) -> None:
    """Write a model's .keras and ONNX files with the code that feeds them, or a Sentence Transformer.

    Example: anas export runs/first --frontier 1 --out fastest
    """
    from anas.api import export as workflow

    if format is Format.SENTENCE_TRANSFORMERS:
        cosine = workflow.export_sentence_transformer(model, out, frontier)
        log.info(f"Wrote {out}. Two texts are duplicates from a cosine of {cosine:.3f}: see its README.md.")
    else:
        workflow.export(model, out, frontier)
        log.info(f"Wrote {out}. It is a model folder too.")
