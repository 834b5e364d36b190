"""A sentence model that is published as weights alone, in the ONNX form that a frozen encoder needs."""

import hashlib
from pathlib import Path

from anas.data.cache import cache_folder
from anas.data.pretrained.folder import Pretrained
from anas.errors import AnasError
from anas.tools.files import replacing


def as_encoder(path: Path) -> Path:
    """`path` itself if it has a graph or no weights, else a folder in the cache with the model converted."""
    if not (path / "model.safetensors").is_file() or any(path.glob("**/model.onnx")):
        return path
    model = Pretrained.open(path)
    if model.labels:
        raise AnasError(f"{path} is no sentence encoder: it is a classifier of {', '.join(model.labels)}.")
    folder = cache_folder() / "encoders" / _stamp(path)
    if not folder.exists():
        graph = _graph(model)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with replacing(folder) as scratch:
            scratch.mkdir()
            (scratch / "model.onnx").write_bytes(graph)
            (scratch / "tokenizer.json").write_bytes(model.tokenizer)
    return folder


def _stamp(folder: Path) -> str:
    """It changes when any of the model's files does."""
    files = sorted([folder / "model.safetensors", *folder.glob("*.json"), *folder.glob("1_Pooling/*.json")])
    facts = [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def _graph(model: Pretrained) -> bytes:
    from anas.data.pretrained.graph import Graph

    graph = Graph(model, model.weights(model.layers))
    pieces, present = graph.texts(model.table(), model.layers)
    if model.pooling in (None, "mean"):
        return graph.finished({"last_hidden_state": (pieces, ["rows", "length", model.width])})
    pooled = graph.pooled(pieces, present, model.pooling)
    return graph.finished({"sentence_embedding": (pooled, ["rows", model.width])})
