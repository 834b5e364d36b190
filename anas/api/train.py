"""`anas train`: one candidate, or those of a model, with no search."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from anas.evaluation.goals import Goals
from anas.learning.inputs import run_data_settings
from anas.learning.train import train
from anas.options.learning import TrainOptions


def train_on_file(
    data: str, options: TrainOptions, on_epoch: Callable[[dict[str, float]], None]
) -> dict[str, Any]:
    """Train and save a model, and return its summary. `on_epoch` gets the figures of each epoch."""
    return train(
        run_data_settings(data, options),
        config=options.config,
        plugins=options.plugin_files,
        epochs=options.epochs,
        batch_size=options.batch_size,
        goals=Goals(metric=options.metric, min_precision=options.min_precision),
        out=Path(options.out) if options.out else None,
        device=options.device,
        on_epoch=on_epoch,
    )
