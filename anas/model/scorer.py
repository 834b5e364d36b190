"""One member of a model, in ONNX Runtime."""

from pathlib import Path
from typing import Protocol

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from anas.features.batches import Batch
from anas.features.word_table import WordTable


class Scorer(Protocol):
    table: WordTable
    compares: bool
    """Whether its batches must be `compared`."""

    def logits(self, batch: Batch, words: NDArray[np.float32]) -> NDArray[np.float32]: ...


class OnnxScorer:
    def __init__(self, folder: Path, name: str) -> None:
        self.table = WordTable.load(folder / f"{name}.npy")
        options = onnxruntime.SessionOptions()
        # The graphs are small, so threads do better with a batch each than with a share of one.
        options.intra_op_num_threads = 1
        graph = (folder / f"{name}.onnx").read_bytes()
        try:
            self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors have no base class of their own.
            raise ValueError(f"ONNX Runtime cannot open {name}.onnx: {error}") from None
        self._inputs = [given.name for given in self._session.get_inputs()]
        self.compares = not set(self._inputs) <= {"words", "left_tokens", "right_tokens"}

    def logits(self, batch: Batch, words: NDArray[np.float32]) -> NDArray[np.float32]:
        inputs = {name: words if name == "words" else batch[name] for name in self._inputs}
        return np.asarray(self._session.run(None, inputs)[0])
