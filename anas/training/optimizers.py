"""What both learners know of Adam and of Muon (Jordan et al., 2024)."""

from keras import ops

from anas.families.networks.architecture.network import Network
from anas.families.networks.architecture.plain import Tensor

BETA_1, BETA_2, ADAM_EPSILON = 0.9, 0.999, 1e-7
MUON_MOMENTUM = 0.95
_POLYNOMIAL = 3.4445, -4.7750, 2.0315
_ROUNDS = 5


def muon_places(network: Network) -> list[int]:
    """Which trainable weights Muon moves: the hidden layers' kernels."""
    return [
        place
        for place, weight in enumerate(network.trainable_weights)
        if network.blueprint.optimizer == "muon"
        and weight.name == "kernel"
        and not weight.path.endswith(("verdict/kernel", "attention/kernel"))
    ]


def muon_step(speed: Tensor, gradient: Tensor) -> tuple[Tensor, Tensor]:
    """The new speed, and the direction of descent."""
    speed = MUON_MOMENTUM * speed + gradient
    return speed, orthogonalised(MUON_MOMENTUM * speed + gradient)


def orthogonalised(momentum: Tensor) -> Tensor:
    """With all singular values alike, and about as large as a step of Adam, so that one rate serves both."""
    matrix = momentum * ops.rsqrt(ops.sum(ops.square(momentum)) + 1e-20)
    linear, cubic, quintic = _POLYNOMIAL
    for _ in range(_ROUNDS):
        gram = ops.matmul(ops.transpose(matrix), matrix)
        matrix = linear * matrix + ops.matmul(matrix, cubic * gram + quintic * ops.matmul(gram, gram))
    return matrix * (0.2 * ops.sqrt(ops.cast(ops.maximum(*ops.shape(matrix)), "float32")))
