"""A sentence model that is published as weights alone, in the ONNX form that a frozen encoder needs."""

import hashlib
import json
from pathlib import Path

from anas.data.cache import cache_folder
from anas.data.pretrained.folder import Pretrained
from anas.errors import AnasError
from anas.tools.files import replacing

VERSION = 2
"""Of the conversion, so that the cache never serves an earlier one."""
MOST_BYTES_WITHOUT_WEIGHTS = 50_000_000


def as_encoder(path: Path) -> Path:
    """`path` itself if it has a whole graph or no weights, else the converted model in the cache."""
    if not (path / "model.safetensors").is_file() or any(map(_has_its_weights, path.glob("**/model.onnx"))):
        return path
    model = Pretrained.open(path)
    if model.labels:
        raise AnasError(
            f"{model.pipeline.name} is no sentence encoder: it is a classifier of {', '.join(model.labels)}."
        )
    folder = cache_folder() / "encoders" / _stamp(path)
    if not folder.exists():
        graph = _graph(model)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with replacing(folder) as scratch:
            scratch.mkdir()
            (scratch / "model.onnx").write_bytes(graph)
            (scratch / "tokenizer.json").write_bytes(model.tokenizer)
            settings = {
                "sentence_bert_config.json": {"max_seq_length": model.most_tokens},
                "config_sentence_transformers.json": {"prompts": {"query": model.pipeline.prompt}},
            }
            for name, content in settings.items():
                (scratch / name).write_text(json.dumps(content), encoding="utf-8")
    return folder


def _has_its_weights(graph: Path) -> bool:
    """A large model keeps them in a file beside its graph, such as model.onnx_data."""
    if graph.stat().st_size > MOST_BYTES_WITHOUT_WEIGHTS:
        return True
    import onnx
    from google.protobuf.message import DecodeError

    try:
        weights = onnx.load(graph, load_external_data=False).graph.initializer
    except DecodeError:
        return False
    return not any(map(onnx.external_data_helper.uses_external_data, weights))


def _stamp(folder: Path) -> str:
    """It changes when any of the model's files does."""
    files = sorted([folder / "model.safetensors", *folder.glob("*.json"), *folder.glob("*_Pooling/*.json")])
    facts = [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return hashlib.sha256(repr((VERSION, facts)).encode()).hexdigest()[:16]


def _graph(model: Pretrained) -> bytes:
    from anas.data.pretrained.graph import Graph

    graph = Graph(model, model.weights(model.layers))
    pieces, present = graph.texts(model.table(), model.layers)
    pooling = model.pipeline.pooling or "mean"
    if pooling == "mean":
        return graph.finished({"last_hidden_state": (pieces, ["rows", "length", model.width])})
    pooled = graph.pooled(pieces, present, pooling)
    return graph.finished({"sentence_embedding": (pooled, ["rows", model.width])})
