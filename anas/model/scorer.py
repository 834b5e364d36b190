"""One member of a model, in ONNX Runtime."""

import re
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from anas.features.batches import SIDES, Batch
from anas.features.feeder import Prepared
from anas.features.sessions import open_session
from anas.features.word_table import WordTable

Answer = Callable[[NDArray[np.intp], Batch], NDArray[np.float32]]
"""From some of `Prepared.pairs`, and their batch, to a logit for each. Threads may share it."""


class MemberScorer(Protocol):
    """Opened with the model's folder and the member's name."""

    @property
    def inputs(self) -> Collection[str]:
        """The arrays that it needs in a batch."""

    def cuts(self, prepared: Prepared) -> NDArray[np.bool_]:
        """Which of these texts it reads only in part."""

    def reading(self, prepared: Prepared) -> Answer:
        """Do once what all batches of these texts share."""


@runtime_checkable
class EncodingScorer(Protocol):
    """A scorer that may give each text a vector."""

    gives_vectors: bool

    def vectors(self, texts: Sequence[str]) -> NDArray[np.float32]: ...


class GraphScorer:
    """A graph whose inputs are named after the arrays of a batch."""

    def __init__(self, folder: Path, name: str) -> None:
        self._session = open_graph((folder / f"{name}.onnx").read_bytes(), f"{name}.onnx")
        self.inputs = [given.name for given in self._session.get_inputs()]
        self._table = WordTable.load(folder / f"{name}.npy") if "words" in self.inputs else None

    def cuts(self, prepared: Prepared) -> NDArray[np.bool_]:
        return prepared.cut

    def reading(self, prepared: Prepared) -> Answer:
        shared = {"words": prepared.words_from(self._table)} if self._table else {}
        shared |= {name: prepared.vectors for side in SIDES if (name := f"{side}_vectors") in self.inputs}

        def answer(pairs: NDArray[np.intp], batch: Batch) -> NDArray[np.float32]:
            inputs = {name: shared[name] if name in shared else batch[name] for name in self.inputs}
            return np.asarray(self._session.run(None, inputs)[0])

        return answer


def open_graph(graph: bytes, name: str, *, is_transformer: bool = False) -> Any:
    try:
        return open_session(graph, is_transformer=is_transformer)
    except Exception as error:  # ONNX Runtime's errors have no base class of their own.
        if re.search("bad_alloc|[Aa]llocate memory", str(error)):
            raise MemoryError from None
        raise ValueError(f"ONNX Runtime cannot open {name}: {error}") from None
