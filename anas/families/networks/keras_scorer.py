"""One member of a model, in Keras: how a run is scored where there is no ONNX exporter."""

from pathlib import Path

import keras
import numpy as np
from numpy.typing import NDArray

from anas.features.batches import SIDES, Batch
from anas.features.word_table import WordTable
from anas.training.backend import compile_with_xla
from anas.training.fixed_shapes import padded, shape_for


class KerasScorer:
    def __init__(self, folder: Path, name: str) -> None:
        self.table = WordTable.load(folder / f"{name}.npy")
        network = keras.saving.load_model(folder / f"{name}.keras")
        self.compares: bool = network.compares
        self._answer = compile_with_xla(network.call)

    def logits(self, batch: Batch, words: NDArray[np.float32]) -> NDArray[np.float32]:
        fixed = padded(batch, *shape_for([batch]))
        # A word for each token, so that their number adds no further shapes.
        tokens = np.stack([fixed[f"{side}_tokens"] for side in SIDES])
        places = np.arange(tokens.size, dtype=np.int32).reshape(tokens.shape)
        fixed |= {"words": words[:, tokens.ravel()], "left_tokens": places[0], "right_tokens": places[1]}
        return np.asarray(self._answer(fixed))[: len(batch["left_tokens"])]
