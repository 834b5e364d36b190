"""The network's parts. None reads a width from its own settings while it runs, so one trace serves all."""

from dataclasses import dataclass, field
from itertools import count
from types import ModuleType

import keras
from keras import ops

from anas.dataset.corpus import Sizes
from anas.families.networks.architecture import plain
from anas.families.networks.words import WordSettings
from anas.features.overlap import MARKS
from anas.training.backend import Product, Tensor


@dataclass
class Pass:
    """How one pass through the network runs. Without a dropout `rate`, it predicts."""

    steps: ModuleType = plain
    rate: Tensor = None
    momentum: Tensor = None
    seed: Tensor = None
    product: Product = ops.matmul
    _draws: "count[int]" = field(default_factory=count)

    @property
    def learning(self) -> bool:
        return self.rate is not None

    def next_seed(self) -> Tensor:
        return ops.bitwise_xor(self.seed, next(self._draws) * 0x61C8865 % 2**31)

    def activate(self, product: Tensor, bias: Tensor, *, dropout: bool = True) -> Tensor:
        if self.learning:
            return plain.activate(product, bias, self.rate * dropout, self.next_seed())
        return ops.relu(product + bias)


class Affine(keras.Layer):
    """A Dense layer's weights, made at once."""

    def __init__(self, inputs: int, units: int, name: str, initializer: str = "glorot_uniform") -> None:
        super().__init__(name=name)
        self.kernel = self.add_weight(name="kernel", shape=(inputs, units), initializer=initializer)
        self.bias = self.add_weight(name="bias", shape=(units,), initializer="zeros")
        self.built = True

    def call(self, values: Tensor) -> Tensor:
        return ops.matmul(values, self.kernel) + self.bias

    def rectify(self, values: Tensor, run: Pass) -> Tensor:
        return run.activate(run.product(values, self.kernel), self.bias)


class WordEncoder(Affine):
    """TimeDistributed(Dense) over frozen vectors and their trainable offsets, once for each distinct word."""

    def __init__(self, settings: WordSettings, sizes: Sizes, name: str) -> None:
        super().__init__(sizes.dimensions, settings.width, name)
        self.scale = settings.word_scale
        self.offsets = None
        self.lift = None
        if settings.offsets:
            shape = sizes.ranked_words + 1, settings.offsets
            self.offsets = self.add_weight(name="offsets", shape=shape, initializer="zeros")
            shape = settings.offsets, settings.width
            self.lift = self.add_weight(name="lift", shape=shape, initializer="glorot_uniform")

    def project(self, vectors: Tensor, ranks: Tensor, run: Pass) -> Tensor:
        """(words, width), before the bias and the ReLU."""
        product = run.product(vectors, self.kernel * self.scale)
        if self.offsets is None:
            return product
        return product + run.product(run.steps.lookup(self.offsets, ranks), self.lift)


class Alignment(Affine):
    """Compares each token with the tokens of the other text that it attends to."""

    def __init__(self, width: int, name: str) -> None:
        super().__init__(3 * width + len(MARKS), width, name)
        self.focus = self.add_weight(
            name="focus", shape=(width,), initializer=keras.initializers.Constant(width**-0.5)
        )
        self.bonus = self.add_weight(name="bonus", shape=(1,), initializer=keras.initializers.Constant(2.0))

    def align(self, tokens: list[Tensor], marks: list[Tensor], same: Tensor, run: Pass) -> list[Tensor]:
        products = run.steps.align(tokens, marks, same * self.bonus, self.focus, self.kernel, run.product)
        return [run.activate(each, self.bias, dropout=False) for each in products]

    def align_max(self, tokens: list[Tensor], marks: list[Tensor], same: Tensor, run: Pass) -> list[Tensor]:
        """`align`, and the maximum over each text's tokens."""
        weights = self.focus, self.kernel, self.bias
        return list(run.steps.align_max(tokens, marks, same * self.bonus, *weights, run.product))


class Block(Affine):
    """Dense with ReLU, Dropout, then the normalisation."""

    def __init__(self, inputs: int, units: int, normalization: str, name: str) -> None:
        super().__init__(inputs, units, name)
        self.normalization = normalization
        if normalization != "none":
            self.gamma = self.add_weight(name="gamma", shape=(units,), initializer="ones")
            self.beta = self.add_weight(name="beta", shape=(units,), initializer="zeros")
        if normalization == "batch":
            self.mean = self.add_weight(name="mean", shape=(units,), initializer="zeros", trainable=False)
            self.variance = self.add_weight(
                name="variance", shape=(units,), initializer="ones", trainable=False
            )

    def transform(self, values: Tensor, run: Pass) -> Tensor:
        if self.normalization == "batch" and run.learning:
            return self._follow_batch(run.product(values, self.kernel), run)
        values = self.rectify(values, run)
        if self.normalization == "batch":
            return plain.normalize(values, self.mean, self.variance, self.gamma, self.beta)
        if self.normalization == "layer":
            centred = values - ops.mean(values, axis=1, keepdims=True)
            spread = ops.mean(ops.square(centred), axis=1, keepdims=True)
            return centred * ops.rsqrt(spread + plain.EPSILON) * self.gamma + self.beta
        return values

    def _follow_batch(self, product: Tensor, run: Pass) -> Tensor:
        output, *moments = run.steps.finish_block(
            product, self.bias, self.gamma, self.beta, run.rate, run.next_seed()
        )
        for moving, moment in zip((self.mean, self.variance), moments, strict=True):
            moving.assign(run.momentum * moving + (1 - run.momentum) * ops.stop_gradient(moment))
        return output
