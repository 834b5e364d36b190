"""A sentence model that is published as weights alone, in the ONNX form that a frozen encoder needs."""

import hashlib
import json
import mmap
from pathlib import Path

from anas.data.cache import cache_folder
from anas.data.pretrained.folder import Pretrained
from anas.data.pretrained.pipeline import WEIGHTS_FILE, SentencePipeline
from anas.errors import AnasError
from anas.tools.files import replacing

VERSION = 2
"""Of the conversion, so that the cache never serves an earlier one."""
MOST_BYTES_WITHOUT_WEIGHTS = 50_000_000


def as_encoder(path: Path) -> Path:
    """Give `path` itself if it has a whole graph or no weights, else the converted model in the cache."""
    if not (path / WEIGHTS_FILE).is_file():
        return path
    if any(map(_has_its_weights, path.glob("**/model.onnx"))) and not lacks_dense_layers(path):
        return path
    model = Pretrained.open(path)
    if model.labels:
        raise AnasError(
            f"{model.pipeline.name} is no sentence encoder: it is a classifier of {', '.join(model.labels)}."
        )
    folder = cache_folder() / "encoders" / _stamp(path)
    if not folder.exists():
        graph = encoder_graph(model)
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


def encoder_graph(model: Pretrained) -> bytes:
    """Write a sentence model as an ONNX graph, with its dense weights in float32."""
    from anas.data.pretrained.graph import Graph

    backbone = model.backbone
    graph = Graph(model.weights(backbone.layers))
    pieces, present = graph.texts(backbone, model.table(), backbone.layers)
    if model.pipeline.pooling in (None, "mean") and not model.pipeline.dense:
        return graph.finished({"last_hidden_state": (pieces, ["rows", "length", backbone.width])})
    vectors = model.text_vectors(graph, pieces, present)
    return graph.finished({"sentence_embedding": (vectors, ["rows", model.dimensions])})


def lacks_dense_layers(folder: Path) -> bool:
    """Tell whether a model has dense layers after its pooling, and its published graph ends before them."""
    if not folder.is_dir() or not SentencePipeline.of_folder(folder).dense:
        return False
    # Parsing a graph would take seconds, and the names of its outputs stand in the file as they are.
    return not any(_mentions(graph, b"sentence_embedding") for graph in folder.glob("**/model.onnx"))


def _mentions(file: Path, name: bytes) -> bool:
    if not file.stat().st_size:
        return False
    with file.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.rfind(name) >= 0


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
    patterns = (WEIGHTS_FILE, "*.json", "*_Pooling/*.json", "*_Dense/*")
    files = sorted(file for pattern in patterns for file in folder.glob(pattern))
    facts = [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return hashlib.sha256(repr((VERSION, facts)).encode()).hexdigest()[:16]
