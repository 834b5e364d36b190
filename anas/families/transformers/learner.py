"""Adam on all of a transformer's trained weights as one vector, traced once for batches of every shape."""

import math
import time
from collections.abc import Callable
from functools import cache

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray

from anas.families.transformers.compiling import Compiled, split, splits_batches, value_and_gradient
from anas.families.transformers.frozen_cache import FrozenCache
from anas.families.transformers.losses import LABELS, loss
from anas.families.transformers.network import PairTransformer
from anas.features.batches import Batch
from anas.features.pieces import PADDING, PieceRow
from anas.training.backend import ON_JAX, Tensor, multiplies_bfloat16, on_gpu

BETA_1 = 0.9
BETA_2 = 0.99
EPSILON = 1e-8
RATES = {"marks": 5.0, "gate": 30.0, "scale": 10.0, "shift": 10.0, "words": 0.5}
"""Times the learning rate. These few numbers have far to go in few steps; word vectors must stay near."""
LENGTH_STEP = 32 if ON_JAX else 8
"""Rows are padded to a multiple of this. For each shape JAX compiles anew, and oneDNN keeps 20 MB of code."""
MOST_VALUES = 1_200_000
"""The most outputs of the trained layers in one part of a batch. Each holds 200 bytes until its gradient."""


class AdapterLearner:
    def __init__(self, network: PairTransformer, loss_name: str, beat: Callable[[], None]) -> None:
        self.network = network
        self._loss_name = loss_name
        # JAX would compile the fixed weights in as constants. TensorFlow reads them faster where they lie.
        self._passed = list(network.fixed.values()) if ON_JAX else []
        design = network.design
        values_a_piece = design.model.backbone.width * (design.layers - design.frozen)
        self._most_pieces = MOST_VALUES / values_a_piece
        rates = [
            np.full(math.prod(weight.shape), RATES.get(name.split("/")[-1], 1), np.float32)
            for name, weight in network.trained.items()
        ]
        self._rates = ops.convert_to_tensor(np.concatenate(rates))
        self._run_gradient = Compiled(self._gradient)
        self._run_update = Compiled(self._update)
        self._run_outputs = Compiled(self._outputs)
        self._run_slopes = Compiled(self._slopes)
        self._run_frozen = Compiled(self._frozen_layers)
        self.cache = FrozenCache(design)
        self.restart(beat)

    def restart(self, beat: Callable[[], None]) -> None:
        """Begin a training from the network's present weights. What has been traced is kept."""
        self._beat = beat
        self._steps = 0
        first = [weight.numpy().ravel() for weight in self.network.trained.values()]
        self._weights = ops.convert_to_tensor(np.concatenate(first))
        self._moments = [ops.zeros_like(self._weights)] * 2

    def step(self, batch: Batch, targets: NDArray[np.float32], learning_rate: float) -> float:
        self._steps += 1
        rate = learning_rate * math.sqrt(1 - BETA_2**self._steps) / (1 - BETA_1**self._steps)
        value, gradient = self._loss_and_gradient(self._inputs(batch) | {"targets": targets})
        held = self._weights, *self._moments, self._rates, np.float32(rate)
        [(self._weights, *self._moments)] = self._run_update(held, [{"gradient": gradient}])
        return value

    def average(self, share: float) -> None:
        raise NotImplementedError("a transformer's recipe has no averaging")

    def predict(self, batch: Batch) -> NDArray[np.float32]:
        # Scoring the validation pairs can take minutes.
        self._beat()
        return self._answers(split(self._inputs(batch)))["logits"]

    def checkpoint(self) -> bytes:
        return np.asarray(self._weights).tobytes()

    def named(self, weights: Tensor) -> dict[str, Tensor]:
        """The parts of a vector such as a checkpoint's."""
        shapes = {name: weight.shape for name, weight in self.network.trained.items()}
        parts = ops.split(weights, np.cumsum([math.prod(shape) for shape in shapes.values()])[:-1].tolist())
        return {name: ops.reshape(part, shapes[name]) for name, part in zip(shapes, parts, strict=True)}

    @property
    def _fixed(self) -> list[Tensor]:
        return [weight.value for weight in self._passed]

    def _loss_and_gradient(self, inputs: Batch) -> tuple[float, Tensor]:
        """Those of a whole batch, worked out part by part."""
        parts = split(inputs, self._most_pieces)
        held = self._weights, self._fixed
        if self._loss_name == "cross-entropy" or not splits_batches():
            rows = len(inputs["targets"])
            parts = [part | {"share": np.array(len(part["targets"]) / rows, np.float32)} for part in parts]
            values, gradients = zip(*self._run_gradient(held, parts), strict=True)
            return float(sum(values)), sum(gradients)

        # This loss compares pairs across the parts. So a first pass finds its slope by each output.
        labels = {name: inputs[name] for name in LABELS}
        [(value, slopes)] = self._run_slopes((), [labels | self._answers(parts)])
        ends = np.cumsum([len(part["targets"]) for part in parts])
        for name, values in slopes.items():
            for part, own in zip(parts, np.split(np.asarray(values), ends[:-1]), strict=True):
                part[f"{name}_slopes"] = own
        return float(value), sum(gradient for _, gradient in self._run_gradient(held, parts))

    def _answers(self, parts: list[Batch]) -> Batch:
        """The outputs for all parts, one after another."""
        inputs = [{name: part[name] for name in part.keys() - LABELS} for part in parts]
        outputs = self._run_outputs((self._weights, self._fixed), inputs)
        return {name: np.concatenate([each[name] for each in outputs]) for name in outputs[0]}

    def _inputs(self, batch: Batch) -> Batch:
        # On a GPU the output would have to cross to the host and back.
        if on_gpu() or not self.network.design.frozen:
            return _shaped(batch)
        inputs = batch | {"frozen_output": self.cache.output(batch, self._frozen_output)}
        del inputs["words"]
        return _shaped(inputs)

    def _frozen_output(self, batch: Batch) -> NDArray[np.float32]:
        return np.concatenate(self._run_frozen(self._fixed, split(_shaped(batch))))

    def _frozen_layers(self, fixed: list[Tensor], batch: Batch) -> Tensor:
        with keras.StatelessScope(list(zip(self._passed, fixed, strict=True))):
            return self.network.frozen_output(batch)

    def _outputs(self, held: tuple[Tensor, list[Tensor]], batch: Batch) -> dict[str, Tensor]:
        """Each pair's `logits` and, unless rows are joint, the `vectors` of its two texts."""
        weights, fixed = held
        variables = [*self.network.trained.values(), *self._passed]
        with keras.StatelessScope() as scope:
            for update in zip(variables, [*self.named(weights).values(), *fixed], strict=True):
                scope.add_update(update)
            logits, vectors = self.network.answer(batch)
        if vectors is None:
            return {"logits": logits}
        by_side = ops.reshape(vectors, (2, -1, self.network.design.model.dimensions))
        return {"logits": logits, "vectors": ops.transpose(by_side, (1, 0, 2))}

    def _slopes(self, held: tuple[()], batch: Batch) -> tuple[Tensor, dict[str, Tensor]]:
        """The loss of the outputs in the batch, and its gradient by them."""
        outputs = {name: batch[name] for name in batch.keys() - LABELS}
        return value_and_gradient(lambda outputs: loss(self._loss_name, outputs, batch), outputs)

    def _gradient(self, held: tuple[Tensor, list[Tensor]], part: Batch) -> tuple[Tensor, Tensor]:
        """A part's `share` of the loss, or else its outputs times their slopes, with the gradient of that."""
        weights, fixed = held

        def objective(weights: Tensor) -> Tensor:
            outputs = self._outputs((weights, fixed), part)
            if "share" in part:
                return part["share"] * loss(self._loss_name, outputs, part)
            return sum(ops.sum(values * part[f"{name}_slopes"]) for name, values in outputs.items())

        return value_and_gradient(objective, weights)

    def _update(self, held: tuple[Tensor, ...], batch: Batch) -> tuple[Tensor, ...]:
        """The weights and the two moments after a step against the batch's `gradient`."""
        weights, first_moment, second_moment, rates, rate = held
        gradient = batch["gradient"]
        gradient *= ops.rsqrt(ops.maximum(ops.sum(ops.square(gradient)), 1.0))
        first_moment = BETA_1 * first_moment + (1 - BETA_1) * gradient
        second_moment = BETA_2 * second_moment + (1 - BETA_2) * ops.square(gradient)
        update = rate * rates * first_moment / (ops.sqrt(second_moment) + EPSILON)
        return weights - update, first_moment, second_moment


@cache
def fastest_products() -> str:
    """bfloat16 where this device multiplies it clearly faster, as recent GPUs and processors do."""
    if not on_gpu():
        # On a processor, JAX is slower in bfloat16 than in float32.
        return "bfloat16" if not ON_JAX and multiplies_bfloat16() else "float32"

    def seconds(dtype: str) -> float:
        matrix = ops.ones((4096, 4096), dtype)  # A GPU shows its speed only on large ones.
        times = []
        for _ in range(5):
            before = time.perf_counter()
            np.asarray(ops.matmul(matrix, matrix)[0])
            times.append(time.perf_counter() - before)
        return min(times)

    return "bfloat16" if seconds("bfloat16") < 0.6 * seconds("float32") else "float32"


def _shaped(batch: Batch) -> Batch:
    more = -batch["sides"].shape[1] % LENGTH_STEP
    if not more:
        return batch
    return batch | {
        name: np.pad(
            batch[name],
            [(0, more * (axis == 1)) for axis in range(batch[name].ndim)],
            constant_values=PADDING if name == "sides" else 0,
        )
        for name in batch.keys() & {"words", "frozen_output", "slots", *PieceRow._fields}
    }
