"""A pretrained sentence model as it was published. No search draws it, but each model has to beat it."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from anas.data import hub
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

    model: str = setting(hub.ENGLISH)

    @property
    def recipe(self) -> Recipe:
        return Recipe(epochs=1)

    @property
    def reads_encoder(self) -> bool:
        return False

    def cost(self, data: DataProfile) -> float:
        return self._bi_encoder.cost(data)

    def logits(self, pairs: Sequence[Sequence[str]]) -> NDArray[np.float32]:
        from anas.families.transformers.export import member_files

        member = TransformerMember(member_files(self._bi_encoder.design(), _WEIGHTS, _NO_WORDS, int8=False))
        size = -(-len(pairs) // usable_cores())
        shares = [pairs[start : start + size] for start in range(0, len(pairs), size)]
        with ThreadPoolExecutor(len(shares)) as pool:
            return np.concatenate(list(pool.map(member.logits, shares)))

    def train(self, job: Training, corpus: Corpus, monitor: Monitor, start: bytes | None = None) -> Result:
        """It only scores the validation pairs."""
        pairs = corpus.validation[: job.budget.validation_pairs]
        logits = self.logits([(corpus.strings[left], corpus.strings[right]) for left, right, _ in pairs])
        score, _ = corpus.measure(pairs, logits)
        checkpoint = Checkpoint(_WEIGHTS, _NO_WORDS, pairs[:CHECKING_PAIRS], logits[:CHECKING_PAIRS])
        return Result(score=score, logits=logits, checkpoint=checkpoint.packed(), seconds=monitor.clock())

    def export(self, checkpoint: bytes, corpus: Corpus) -> dict[str, bytes]:
        return self._bi_encoder.export(checkpoint, corpus)

    def describe(self) -> str:
        return f"the cosine of {self._bi_encoder.short_name}, untrained"

    @property
    def _bi_encoder(self) -> BiEncoder:
        return BiEncoder(model=self.model, max_pieces=MAX_PIECES)
