"""Trained weights to a `.keras` and an `.onnx` file."""

import tempfile
from pathlib import Path

import numpy as np
import onnxruntime
import tensorflow as tf
import tf2onnx

from anas.features.corpus import Corpus
from anas.jobs import Export
from anas.network.builder import Network
from anas.network.checkpoint import restore
from anas.network.learner import batch_signature

OPSET = 17


def export(job: Export, corpus: Corpus) -> dict[str, bytes]:
    """The files by suffix."""
    network = Network(job.blueprint, corpus.dimensions)
    restore(network, job.checkpoint)
    signature = [batch_signature(corpus.batch(corpus.validation[:1]))]
    forward = tf.function(lambda batch: {"logit": network(batch)}, input_signature=signature, autograph=False)
    graph = tf2onnx.convert.from_function(forward, signature, opset=OPSET)[0].SerializeToString()
    _verify(graph, network, corpus)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "network.keras")
        network.save(path)
        return {".keras": path.read_bytes(), ".onnx": graph}


def _verify(graph: bytes, network: Network, corpus: Corpus) -> None:
    """tf2onnx logs what it cannot convert and carries on, so only running its graph shows that it works."""
    session = onnxruntime.InferenceSession(graph, providers=["CPUExecutionProvider"])
    for count in (1, 64):
        batch = corpus.batch(corpus.validation[:count])
        exported, expected = session.run(None, batch)[0], np.asarray(network(batch))
        # The tolerance admits a GPU's reduced-precision matrix products.
        if not np.allclose(exported, expected, rtol=0.01, atol=0.02):
            raise ArithmeticError(f"ONNX and Keras differ by {np.abs(exported - expected).max():.3g}")
