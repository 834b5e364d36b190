"""The bi-encoder that a trained model holds."""

from anas.model.matcher import Matcher
from anas.retrieval.digests import folder_digest
from anas.retrieval.encoders.passages import PassageEncoder


class TrainedEncoder(PassageEncoder):
    trust = 0.85

    def __init__(self, matcher: Matcher) -> None:
        super().__init__(matcher.sentence_encoder())
        self.digest = folder_digest(matcher.folder)
