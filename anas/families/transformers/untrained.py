"""A pretrained sentence model as it was published. No search draws it, but each model has to beat it."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from anas.data import catalogue
from anas.dataset.corpus import Corpus, DataProfile
from anas.families.base import Family
from anas.families.settings import setting
from anas.families.transformers.bi_encoder import BiEncoder
from anas.families.transformers.checkpoint import CHECKING_PAIRS, Checkpoint
from anas.model.transformer_scorer import TransformerMember
from anas.runs.jobs import Result, Training
from anas.tools.cores import usable_cores
from anas.training.recipe import Recipe
from anas.training.trainer import Monitor

MAX_PIECES = 256
_LINE = {"centre": 0.6, "spread": 0.1, "scale": 0.0, "shift": 0.0}
"""From a cosine to a rough logit, which the delivery calibrates."""
_WEIGHTS = {name: np.array(value, np.float32) for name, value in _LINE.items()}
_NO_WORDS = np.zeros(0, np.int64)


class UntrainedEncoder(Family):
    name = "untrained-encoder"
    scorer = "transformer"
    pretrained = True
    gives_vectors = True

    model: str = setting(catalogue.ENGLISH)

    @property
    def recipe(self) -> Recipe:
        return Recipe(epochs=1)

    @property
    def reads_encoder(self) -> bool:
        return False

    def cost(self, data: DataProfile) -> float:
        return self._bi_encoder.cost(data)

    def scoring_cost(self, data: DataProfile) -> float:
        return self._bi_encoder.scoring_cost(data)

    def files(self) -> dict[str, bytes]:
        """Those of a member in int8. They take seconds to make."""
        from anas.families.transformers.export import member_files

        return member_files(self._bi_encoder.design(), _WEIGHTS, _NO_WORDS, int8=True)

    def train(self, job: Training, corpus: Corpus, monitor: Monitor, start: bytes | None = None) -> Result:
        """It only scores the validation pairs."""
        return validate(self.files(), job, corpus, monitor)

    def export(self, checkpoint: bytes, corpus: Corpus) -> dict[str, bytes]:
        return self._bi_encoder.export(checkpoint, corpus)

    def describe(self) -> str:
        return f"the cosine of {self._bi_encoder.short_name}, untrained"

    @property
    def _bi_encoder(self) -> BiEncoder:
        return BiEncoder(model=self.model, max_pieces=MAX_PIECES)


def logits(files: Mapping[str, bytes], pairs: Sequence[Sequence[str]]) -> NDArray[np.float32]:
    """The answers of the encoder that has those files, on all cores."""
    member = TransformerMember(files)
    size = -(-len(pairs) // usable_cores())
    shares = [pairs[start : start + size] for start in range(0, len(pairs), size)]
    with ThreadPoolExecutor(len(shares)) as pool:
        return np.concatenate(list(pool.map(member.logits, shares)))


def validate(files: Mapping[str, bytes], job: Training, corpus: Corpus, monitor: Monitor) -> Result:
    """Score the validation pairs with the encoder that has those files."""
    pairs = corpus.validation[: job.budget.validation_pairs]
    answers = logits(files, [(corpus.strings[left], corpus.strings[right]) for left, right, _ in pairs])
    score, _ = corpus.measure(pairs, answers)
    checkpoint = Checkpoint(_WEIGHTS, _NO_WORDS, pairs[:CHECKING_PAIRS], answers[:CHECKING_PAIRS])
    return Result(score=score, logits=answers, checkpoint=checkpoint.packed(), seconds=monitor.clock())
