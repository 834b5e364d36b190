"""A fine-tuned transformer as a model's member: an ONNX graph, its tokenizer and its settings."""

import json
from dataclasses import asdict

import numpy as np
from numpy.typing import NDArray

from anas.data.pretrained.graph import FLOAT, INTEGER, Graph
from anas.data.pretrained.operations import Weights
from anas.data.pretrained.smoothing import SAMPLE, smoothing_weights
from anas.data.pretrained.weights_file import Table
from anas.dataset.corpus import Corpus
from anas.families.transformers import forward
from anas.families.transformers.checkpoint import Checkpoint
from anas.families.transformers.design import ADAPTER_GAIN, Design
from anas.features.encoder_settings import MAX_PIECES, EncoderSettings
from anas.features.pieces import MARKS, shared_tokenizer
from anas.model.transformer_scorer import GRAPH, SETTINGS, TOKENIZER, TransformerMember
from anas.tools.memory import return_freed_memory

INT8_ERROR = 0.1
"""Of the validation logits' spread. Noise of this size lowers their correlation with the labels by 0.5%."""
FLOAT_ERROR = 0.1
"""In logits. It admits a training in bfloat16."""
FLOAT_PAIRS = 8


def export(design: Design, checkpoint: Checkpoint, corpus: Corpus) -> dict[str, bytes]:
    """In int8 if that answers as Keras did on validation pairs, else in float32."""
    pairs = [(corpus.strings[left], corpus.strings[right]) for left, right, _ in checkpoint.pairs.tolist()]

    def attempt(int8: bool, most_pairs: int | None) -> tuple[dict[str, bytes], float]:
        files = member_files(design, checkpoint.weights, checkpoint.word_ids, int8=int8)
        errors = TransformerMember(files).logits(pairs[:most_pairs]) - checkpoint.logits[:most_pairs]
        return files, float(np.sqrt(np.mean(errors**2)))

    files, error = attempt(True, None)
    if error <= INT8_ERROR * checkpoint.logits.std():
        return files
    files, error = attempt(False, FLOAT_PAIRS)
    if not error <= FLOAT_ERROR:
        raise ArithmeticError(f"ONNX and Keras differ by {error:.3g}")
    return files


def member_files(
    design: Design, trained: Weights, word_ids: NDArray[np.int64], *, int8: bool
) -> dict[str, bytes]:
    """By suffix. `trained` and `word_ids` are those of a `Checkpoint`."""
    weights = _merged(design, trained)
    table: Table = design.model.table()
    if design.words:
        table = np.require(table[:], requirements="W")
        table[word_ids] += trained["words"][1:]
    if int8:
        sample = shared_tokenizer(design.model.tokenizer).encode(SAMPLE).ids
        weights |= smoothing_weights(design.model, weights, table, design.layers, sample)
    graph = Graph(weights, int8=int8)
    settings: dict[str, object] = {"reading": asdict(design.reading), "int8": int8}
    if design.reading.layout == "alone":
        scale = float(np.exp(trained["scale"]) / trained["spread"])
        shift = float(trained["shift"] - scale * trained["centre"])
        settings |= {"scale": scale, "shift": shift}
        content = _text_graph(graph, table, design, scale, shift)
    else:
        content = _pair_graph(graph, table, design)
    return {GRAPH: content, TOKENIZER: design.model.tokenizer, SETTINGS: json.dumps(settings).encode()}


def _merged(design: Design, trained: Weights) -> Weights:
    weights = design.weights() | trained
    for name in (name.removesuffix("/down") for name in trained if name.endswith("/down")):
        change = (ADAPTER_GAIN / design.rank * trained[f"{name}/up"].T) @ trained[f"{name}/down"].T
        weights[f"{name}/kernel"] = weights[f"{name}/kernel"] + change
    return weights


def _text_graph(graph: Graph, table: Table, design: Design, scale: float, shift: float) -> bytes:
    """It has the inputs and the output of a frozen encoder. Its logits are for each two rows in turn."""
    model = design.model
    pieces, present = graph.texts(model.backbone, table, design.layers, int8=graph.int8)
    vectors = graph.apply("normalize", model.text_vectors(graph, pieces, present))
    firsts = graph.node("Slice", vectors, [0], [-1], [0], [2])
    seconds = graph.node("Slice", vectors, [1], [np.iinfo(np.int64).max], [0], [2])
    logits = graph.sum(firsts * seconds, axis=1) * scale + shift
    _drop_weights(graph)
    content = graph.finished(
        {"logit": (logits, ["pairs"]), "sentence_embedding": (vectors, ["rows", model.dimensions])}
    )
    settings = EncoderSettings(prompt=model.pipeline.prompt, most_pieces=model.pipeline.limit(MAX_PIECES))
    return content + settings.stamp


def _pair_graph(graph: Graph, table: Table, design: Design) -> bytes:
    inputs = {name: graph.input(name, INTEGER) for name in ("ids", "positions", "types", "sides")}
    inputs["marks"] = graph.input("marks", FLOAT, len(MARKS))
    inputs["words"] = graph.looked_up(inputs["ids"], table, int8=graph.int8)
    logits, _ = forward.answer(graph, design, inputs)
    _drop_weights(graph)
    return graph.finished({"logit": (logits, ["rows"])})


def _drop_weights(graph: Graph) -> None:
    """The nodes hold their own copies by now, and serialising a large model needs the room."""
    graph.weights.clear()
    return_freed_memory()
