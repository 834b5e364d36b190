"""Trained weights to a `.keras` file, and to an `.onnx` file with the `.npy` table that feeds it."""

import io
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnxruntime
import tensorflow as tf
import tf2onnx

from anas.features.batches import Batch, make_batch
from anas.features.corpus import Corpus
from anas.features.word_table import WordTable
from anas.jobs import Export
from anas.network import plain
from anas.network.builder import Network
from anas.network.checkpoint import restored
from anas.network.layers import Pass
from anas.network.learner import batch_signature

OPSET = 17


def export(job: Export, corpus: Corpus) -> dict[str, bytes]:
    """The files by suffix."""
    network = restored(job.network, corpus.sizes)
    table = _word_table(network, corpus)
    words = table.lookup(corpus.texts.ranks, corpus.table[corpus.texts.ranks == 0])

    def folded_batch(count: int) -> Batch:
        return make_batch(corpus.texts, corpus.validation[:count], compared=network.compares) | {
            "words": words
        }

    folded = _without_batch_normalization(network)
    signature = batch_signature({name: each for name, each in folded_batch(1).items() if each.size})
    if "words" in signature:
        signature["words"] = tf.TensorSpec([len(words), None, words.shape[2]], name="words")
    forward = tf.function(
        lambda batch: {"logit": folded(batch)}, input_signature=[signature], autograph=False
    )
    graph = tf2onnx.convert.from_function(forward, [signature], opset=OPSET)[0].SerializeToString()

    # tf2onnx logs what it cannot convert and carries on, so only running its graph shows that it works.
    session = onnxruntime.InferenceSession(graph, providers=["CPUExecutionProvider"])
    for count in (1, 64):
        batch = folded_batch(count)
        [exported] = session.run(None, {given.name: batch[given.name] for given in session.get_inputs()})
        expected = np.asarray(network(corpus.batch(corpus.validation[:count], compared=network.compares)))
        # The tolerance admits a GPU's reduced-precision matrix products.
        if not np.allclose(exported, expected, rtol=0.01, atol=0.02):
            raise ArithmeticError(f"ONNX and Keras differ by {np.abs(exported - expected).max():.3g}")

    np.save(rows := io.BytesIO(), table.rows)
    with tempfile.TemporaryDirectory() as folder:
        network.save(path := Path(folder, "network.keras"))
        return {".keras": path.read_bytes(), ".onnx": graph, ".npy": rows.getvalue()}


def _word_table(network: Network, corpus: Corpus) -> WordTable:
    dimensions, ranked, _ = corpus.sizes
    if not network.reader:
        return WordTable(np.zeros((0, dimensions + 1 + ranked, 0), np.float32))
    vectors = np.zeros((1 + ranked, dimensions), np.float32)
    vectors[corpus.texts.ranks] = corpus.table
    vectors[0] = 0
    tables = []
    for encoder in network.reader.encoders:
        rows = np.array(encoder.project(vectors, np.arange(len(vectors)), Pass()) + encoder.bias)
        tables.append(np.concatenate([encoder.kernel.numpy(), rows[:1], np.maximum(rows[1:], 0)]))
    return WordTable(np.array(tables))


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
