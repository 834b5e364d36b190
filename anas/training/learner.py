"""Training as a GPU likes it: fixed shapes under XLA, the vectors kept on the device, several steps a call.

It is also the only way on JAX.
"""

from collections.abc import Sequence
from typing import NamedTuple

import keras
import numpy as np
from keras import ops, tree
from numpy.typing import NDArray

from anas.dataset.corpus import Corpus
from anas.families.networks.architecture.layers import Pass
from anas.families.networks.architecture.network import Network
from anas.families.networks.architecture.plain import Tensor
from anas.families.networks.feed import Step
from anas.features.batches import SIDES, Batch
from anas.training.backend import compile_with_xla, differentiate
from anas.training.fixed_shapes import padded, shape_for
from anas.training.optimizers import ADAM_EPSILON, BETA_1, BETA_2, muon_places, muon_step

STEPS_A_CALL = 8


class _State(NamedTuple):
    weights: list[Tensor]
    moments: list[Tensor]
    """The weights that are not trained."""
    speeds: list[Tensor]
    spreads: list[Tensor]


class CompiledLearner:
    """Trains a copy of a network's weights, on batches that bring no vectors."""

    def __init__(
        self, network: Network, corpus: Corpus, momentum: float, random: np.random.Generator
    ) -> None:
        self.network, self.momentum, self.random = network, momentum, random
        self.steps = 0
        # Batches that are grouped by length seldom share a shape with the next.
        self.steps_a_call = 1 if network.compares else STEPS_A_CALL
        self._most_tokens = corpus.texts.ids.shape[1]
        self._words = [ops.convert_to_tensor(np.array(each)) for each in (corpus.table, corpus.texts.ranks)]
        weights, moments = (
            [ops.convert_to_tensor(weight.numpy()) for weight in kind]
            for kind in (network.trainable_weights, network.non_trainable_weights)
        )
        zeros = [ops.zeros_like(weight) for weight in weights]
        self._state = _State(weights, moments, zeros, list(zeros))
        self._averaged = weights
        self._train, self._predict = compile_with_xla(self._take_steps), compile_with_xla(self._answer)

    def train(self, steps: Sequence[Step]) -> float:
        """Returns the mean loss before the updates."""
        rows, tokens = shape_for([step.batch for step in steps], self._most_tokens)
        inputs = [
            {
                "batch": padded(batch, rows, tokens),
                "labels": np.resize(labels, rows).astype(np.float32),
                "shares": ((np.arange(rows) < len(labels)) / len(labels)).astype(np.float32),
                "rate": np.float32(rate),
                "count": np.float32(self.steps + number),
                "seed": self.random.integers(2**31, dtype=np.int32),
            }
            for number, (batch, labels, rate) in enumerate(steps, 1)
        ]
        self.steps += len(steps)
        stacked = tree.map_structure(lambda *each: np.stack(each), *inputs)
        self._state, loss = self._train(self._state, self._words, stacked)
        return float(loss) / len(steps)

    def average(self, share: float) -> None:
        both = zip(self._averaged, self._state.weights, strict=True)
        self._averaged = [old + share * (new - old) for old, new in both]

    def predict(self, batch: Batch) -> NDArray[np.float32]:
        fixed = padded(batch, *shape_for([batch], self._most_tokens))
        logits = self._predict(self._answering, self._words, fixed)
        return np.asarray(logits)[: len(batch["left_tokens"])]

    def checkpoint(self) -> bytes:
        return b"".join(np.asarray(weight).tobytes() for weight in self._answering)

    @property
    def _answering(self) -> list[Tensor]:
        averages = self.network.blueprint.averaging
        return [*(self._averaged if averages else self._state.weights), *self._state.moments]

    def _holding(self, values: list[Tensor]) -> keras.StatelessScope:
        scope = keras.StatelessScope()
        for update in zip(self.network.stored_weights, values, strict=True):
            scope.add_update(update)
        return scope

    def _answer(self, values: list[Tensor], words: list[Tensor], batch: Batch) -> Tensor:
        with self._holding(values):
            return self.network.answer(_with_vectors(batch, *words), Pass())

    def _take_steps(self, state: _State, words: list[Tensor], inputs: dict[str, Tensor]) -> Tensor:
        def take(number: Tensor, carried: tuple[_State, Tensor]) -> tuple[_State, Tensor]:
            state, loss = self._step(carried[0], words, tree.map_structure(lambda x: x[number], inputs))
            return state, carried[1] + loss

        return ops.fori_loop(0, inputs["rate"].shape[0], take, (state, ops.zeros(())))

    def _step(self, state: _State, words: list[Tensor], step: dict[str, Tensor]) -> tuple[_State, Tensor]:
        network, batch = self.network, _with_vectors(step["batch"], *words)

        def loss_of(weights: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
            with self._holding([*weights, *state.moments]):
                run = Pass(rate=network.blueprint.dropout, momentum=self.momentum, seed=step["seed"])
                logits = network.answer(batch, run)
                moments = [weight.value for weight in network.non_trainable_weights]
            return ops.sum(step["shares"] * (ops.softplus(logits) - step["labels"] * logits)), moments

        (loss, moments), gradients = differentiate(loss_of, state.weights)
        rate, muon = step["rate"], muon_places(network)
        correction = ops.sqrt(1 - BETA_2 ** step["count"]) / (1 - BETA_1 ** step["count"])
        new = _State([], moments, [], [])
        for place, (weight, gradient) in enumerate(zip(state.weights, gradients, strict=True)):
            speed, spread = state.speeds[place], state.spreads[place]
            if place in muon:
                speed, direction = muon_step(speed, gradient)
            else:
                speed = BETA_1 * speed + (1 - BETA_1) * gradient
                spread = BETA_2 * spread + (1 - BETA_2) * ops.square(gradient)
                direction = correction * speed / (ops.sqrt(spread) + ADAM_EPSILON)
            decay = network.blueprint.weight_decay * (len(weight.shape) == 2)
            new.weights.append(weight - rate * (direction + decay * weight))
            new.speeds.append(speed)
            new.spreads.append(spread)
        return new, loss


def _with_vectors(batch: dict[str, Tensor], table: Tensor, ranks: Tensor) -> dict[str, Tensor]:
    """Each token counts as a word of its own: a count of distinct ones would be no fixed shape."""
    batch = dict(batch)
    for side in SIDES:
        tokens = batch[f"{side}_tokens"]
        ids = ops.reshape(tokens, (-1,))
        batch[f"{side}_vectors"], batch[f"{side}_ranks"] = ops.take(table, ids, axis=0), ops.take(ranks, ids)
        batch[f"{side}_tokens"] = ops.reshape(ops.arange(ids.shape[0], dtype="int32"), tokens.shape)
    return batch
