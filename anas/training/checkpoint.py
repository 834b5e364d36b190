"""A checkpoint is a Keras model's weights end to end as float32: the trainable ones, then the others."""

import math

import keras
import numpy as np
from numpy.typing import NDArray


def stored_weights(model: keras.Model) -> list[keras.Variable]:
    return [*model.trainable_weights, *model.non_trainable_weights]


def pack(model: keras.Model) -> bytes:
    return b"".join(np.asarray(weight.numpy(), np.float32).tobytes() for weight in stored_weights(model))


def unpack(model: keras.Model, checkpoint: bytes | bytearray) -> dict[int, NDArray[np.float32]]:
    """Views into `checkpoint`, by the `id` of the weight that each belongs to."""
    weights = stored_weights(model)
    ends = np.cumsum([math.prod(weight.shape) for weight in weights])
    parts = np.split(np.frombuffer(checkpoint, np.float32), ends[:-1])
    return {id(weight): part.reshape(weight.shape) for weight, part in zip(weights, parts, strict=True)}


def restore(model: keras.Model, checkpoint: bytes) -> None:
    values = unpack(model, checkpoint)
    for weight in model.weights:
        weight.assign(values[id(weight)])
