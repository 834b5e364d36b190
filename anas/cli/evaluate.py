from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from anas.cli.options import AsJson
from anas.cli.printing import print_fields, print_json, print_table
from anas.errors import AnasError
from anas.options.reading import ColumnOptions, PairOptions

_INDEX = "For an index"


def evaluate(
    model: Annotated[Path, Argument(metavar="MODEL", help="A model folder, a run folder or an index.")],
    data: Annotated[
        str,
        Option(
            metavar="FILE",
            help="Labelled pairs, - for standard input, demo or quora. "
            "For an index: texts with groups, or pairs of ids.",
        ),
    ],
    pairs: PairOptions,
    texts: ColumnOptions,
    group: Annotated[
        str | None,
        Option(
            metavar="COLUMN", help="Each text's right group. Default: the index's.", rich_help_panel=_INDEX
        ),
    ] = None,
    save: Annotated[
        bool,
        Option(
            "--save",
            help="Keep the best threshold and weight of the model in the index.",
            rich_help_panel=_INDEX,
        ),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Measure a model on labelled pairs, or an index on known matches. Training data will flatter a model.

    Example: anas evaluate runs/quora --data held-out.csv

    Example: anas evaluate faq.index --data questions.csv --group intent
    """
    from anas.index.archive import is_index

    if is_index(model):
        from anas.api import evaluate_index

        if pairs.columns or pairs.reading.names_duplicates:
            raise AnasError("--columns, --positive and --positive-at describe pairs of texts, for a model.")
        figures = evaluate_index.evaluate(model, data, texts.text_reading(pairs), group, save=save)
        return print_json(figures) if as_json else _print_index_figures(figures, saved=save)
    if group or save or texts.text or texts.id:
        raise AnasError(f"--group, --save, --text and --id are for an index, and {model} is none.")

    from anas.api import evaluate as workflow

    metrics = workflow.evaluate(model, data, pairs.reading)
    if as_json:
        print_json(metrics)
    else:
        print_fields({name: _for_reading(value) for name, value in metrics.items()})


def _print_index_figures(figures: dict[str, Any], *, saved: bool) -> None:
    tuned = figures.get("tuned", figures)
    rows = {
        "Words alone": figures["words_alone"],
        "Without the model": figures.get("without_model"),
        "This index": figures,
    }
    if "model_say" in tuned:
        rows[f"With an influence of {tuned['model_say']:g} for the model"] = tuned
    print_table(
        [f"{figures['queries']:,} texts", "Top 1", "Top 5", "Mean reciprocal rank"],
        [
            [name, f"{row['top_1']:.1%}", f"{row['top_5']:.1%}", f"{row['mean_reciprocal_rank']:.3f}"]
            for name, row in rows.items()
            if row
        ],
    )
    best = tuned if saved else figures
    print(
        f"With --threshold {best['threshold']:g}, {best['matched']:.1%} of these texts get their right match"
        f", and {best['falsely_matched']:.1%} would get a wrong one if they had none."
    )
    print("The index keeps that threshold." if saved else "--save keeps the best settings in the index.")


def _for_reading(value: object) -> str:
    if isinstance(value, list):
        return " to ".join(map(_for_reading, value))
    if isinstance(value, float):
        return f"{value:.4f}"
    return "undefined" if value is None else str(value)
