"""The output of a transformer's frozen layers, which is the same in every epoch."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from anas.families.transformers.design import Design
from anas.features.batches import Batch
from anas.features.pieces import PADDING

MOST_BYTES = 300_000_000
"""About 4,500 pairs of sentences at a width of 768. Two workers must stay within 4 GB."""


class PieceSpan(NamedTuple):
    """Pieces of a batch that the frozen layers read together."""

    row: int
    places: slice


class FrozenCache:
    """Keeps outputs in float16 until it is full. An epoch passes all pairs, so evicting gains nothing."""

    def __init__(self, design: Design) -> None:
        self._width = design.model.backbone.width
        self._by_text = design.reading.layout != "joint"
        self._outputs: dict[bytes, NDArray[np.float16]] = {}
        self._bytes = 0
        self.is_on = True

    def output(self, batch: Batch, compute: Callable[[Batch], NDArray[np.float32]]) -> NDArray[np.float32]:
        """Give the output for a batch: (rows, length, width). `compute` gets only what is not yet known."""
        spans = list(self._spans(batch["sides"]))
        keys = [batch["ids"][span].tobytes() + batch["types"][span].tobytes() for span in spans]
        found = {key: self._outputs[key] for key in keys if key in self._outputs}
        new = {key: span for key, span in zip(keys, spans, strict=True) if key not in found}
        if new:
            computed = compute(_as_rows(batch, list(new.values())))
            for (key, span), padded in zip(new.items(), computed, strict=True):
                found[key] = padded[: span.places.stop - span.places.start].astype(np.float16)
                self._keep(key, found[key])
        output = np.zeros((*batch["sides"].shape, self._width), np.float32)
        for key, span in zip(keys, spans, strict=True):
            output[span] = found[key]
        return output

    def clear(self) -> None:
        self._outputs.clear()
        self._bytes = 0

    def _spans(self, sides: NDArray[np.int32]) -> Iterator[PieceSpan]:
        """Unless rows are joint, frozen layers keep the texts apart. So a text is known again in any pair."""
        for row, own in enumerate(sides):
            length = int(np.count_nonzero(own != PADDING))
            middle = int(np.count_nonzero(own == 0)) if self._by_text else length
            yield PieceSpan(row, slice(0, middle))
            if middle < length:
                yield PieceSpan(row, slice(middle, length))

    def _keep(self, key: bytes, output: NDArray[np.float16]) -> None:
        if self.is_on and self._bytes + output.nbytes <= MOST_BYTES:
            self._outputs[key] = output
            self._bytes += output.nbytes


def _as_rows(batch: Batch, spans: Sequence[PieceSpan]) -> Batch:
    """A batch in which each span has a row of its own."""
    length = max(span.places.stop - span.places.start for span in spans)
    rows = {}
    for name in ("words", "positions", "types", "sides"):
        shape = (len(spans), length, *batch[name].shape[2:])
        rows[name] = np.full(shape, PADDING if name == "sides" else 0, batch[name].dtype)
        for padded, span in zip(rows[name], spans, strict=True):
            values = batch[name][span]
            padded[: len(values)] = values
    return rows
