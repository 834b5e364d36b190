import sys

from anas.cli.options import AsJson, PairFile
from anas.cli.outcome import print_outcome
from anas.options.learning import TrainOptions
from anas.tools.clock import format_duration

VALIDATION_FIGURES = {
    "validation_accuracy": "accuracy {:.1%}",
    "validation_auc": "AUC {:.3f}",
    "validation_spearman": "Spearman {:.3f}",
}


def train(data: PairFile, options: TrainOptions, as_json: AsJson = False) -> None:
    """Train one candidate, or those of a found model, with no search.

    Example: anas train --data new-pairs.csv --config runs/first
    """
    from anas.api.train import train_on_file

    print_outcome(train_on_file(data, options, _print_epoch), as_json)


def _print_epoch(epoch: dict[str, float]) -> None:
    figures = [form.format(epoch[key]) for key, form in VALIDATION_FIGURES.items() if key in epoch]
    print(
        f"Epoch {epoch['epoch']} | {format_duration(epoch['seconds'])} | "
        f"loss {epoch['loss']:.3f} | validation {', '.join(figures)}",
        file=sys.stderr,
    )
