"""The part of a network that turns each text of a pair into one vector."""

import keras
from keras import ops

from anas.dataset.corpus import Sizes
from anas.families.networks.architecture import plain
from anas.families.networks.architecture.layers import Affine, Alignment, Pass, WordEncoder
from anas.families.networks.words import WordSettings
from anas.features.batches import SIDES
from anas.features.overlap import MARKS, PRESENT
from anas.training.backend import Tensor


class Reader(keras.Layer):
    """Reads a pair's words. Tokens travel as one matrix for each side, (pairs * length, width).

    Stored `.keras` files hold its weights under the name of this class.
    """

    def __init__(self, settings: WordSettings, sizes: Sizes) -> None:
        super().__init__(name="reader")
        self.settings = settings
        width = settings.width
        names = ["shared"] if settings.shared_encoder else SIDES
        self.encoders = [WordEncoder(settings, sizes, f"{name}_encoder") for name in names]
        self.alignments = [Alignment(width, f"alignment_{i}") for i in range(settings.alignments)]
        rounds = max(1, settings.alignments) if settings.convolution else 0
        self.convolutions = [Affine(3 * width, width, f"convolution_{i}") for i in range(rounds)]
        self.attention = (
            Affine(width + len(MARKS), 1, "attention") if settings.pooling == "attention" else None
        )
        self.built = True

    def read(self, batch: dict[str, Tensor], order: tuple[str, ...], run: Pass) -> list[Tensor]:
        """(pairs, width) for each text. `order` says which side of the batch is taken as the first."""
        if not self.settings.reads_in_context:
            return [self._word_maximum(batch, side, place, run) for place, side in enumerate(order)]
        marks = [batch[f"{side}_marks"] for side in order]
        masks = [each[:, :, PRESENT] for each in marks]
        tokens = [self._tokens(batch, side, place, run) for place, side in enumerate(order)]
        same = batch["same"] if order == SIDES else ops.transpose(batch["same"], (0, 2, 1))
        for index, alignment in enumerate(self.alignments):
            if index and self.convolutions:
                tokens = [
                    each + self.convolutions[index].rectify(run.steps.windows(each, mask), run)
                    for each, mask in zip(tokens, masks, strict=True)
                ]
            last = index == len(self.alignments) - 1
            if last and self.settings.pooling == "max":
                return alignment.align_max(tokens, marks, same, run)
            aligned = alignment.align(tokens, marks, same, run)
            tokens = aligned if last else [sum(both) for both in zip(tokens, aligned, strict=True)]
        return [self._pool(*each, run) for each in zip(tokens, marks, strict=True)]

    def _encoder(self, place: int) -> WordEncoder:
        encoder: WordEncoder = self.encoders[place % len(self.encoders)]
        return encoder

    def _words(self, batch: dict[str, Tensor], side: str, place: int, run: Pass) -> Tensor:
        if "words" in batch:
            return batch["words"][place % len(self.encoders)]
        encoder = self._encoder(place)
        return run.activate(
            encoder.project(batch[f"{side}_vectors"], batch[f"{side}_ranks"], run), encoder.bias
        )

    def _tokens(self, batch: dict[str, Tensor], side: str, place: int, run: Pass) -> Tensor:
        """After the first convolution, if there is one."""
        words = self._words(batch, side, place, run)
        tokens = batch[f"{side}_tokens"]
        if not self.convolutions:
            return run.steps.lookup(words, ops.reshape(tokens, (-1,)))
        layer = self.convolutions[0]
        present = batch[f"{side}_marks"][:, :, PRESENT]
        seed = run.next_seed() if run.learning else None
        weights = layer.kernel, layer.bias
        return run.steps.convolve_words(words, tokens, present, *weights, run.rate, seed, run.product)

    def _word_maximum(self, batch: dict[str, Tensor], side: str, place: int, run: Pass) -> Tensor:
        tokens = batch[f"{side}_tokens"]
        if "words" in batch:
            return run.steps.gather_max(self._words(batch, side, place, run), tokens)
        encoder = self._encoder(place)
        words = encoder.project(batch[f"{side}_vectors"], batch[f"{side}_ranks"], run)
        # Bias and ReLU keep the order of values, so they can wait until the maximum is taken.
        return ops.relu(run.steps.gather_max(words, tokens) + encoder.bias)

    def _pool(self, tokens: Tensor, marks: Tensor, run: Pass) -> Tensor:
        present = marks[:, :, PRESENT]
        if self.settings.pooling == "max":
            return plain.pool_max(tokens, present)
        if self.attention:
            scores = self.attention(ops.concatenate([tokens, ops.reshape(marks, (-1, len(MARKS)))], axis=1))
            weights = plain.attend(ops.reshape(scores, ops.shape(present)), present)
        else:
            weights = present / ops.maximum(ops.sum(present, axis=1, keepdims=True), 1.0)
        return ops.sum(plain.by_text(tokens, present) * weights[:, :, None], axis=1)
