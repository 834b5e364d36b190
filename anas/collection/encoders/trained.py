"""The bi-encoder that a trained model holds."""

from collections.abc import Sequence
from pathlib import Path

from anas.collection.digests import folder_digest
from anas.collection.encoders.base import Encoder
from anas.collection.retrievers.vectors import Codes, quantise
from anas.model.matcher import Matcher


class TrainedEncoder(Encoder):
    trust = 0.85
    texts_at_once = 1024

    def __init__(self, matcher: Matcher) -> None:
        self._matcher, self.digest = matcher, folder_digest(matcher.folder)
        self.dimensions = matcher.encode(["a text"]).shape[1]

    def save(self, folder: Path) -> None:
        self._matcher.save(folder)

    def _codes(self, texts: Sequence[str]) -> Codes:
        codes = quantise(self._matcher.encode(texts))
        codes[[not text for text in texts]] = 0
        return codes
