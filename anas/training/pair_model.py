"""What anas puts around a user's Keras model: its inputs, both orders of a pair, and its export."""

from collections.abc import Mapping
from typing import Any

import keras
from keras import ops

from anas.dataset.corpus import Corpus
from anas.errors import AnasError
from anas.features.batches import SIDES
from anas.training.backend import Tensor
from anas.training.layers import Standardize, with_word_rows


def offered_inputs(corpus: Corpus) -> dict[str, keras.KerasTensor]:
    example = corpus.batch(corpus.train[:1], compared=True)
    shapes = {f"{side}_words": (corpus.max_tokens, corpus.sizes.dimensions) for side in SIDES}
    named = ("overlap", *(f"{side}_sentence_vectors" for side in SIDES))
    shapes |= {name: example[name].shape[1:] for name in named if example[name].size}
    return {name: keras.Input(shape, name=name) for name, shape in shapes.items()}


@keras.saving.register_keras_serializable(package="anas")
class PairModel(keras.Model):
    """From a batch of `Corpus.batch` to each pair's logit: shape (pairs,).

    It predicts with the mean of both orders, so that swapping the texts changes nothing.
    """

    def __init__(self, inner: keras.Model) -> None:
        super().__init__(name="pair_model")
        self.inner = inner
        self._shapes = tuple((given.name, given.shape[1]) for given in inner.inputs)
        features = dict(self._shapes).get("overlap")
        self.overlap = Standardize(features, "overlap") if features else None
        self.built = True

    @classmethod
    def around(cls, inner: object, offered: Mapping[str, keras.KerasTensor]) -> "PairModel":
        given = getattr(inner, "inputs", None) if isinstance(inner, keras.Model) else None
        if not given or not {each.name for each in given} <= offered.keys():
            raise AnasError(f"build must return a keras.Model whose inputs are among {', '.join(offered)}.")
        shapes = [each.shape for each in inner.outputs]  # type: ignore[attr-defined]
        if shapes not in ([(None,)], [(None, 1)]):
            raise AnasError(f"the model must give one logit for each pair, but its outputs are {shapes}.")
        return cls(inner)

    @property
    def batch_inputs(self) -> list[str]:
        """The arrays of a batch that it reads."""
        kinds = {name.partition("_")[2] for name, _ in self._shapes}
        each_side = ["vectors", "tokens"] if "words" in kinds else []
        if "sentence_vectors" in kinds:
            each_side.append("sentence_vectors")
        names = [f"{side}_{name}" for side in SIDES for name in each_side]
        return [*names, "overlap"] if self.overlap else names

    def call(self, batch: dict[str, Tensor], training: bool = False) -> Tensor:
        batch = with_word_rows(batch)
        logits = []
        for order in [SIDES] if training else [SIDES, SIDES[::-1]]:
            inputs = [self._input(batch, name, size, order) for name, size in self._shapes]
            structured = keras.tree.pack_sequence_as(self.inner.input, inputs)
            logits += keras.tree.flatten(self.inner(structured, training=training))
        return ops.reshape(sum(logits) / len(logits), (-1,))

    def _input(self, batch: dict[str, Tensor], name: str, size: int, order: tuple[str, ...]) -> Tensor:
        if self.overlap and name == "overlap":
            return self.overlap(batch[name])
        place, _, kind = name.partition("_")
        side = order[SIDES.index(place)]
        if kind != "words":
            return batch[f"{side}_{kind}"]
        # One length for all texts, so that no answer depends on the other pairs of its batch.
        words = ops.take(batch[f"{side}_vectors"], batch[f"{side}_tokens"], axis=0)
        padded = ops.pad(words, [(0, 0), (0, size), (0, 0)])[:, :size]
        return ops.reshape(padded, (-1, size, words.shape[2]))

    def get_config(self) -> dict[str, Any]:
        return {"inner": keras.saving.serialize_keras_object(self.inner)}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "PairModel":
        return cls(keras.saving.deserialize_keras_object(config["inner"]))
