import logging
from typing import Annotated, Any

from typer import Argument, Option

from anas.cli.options import AsJson, Exact, Model, OutputFile, file_of
from anas.cli.printing import print_json, print_table
from anas.errors import AnasError
from anas.options.reading import PairOptions

log = logging.getLogger(__name__)


def predict(
    model: Model,
    pairs: PairOptions,
    texts: Annotated[list[str] | None, Argument(metavar="[TEXT TEXT]", help="Two texts to compare.")] = None,
    data: Annotated[str | None, Option(metavar="FILE", help="Pairs to score; - for standard input.")] = None,
    output: OutputFile = None,
    threshold: Annotated[
        float | None,
        Option(metavar="P", help="The lowest probability or score of a duplicate. Default: the model's."),
    ] = None,
    fast: Annotated[
        bool | None,
        Option(
            "--fast/--whole",
            help="Let the model's student answer alone, or give every pair to the whole model.",
            show_default="a cascade of both for a file",
        ),
    ] = None,
    explain: Annotated[
        bool, Option("--explain", help="Show the words that move the answer most, and each member's vote.")
    ] = False,
    exact: Exact = False,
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
        result, words = predict_pair(model, texts[0], texts[1], threshold, fast, explain)
        if as_json:
            print_json(result)
        else:
            print(words)
            if explain:
                _print_explanation(result)
    elif data is not None:
        path = file_of(output)
        destination = Output(path, exact, as_json)
        counts = predict_table(model, data, pairs.reading, destination, threshold, fast, explain)
        if path and as_json:
            print_json({"output": str(path), **counts})
        elif path:
            log.info(f"Wrote {counts['rows']:,} rows to {path}; {counts['duplicates']:,} are duplicates.")


def _print_explanation(result: dict[str, Any]) -> None:
    from anas.cli.listing import printable

    print("\nWhat each word adds to the answer, found by taking it out of its text:")
    words = [
        [printable(each["word"])[:40], str(each["text"]), f"{each['effect']:+.2g}"]
        for each in result["words"]
    ]
    print_table(["word", "text", "adds"], words)
    print("\nWhat each member adds to the log-odds. Above 0 is for a match:")
    votes = [[each["member"], each["family"], f"{each['log_odds']:+.2f}"] for each in result["votes"]]
    print_table(
        ["member", "family", "adds"], [*votes, ["intercept", "", f"{result['intercept']:+.2f}"]], left=(0, 1)
    )
