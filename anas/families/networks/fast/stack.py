"""The paper's stack of blocks, trained on cached sentences by NumPy and the compiled loops alone.

Such a training has 32 steps. Building a Keras model and tracing it would take longer than they do.
"""

from itertools import pairwise

import numpy as np

from anas.families.networks.architecture.plain import EPSILON
from anas.families.networks.fast import kernels
from anas.families.networks.fast.kernels import Floats
from anas.families.networks.words import WordSettings
from anas.features.batches import SIDES, Batch
from anas.training.optimizers import ADAM_EPSILON, BETA_1, BETA_2


class StackLearner:
    """It takes the steps that `FastLearner` would. A checkpoint is that of a `Network`, less its reader."""

    def __init__(self, settings: WordSettings, momentum: float, random: np.random.Generator) -> None:
        self._settings = settings
        self._momentum = momentum
        self._random = random
        self._steps = 0
        widths = [settings.word_inputs, *[settings.units] * settings.blocks]
        shapes = [shape for block in pairwise(widths) for shape in (block, *[block[1:]] * 3)]
        shapes += [(widths[-1], 1), (1,)]
        ends = np.cumsum([np.prod(shape) for shape in shapes])
        self._values, self._gradient, *self._adam = np.zeros((4, ends[-1]), np.float32)
        self._weights, self._gradients = (
            [part.reshape(shape) for part, shape in zip(np.split(flat, ends[:-1]), shapes, strict=True)]
            for flat in (self._values, self._gradient)
        )
        for kernel in self._weights[::4]:
            random.random(dtype=np.float32, out=kernel)
            kernel[:] = (2 * kernel - 1) * (6 / sum(kernel.shape)) ** 0.5
        for gamma in self._weights[2::4]:
            gamma[:] = 1
        self._moments = np.zeros((settings.blocks, 2, settings.units), np.float32)
        self._moments[:, 1] = 1

    def step(self, batch: Batch, targets: Floats, learning_rate: float) -> float:
        rate, epsilon = np.array([self._settings.dropout, EPSILON], np.float32)[:, None]
        inputs = [_side_by_side(batch, SIDES)]
        records = []
        with np.errstate(all="ignore"):  # The trainer tells a divergence by its loss.
            for block in range(self._settings.blocks):
                kernel, *vectors = self._block(self._weights, block)
                seed = self._random.integers(2**31, size=1, dtype=np.int32)
                output, *record = kernels.finish_block(inputs[-1] @ kernel, *vectors, rate, seed, epsilon)
                inputs.append(output)
                records.append(record)
                self._moments[block] += (1 - self._momentum) * (record[1:] - self._moments[block])
            logits = self._verdict(inputs[-1])
            loss = float(np.mean(np.logaddexp(0, logits) - targets * logits))

            flow = ((1 / (1 + np.exp(-logits)) - targets) / len(targets))[:, None]
            self._gradients[-2][:] = inputs[-1].T @ flow
            self._gradients[-1][:] = flow.sum()
            for block in reversed(range(self._settings.blocks)):
                gamma = self._block(self._weights, block)[2]
                above = self._weights[4 * block + 4]
                for_kernel, *for_vectors = self._block(self._gradients, block)
                flow, *found = kernels.finish_block_gradient(
                    flow @ above.T, *records[block], gamma, rate, epsilon
                )
                np.matmul(inputs[block].T, flow, out=for_kernel)
                for stored, gradient in zip(for_vectors, found, strict=True):
                    stored[:] = gradient
        self._steps += 1
        size = learning_rate * (1 - BETA_2**self._steps) ** 0.5 / (1 - BETA_1**self._steps)
        dials = np.array([size, BETA_1, BETA_2, ADAM_EPSILON], np.float32)
        kernels.adam(self._values, self._gradient, *self._adam, dials)
        return loss

    def average(self, share: float) -> None:
        raise NotImplementedError("the paper's space has no averaging")

    def predict(self, batch: Batch) -> Floats:
        orders = [SIDES, SIDES[::-1]] if self._settings.is_symmetric else [SIDES]
        values = np.concatenate([_side_by_side(batch, order) for order in orders])
        with np.errstate(all="ignore"):
            for block, (mean, variance) in enumerate(self._moments):
                kernel, bias, gamma, beta = self._block(self._weights, block)
                scale = gamma / np.sqrt(variance + EPSILON)
                values = values @ kernel
                np.maximum(values, -bias, out=values)
                values *= scale
                values += beta + (bias - mean) * scale
            return np.asarray(self._verdict(values).reshape(len(orders), -1).mean(axis=0))

    def checkpoint(self) -> bytes:
        return np.concatenate([self._values, self._moments.ravel()]).tobytes()

    def _verdict(self, values: Floats) -> Floats:
        return np.asarray(values @ self._weights[-2][:, 0] + self._weights[-1])

    @staticmethod
    def _block(arrays: list[Floats], block: int) -> list[Floats]:
        """Its kernel, bias, gamma and beta."""
        return arrays[4 * block : 4 * block + 4]


def _side_by_side(batch: Batch, order: tuple[str, ...]) -> Floats:
    return np.hstack([batch[f"{side}_sentences"][:, place] for place, side in enumerate(order)])
