"""The bi-encoder that a trained model holds."""

from anas.collection.digests import folder_digest
from anas.collection.encoders.passages import PassageEncoder
from anas.model.matcher import Matcher


class TrainedEncoder(PassageEncoder):
    trust = 0.85

    def __init__(self, matcher: Matcher) -> None:
        super().__init__(matcher.sentence_encoder())
        self.digest = folder_digest(matcher.folder)
