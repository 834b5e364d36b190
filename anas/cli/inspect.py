from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from anas.cli.options import AsJson
from anas.cli.printing import print_fields, print_json
from anas.options.reading import GradedPairOptions


def inspect(
    file: Annotated[
        str, Argument(metavar="FILE", help="A pair file, - for standard input, demo or quora. Or a model.")
    ],
    pairs: GradedPairOptions,
    rows: Annotated[bool, Option("--rows", help="Print each pair and its label as a line of JSON.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show how a pair file is read: its columns, class balance, lengths, repeats and skipped rows.

    For a model folder or a run folder, show the model's card.

    Example: anas inspect pairs.csv
    """
    from anas.api import inspect as workflow

    options = pairs.reading
    if Path(file).is_dir():
        summary, card = workflow.inspect_model(file)
        print_json(summary) if as_json else print(card, end="")
    elif rows and as_json:
        print_json({"rows": list(workflow.inspect_rows(file, options))})
    elif rows:
        for row in workflow.inspect_rows(file, options):
            print_json(row)
    elif as_json:
        print_json(workflow.inspect(file, options))
    else:
        print_fields(_for_reading(workflow.inspect(file, options)))


def _for_reading(found: dict[str, Any]) -> dict[str, str]:
    pairs = found["pairs"]
    duplicates = found["duplicates"]
    spread = "median {median:,}, 95% within {p95:,}, longest {max:,}"
    fields = {
        "Format": ", ".join(filter(None, (found["format"], found["encoding"]))),
        "Columns": ", ".join(found["columns"]),
        "Pairs": f"{pairs:,}",
        "Duplicates": "unlabelled" if duplicates is None else f"{duplicates:,} ({duplicates / pairs:.1%})",
        "Skipped": "; ".join(found["skipped_rows"]) or "0",
        "Repeated pairs": f"{found['repeated']:,}",
        "Contradictory labels": f"{found['contradictory']:,}",
        "Empty texts": f"{found['empty_texts']:,}",
        "Words in a text": spread.format(**found["words"]),
        "Characters": spread.format(**found["characters"]),
    }
    if found["scores"]:
        fields["Duplicates"] = "graded, from {:g} to {:g}".format(*found["scores"])
    if found["split"]:
        fields["Split"] = ", ".join(f"{part} {count:,}" for part, count in found["split"].items())
    return fields
