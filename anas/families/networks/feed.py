"""What a network's batches have beyond those of any model that reads words."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from anas.families.networks.architecture.network import Network
from anas.features.batches import SIDES, Batch, make_batch, with_distinct_words
from anas.training.feed import WordFeed
from anas.training.pair_features import pair_features
from anas.training.trainer import Rows


@dataclass(kw_only=True)
class NetworkFeed(WordFeed):
    network: Network
    features_alone: bool = False
    """Whether batches may do without the words, which makes them far quicker to build."""
    learner_has_table: bool = False
    """Whether training batches may name their words, which spares copying the vectors."""

    def batch(self, pairs: Rows) -> Batch:
        if not self.features_alone:
            return super().batch(pairs)
        texts = self.corpus.texts
        vectors = {
            f"{side}_sentence_vectors": texts.sentence_vectors[pairs[:, at]] for at, side in enumerate(SIDES)
        }
        return {"overlap": pair_features("overlap", texts, pairs), **vectors}

    def overlap_sample(self) -> NDArray[np.float32]:
        if self.features_alone:
            # All at once is far quicker than batch by batch.
            pair_features(
                "overlap", self.corpus.texts, np.concatenate([self.corpus.train, self.corpus.validation])
            )
        return super().overlap_sample()

    def for_training(self, pairs: Rows) -> Batch:
        reader = self.network.reader
        texts = self.corpus.texts
        if reader and self.learner_has_table:
            batch = with_distinct_words(make_batch(texts, pairs, compared=self.compared), texts.ranks)
        else:
            batch = self.batch(pairs)
        if reader and (rate := reader.settings.token_dropout):
            for side in SIDES:
                batch[f"{side}_tokens"] = self._dropped(batch[f"{side}_tokens"], rate)
        return batch

    def _dropped(self, tokens: NDArray[np.int32], rate: float) -> NDArray[np.int32]:
        """A dropped token loses its vector. It keeps its place and its marks, so the label stays true."""
        kept: NDArray[np.int32] = tokens * (self.random.random(tokens.shape) >= rate)
        # The maximum over words stops at the first padding, so there the gaps move to the end.
        return (
            kept if self.network.settings.reads_in_context else np.ascontiguousarray(np.sort(kept)[:, ::-1])
        )
