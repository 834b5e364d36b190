"""One member of a model, in Keras: how a run is scored where there is no ONNX exporter."""

from pathlib import Path

import keras
import numpy as np
from numpy.typing import NDArray

from anas.features.batches import COMPARED, Batch, with_vectors
from anas.features.feeder import Prepared
from anas.model.scorer import Answer
from anas.training.backend import compile_with_xla
from anas.training.fixed_shapes import padded


class KerasScorer:
    inputs = COMPARED | {"order"}

    def __init__(self, folder: Path, name: str) -> None:
        self._call = compile_with_xla(keras.saving.load_model(folder / f"{name}.keras").call)

    def cuts(self, prepared: Prepared) -> NDArray[np.bool_]:
        return prepared.cut

    def reading(self, prepared: Prepared) -> Answer:
        def answer(pairs: NDArray[np.intp], batch: Batch) -> NDArray[np.float32]:
            batch = with_vectors(batch, prepared.vectors, prepared.texts.ranks)
            return np.asarray(self._call(padded(batch)))[: len(pairs)]

        return answer
