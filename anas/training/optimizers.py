"""Adam, and Muon (Jordan et al., 2024) for the hidden layers' kernels."""

from collections.abc import Sequence

import keras
from keras import ops

from anas.training.backend import Product, Tensor
from anas.training.recipe import Recipe

BETA_1 = 0.9
BETA_2 = 0.999
ADAM_EPSILON = 1e-7
MUON_MOMENTUM = 0.95
_POLYNOMIAL = 3.4445, -4.7750, 2.0315
_ROUNDS = 5


def optimizer_for(model: keras.Model, recipe: Recipe) -> keras.Optimizer:
    """The weight decay is decoupled, and spares vectors."""
    weights = model.trainable_weights
    by_muon = [weights[place] for place in muon_places(model, recipe)]
    optimizer = AdamWithMuon(by_muon, recipe.learning_rate, recipe.weight_decay or None)
    optimizer.exclude_from_weight_decay(var_list=[weight for weight in weights if len(weight.shape) < 2])
    return optimizer


def muon_places(model: keras.Model, recipe: Recipe) -> list[int]:
    """Which trainable weights Muon moves: the kernels of layers with more than one output."""
    return [
        place
        for place, weight in enumerate(model.trainable_weights)
        if recipe.optimizer == "muon"
        and weight.name == "kernel"
        and len(weight.shape) == 2
        and weight.shape[1] > 1
    ]


class AdamWithMuon(keras.optimizers.Adam):
    def __init__(
        self, by_muon: Sequence[keras.Variable], learning_rate: float, weight_decay: float | None
    ) -> None:
        super().__init__(learning_rate, BETA_1, BETA_2, ADAM_EPSILON, weight_decay=weight_decay)
        self._by_muon = frozenset(map(self._var_key, by_muon))

    def update_step(self, gradient: Tensor, variable: keras.Variable, learning_rate: Tensor) -> None:
        if self._var_key(variable) not in self._by_muon:
            super().update_step(gradient, variable, learning_rate)
            return
        stored = self._momentums[self._get_variable_index(variable)]
        speed, direction = muon_step(stored, gradient)
        self.assign(stored, speed)
        self.assign_sub(variable, learning_rate * direction)


def muon_step(speed: Tensor, gradient: Tensor, product: Product = ops.matmul) -> tuple[Tensor, Tensor]:
    """The new speed, and the direction of descent."""
    speed = MUON_MOMENTUM * speed + gradient
    return speed, orthogonalised(MUON_MOMENTUM * speed + gradient, product)


def orthogonalised(momentum: Tensor, product: Product = ops.matmul) -> Tensor:
    """With all singular values alike, and about as large as a step of Adam, so that one rate serves both."""
    matrix = momentum * ops.rsqrt(ops.sum(ops.square(momentum)) + 1e-20)
    linear, cubic, quintic = _POLYNOMIAL
    for _ in range(_ROUNDS):
        gram = product(ops.transpose(matrix), matrix)
        matrix = linear * matrix + product(matrix, cubic * gram + quintic * product(gram, gram))
    return matrix * (0.2 * ops.sqrt(ops.cast(ops.maximum(*ops.shape(matrix)), "float32")))
