"""A checkpoint is a network's weights end to end as float32: the trainable ones, then the others."""

import math

import numpy as np
from numpy.typing import NDArray

from anas.dataset.corpus import Sizes
from anas.families.networks.architecture.network import Network
from anas.runs.jobs import Trained


def unpack(network: Network, checkpoint: bytes | bytearray) -> dict[int, NDArray[np.float32]]:
    """Views into `checkpoint`, by the `id` of the weight that each belongs to."""
    weights = network.stored_weights
    ends = np.cumsum([math.prod(weight.shape) for weight in weights])
    parts = np.split(np.frombuffer(checkpoint, np.float32), ends[:-1])
    return {id(weight): part.reshape(weight.shape) for weight, part in zip(weights, parts, strict=True)}


def restored(trained: Trained, sizes: Sizes) -> Network:
    network = Network(trained.blueprint, sizes)
    values = unpack(network, trained.checkpoint)
    for weight in network.weights:
        weight.assign(values[id(weight)])
    return network
