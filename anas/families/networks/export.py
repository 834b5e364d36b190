"""Trained weights to a `.keras` file, and to an `.onnx` file with the `.npy` table that feeds it."""

import io
from pathlib import Path

import keras
import numpy as np
from numpy.typing import NDArray

from anas.dataset.corpus import Corpus
from anas.families.networks.architecture.layers import Pass
from anas.families.networks.architecture.network import Network
from anas.families.networks.base import NetworkSettings
from anas.families.networks.folding import without_batch_normalization
from anas.features.batches import SIDES, Batch, make_batch, with_vectors
from anas.features.feeder import Prepared
from anas.features.texts import TokenizedTexts
from anas.features.word_table import WordTable
from anas.training.backend import ON_JAX
from anas.training.checkpoint import restore
from anas.training.export import checked, keras_file, to_onnx


def export(settings: NetworkSettings, checkpoint: bytes, corpus: Corpus) -> dict[str, bytes]:
    network = Network(settings, corpus.sizes)
    restore(network, checkpoint)
    table = _word_table(network, corpus)
    rows = io.BytesIO()
    np.save(rows, table.rows)
    files = {".keras": keras_file(network), ".npy": rows.getvalue()}
    if not ON_JAX:
        files[".onnx"] = _graph(network, table, corpus.texts, corpus.table, corpus.validation[:64])
    return files


def missing_graph(member: Path, prepared: Prepared) -> bytes:
    network = keras.saving.load_model(member.with_suffix(".keras"))
    table = WordTable.load(member.with_suffix(".npy"))
    return _graph(network, table, prepared.texts, prepared.vectors, prepared.pairs)


def _graph(
    network: Network,
    table: WordTable,
    texts: TokenizedTexts,
    vectors: NDArray[np.float32],
    pairs: NDArray[np.integer],
) -> bytes:
    """It takes its words ready projected."""

    def sample(some: NDArray[np.integer]) -> tuple[Batch, Batch]:
        """With its own words alone, since those of a large corpus take hundreds of megabytes."""
        batch = make_batch(texts, some, compared=network.compares)
        used = np.union1d(texts.ids[some[:, :2]], 0)
        names = [f"{side}_tokens" for side in SIDES]
        tokens = {name: np.searchsorted(used, batch[name]).astype(np.int32) for name in names}
        words = table.lookup(texts.ranks[used], vectors[used[texts.ranks[used] == 0]])
        return batch | tokens | {"words": words}, with_vectors(batch, vectors, texts.ranks)

    samples = [sample(pairs[:1]), sample(pairs)]
    return checked(to_onnx(without_batch_normalization(network), samples[0][0]), network, samples)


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
        tables.append(
            np.concatenate([encoder.kernel.numpy() * encoder.scale, rows[:1], np.maximum(rows[1:], 0)])
        )
    return WordTable(np.array(tables))
