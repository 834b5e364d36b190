"""A Keras model as a `.keras` file, and as an ONNX graph that is checked against it."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np
from numpy.typing import NDArray

from anas.features.batches import Batch
from anas.model.scorer import open_graph

OPSET = 17

Sample = tuple[Batch, Batch]
"""The same pairs twice: as the graph takes them, and as the Keras model does."""


def keras_file(model: keras.Model) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.keras")
        model.save(path)
        return path.read_bytes()


def batch_signature(example: Batch) -> dict[str, Any]:
    """Any number of pairs, words and tokens; only the sizes of vectors are fixed."""
    import tensorflow as tf

    def shape(name: str, array: NDArray[Any]) -> list[int | None]:
        if name == "words":
            return [len(array), None, array.shape[2]]
        free = array.ndim if array.dtype == np.int32 or name == "same" else array.ndim - 1
        return [*[None] * free, *array.shape[free:]]

    return {name: tf.TensorSpec(shape(name, array), array.dtype, name) for name, array in example.items()}


def to_onnx(forward: Callable[[Any], Any], example: Batch) -> bytes:
    """The graph takes arrays like those of `example`, under their names. It needs TensorFlow."""
    import tensorflow as tf
    import tf2onnx

    signature = batch_signature({name: each for name, each in example.items() if each.size})
    traced = tf.function(
        lambda batch: {"logit": forward(batch)}, input_signature=[signature], autograph=False
    )
    graph: bytes = tf2onnx.convert.from_function(traced, [signature], opset=OPSET)[0].SerializeToString()
    return graph


def checked(graph: bytes, model: keras.Model, samples: Sequence[Sample]) -> bytes:
    """tf2onnx logs what it cannot convert and carries on, so only running a graph shows that it works."""
    session = open_graph(graph, "the exported graph")
    for for_graph, for_keras in samples:
        [exported] = session.run(None, {given.name: for_graph[given.name] for given in session.get_inputs()})
        expected = np.asarray(model(for_keras))
        # The tolerance admits a GPU's reduced-precision matrix products.
        if not np.allclose(exported, expected, rtol=0.01, atol=0.02):
            raise ArithmeticError(f"ONNX and Keras differ by {np.abs(exported - expected).max():.3g}")
    return graph
