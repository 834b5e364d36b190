from typing import Annotated

from typer import Option

from anas.cli.options import AsJson, Columns, Delimiter, Encoding, Model, Positive, PositiveAt
from anas.cli.printing import print_fields, print_json
from anas.data.options import ReadOptions


def evaluate(
    model: Model,
    data: Annotated[str, Option(metavar="FILE", help="Labelled pairs, - for standard input, demo or quora.")],
    columns: Columns = None,
    positive: Positive = None,
    positive_at: PositiveAt = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    as_json: AsJson = False,
) -> None:
    """Measure a model on every labelled pair in a file. Pairs that it was trained on will flatter it.

    Example: anas evaluate runs/quora --data held-out.csv
    """
    from anas.api import evaluate as workflow

    metrics = workflow.evaluate(model, data, ReadOptions(columns, positive, positive_at, encoding, delimiter))
    if as_json:
        print_json(metrics)
    else:
        print_fields({name: _for_reading(value) for name, value in metrics.items()})


def _for_reading(value: object) -> str:
    if isinstance(value, list):
        return " to ".join(map(_for_reading, value))
    if isinstance(value, float):
        return f"{value:.4f}"
    return "undefined" if value is None else str(value)
