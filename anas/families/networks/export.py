"""Trained weights to a `.keras` file, and to an `.onnx` file with the `.npy` table that feeds it."""

import io
import tempfile
from pathlib import Path

import keras
import numpy as np
from numpy.typing import NDArray

from anas.dataset.corpus import Corpus
from anas.families.networks.architecture.layers import Pass
from anas.families.networks.architecture.network import Network
from anas.features.batches import make_batch, with_vectors
from anas.features.feeder import Feeder
from anas.features.texts import TokenizedTexts
from anas.features.word_table import WordTable
from anas.runs.jobs import Trained
from anas.training.backend import ON_JAX
from anas.training.checkpoint import restored


def export(trained: Trained, corpus: Corpus) -> dict[str, bytes]:
    """The files by suffix. On JAX there is no `.onnx`."""
    network = restored(trained, corpus.sizes)
    table = _word_table(network, corpus)
    np.save(rows := io.BytesIO(), table.rows)
    with tempfile.TemporaryDirectory() as folder:
        network.save(path := Path(folder, "network.keras"))
        files = {".keras": path.read_bytes(), ".npy": rows.getvalue()}
    if not ON_JAX:
        files[".onnx"] = _graph(network, table, corpus.texts, corpus.table, corpus.validation[:64])
    return files


def missing_graph(folder: Path, name: str, feeder: Feeder) -> bytes:
    """The `.onnx` file for a member of a model folder, checked on texts of its own vocabulary."""
    words, random = feeder.featurizer.words[:1000], np.random.default_rng(0)
    texts = [" ".join(random.choice(words, length)) for length in random.integers(1, 20, 128)]
    prepared = feeder.prepare(list(zip(texts[::2], texts[1::2], strict=True)))
    network, table = keras.saving.load_model(folder / f"{name}.keras"), WordTable.load(folder / f"{name}.npy")
    return _graph(
        network, table, prepared.texts, feeder.featurizer.vectors_of(prepared.words), prepared.pairs
    )


def _graph(
    network: Network,
    table: WordTable,
    texts: TokenizedTexts,
    vectors: NDArray[np.float32],
    pairs: NDArray[np.integer],
) -> bytes:
    from anas.training.export import to_onnx

    words = table.lookup(texts.ranks, vectors[texts.ranks == 0])
    batches = [make_batch(texts, some, compared=network.compares) for some in (pairs[:1], pairs)]
    return to_onnx(
        network, [(batch | {"words": words}, with_vectors(batch, vectors, texts.ranks)) for batch in batches]
    )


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
