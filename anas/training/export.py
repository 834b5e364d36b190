"""A network as an ONNX graph that takes its words ready projected."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import onnxruntime
import tensorflow as tf
import tf2onnx

from anas.families.networks.architecture import plain
from anas.families.networks.architecture.network import Network
from anas.families.networks.fast.learner import batch_signature
from anas.features.batches import Batch

OPSET = 17


def to_onnx(network: Network, samples: Sequence[tuple[Batch, Batch]]) -> bytes:
    """Each sample is the same pairs twice: with `words` for the graph, and with vectors for Keras."""
    folded, example = _without_batch_normalization(network), samples[0][0]
    signature = batch_signature({name: each for name, each in example.items() if each.size})
    if "words" in signature:
        encoders, _, width = example["words"].shape
        signature["words"] = tf.TensorSpec([encoders, None, width], name="words")
    forward = tf.function(
        lambda batch: {"logit": folded(batch)}, input_signature=[signature], autograph=False
    )
    graph: bytes = tf2onnx.convert.from_function(forward, [signature], opset=OPSET)[0].SerializeToString()

    # tf2onnx logs what it cannot convert and carries on, so only running its graph shows that it works.
    session = onnxruntime.InferenceSession(graph, providers=["CPUExecutionProvider"])
    for with_words, with_vectors in samples:
        [exported] = session.run(None, {given.name: with_words[given.name] for given in session.get_inputs()})
        expected = np.asarray(network(with_vectors))
        # The tolerance admits a GPU's reduced-precision matrix products.
        if not np.allclose(exported, expected, rtol=0.01, atol=0.02):
            raise ArithmeticError(f"ONNX and Keras differ by {np.abs(exported - expected).max():.3g}")
    return graph


def _without_batch_normalization(network: Network) -> Network:
    """The same function, with each block's normalisation folded into the Dense that follows it."""
    blueprint = network.blueprint
    if blueprint.normalization != "batch" or blueprint.residual:
        return network
    folded = Network(replace(blueprint, normalization="none"), network.sizes)
    folded.reader, folded.overlap = network.reader, network.overlap
    scale, shift = np.ones(1), np.zeros(len(([*network.blocks, network.verdict])[0].kernel.numpy()))
    for own, source in zip([*folded.blocks, folded.verdict], [*network.blocks, network.verdict], strict=True):
        kernel, bias, *normalization = source.get_weights()
        own.set_weights([kernel * scale[:, None], bias + shift @ kernel])
        if normalization:
            gamma, beta, mean, variance = normalization
            scale = gamma / np.sqrt(variance + plain.EPSILON)
            shift = beta - mean * scale
    return folded
