import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from anas.cli.collection_options import Exact, OutputFile
from anas.cli.options import AsJson, Columns, Delimiter, Encoding, Model, Positive, PositiveAt
from anas.cli.printing import print_json
from anas.data.options import ReadOptions
from anas.errors import AnasError

log = logging.getLogger(__name__)


def predict(
    model: Model,
    texts: Annotated[list[str] | None, Argument(metavar="[TEXT TEXT]", help="Two texts to compare.")] = None,
    data: Annotated[str | None, Option(metavar="FILE", help="Pairs to score; - for standard input.")] = None,
    output: OutputFile = None,
    threshold: Annotated[
        float | None,
        Option(metavar="P", help="The lowest probability or score of a duplicate. Default: the model's."),
    ] = None,
    fast: Annotated[
        bool, Option("--fast", help="Let one network settle the clear pairs, and the ensemble the others.")
    ] = False,
    exact: Exact = False,
    columns: Columns = None,
    positive: Positive = None,
    positive_at: PositiveAt = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    as_json: AsJson = False,
) -> None:
    """Tell whether two texts are duplicates, or add probability and predicted to each row of a file.

    A model of graded labels gives a score in place of the probability.

    Example: anas predict runs/quora "How do I learn Go?" "What is the best way to learn Go?"

    Example: anas predict runs/quora --data pairs.csv --output scored.csv
    """
    if len(texts or ()) != (2 if data is None else 0):
        raise AnasError("Give either two texts, each in quotes, or a file of pairs with --data FILE.")
    if texts and output:
        raise AnasError("--output goes with --data. The result for two texts is printed.")

    from anas.api.predict import predict_pair, predict_table
    from anas.data.tables.output import Output

    if texts:
        result, words = predict_pair(model, texts[0], texts[1], threshold)
        if as_json:
            print_json(result)
        else:
            print(words)
    elif data is not None:
        options = ReadOptions(columns, positive, positive_at, encoding, delimiter)
        path = None if output == Path("-") else output
        counts = predict_table(model, data, options, Output(path, exact, as_json), threshold, fast)
        if path and as_json:
            print_json({"output": str(path), **counts})
        elif path:
            log.info(f"Wrote {counts['rows']:,} rows to {path}; {counts['duplicates']:,} are duplicates.")
