"""A fine-tuned transformer as a model's member: an ONNX graph, its tokenizer and its settings."""

import json
from dataclasses import asdict

import numpy as np
from numpy.typing import NDArray

from anas.data.pretrained.folder import Weights
from anas.data.pretrained.graph import FLOAT, INTEGER, UNSEEN, Graph
from anas.dataset.corpus import Corpus
from anas.families.transformers.checkpoint import Checkpoint
from anas.families.transformers.design import ADAPTER_GAIN, Design
from anas.features.encoder_settings import MAX_PIECES, EncoderSettings
from anas.features.pieces import MARKS, PADDING
from anas.model.transformer_scorer import GRAPH, SETTINGS, TOKENIZER, TransformerMember

INT8_ERROR = 0.1
"""Of the validation logits' spread. Noise of this size lowers their correlation with the labels by 0.5%."""
FLOAT_ERROR, FLOAT_PAIRS = 0.1, 8
"""In logits. It admits a training in bfloat16."""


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
    weights["table"] = np.require(design.model.table(), requirements="W")
    if design.words:
        weights["table"][word_ids] += trained["words"][1:]
    scale = float(np.exp(trained["scale"]) / trained["spread"])
    line = {"scale": scale, "shift": float(trained["shift"] - scale * trained["centre"])}
    alone = design.reading.layout == "alone"
    graph = Graph(design.model, weights, int8=int8)
    settings = {"reading": asdict(design.reading), "int8": int8, **(line if alone else {})}
    return {
        GRAPH: (_text_graph if alone else _pair_graph)(graph, design, **line),
        TOKENIZER: design.model.tokenizer,
        SETTINGS: json.dumps(settings).encode(),
    }


def _merged(design: Design, trained: Weights) -> Weights:
    weights = design.weights() | trained
    for name in (name.removesuffix("/down") for name in trained if name.endswith("/down")):
        change = (ADAPTER_GAIN / design.rank * trained[f"{name}/up"].T) @ trained[f"{name}/down"].T
        weights[f"{name}/kernel"] = weights[f"{name}/kernel"] + change
    return weights


def _text_graph(graph: Graph, design: Design, scale: float, shift: float) -> bytes:
    """It has the inputs and the output of a frozen encoder. Its logits are for each two rows in turn."""
    node = graph.node
    pieces, present = graph.texts(graph.weights["table"], design.layers, int8=graph.int8)
    vectors = node("LpNormalization", graph.pooled(pieces, present, design.pooling))
    firsts, seconds = (
        node("Slice", vectors, *(np.array([each]) for each in (start, end, 0, 2)))
        for start, end in ((0, -1), (1, np.iinfo(np.int64).max))
    )
    cosines = node("ReduceSum", node("Mul", firsts, seconds), np.array([1]), keepdims=0)
    logits = node("Add", node("Mul", cosines, np.float32(scale)), np.float32(shift))
    content = graph.finished(
        {"logit": (logits, ["pairs"]), "sentence_embedding": (vectors, ["rows", design.model.width])}
    )
    pipeline = design.model.pipeline
    return content + EncoderSettings(prompt=pipeline.prompt, most_pieces=pipeline.limit(MAX_PIECES)).stamp


def _pair_graph(graph: Graph, design: Design, scale: float, shift: float) -> bytes:
    node, weights, joint = graph.node, graph.weights, design.reading.layout == "joint"
    ids, positions, types, sides = (
        graph.input(each, INTEGER) for each in ("ids", "positions", "types", "sides")
    )
    marks = graph.input("marks", FLOAT, len(MARKS))
    padding, first, second = (
        node("Cast", node("Equal", sides, np.int32(side)), to=FLOAT) for side in (PADDING, 0, 1)
    )
    across = node("Abs", node("Sub", *(node("Unsqueeze", second, np.array([1, axis])) for axis in (2, 3))))
    hidden = node("Unsqueeze", node("Mul", padding, UNSEEN), np.array([1, 2]))

    pieces = graph.embedded(graph.looked_up(ids, weights["table"], int8=graph.int8), positions, types)
    for number in range(design.layers):
        if f"{number}/marks" in weights:
            pieces = node("Add", pieces, node("MatMul", marks, weights[f"{number}/marks"]))
        bias = (
            hidden
            if joint
            else node("Sub", hidden, node("Mul", across, weights.get(f"{number}/gate", -UNSEEN)))
        )
        is_top = design.has_classifier and number == design.layers - 1
        pieces = graph.layer(pieces, number, bias, first_only=is_top)

    verdict, second_axis = weights["verdict"], np.array([1])
    if design.has_classifier:
        summary = node("Tanh", node("Squeeze", graph.dense(pieces, "pool"), second_axis))
        logits = node("MatMul", summary, verdict + scale * weights["lean"])
    elif joint:
        logits = node("MatMul", graph.pooled(pieces, node("Add", first, second), "mean"), verdict)
    else:
        both = [graph.pooled(pieces, each, design.pooling) for each in (first, second)]
        middle = node("Mul", node("Add", *both), np.float32(0.5))
        summary = node("Concat", node("Abs", node("Sub", *both)), node("Mul", *both), middle, axis=1)
        products = node("Mul", *(node("LpNormalization", each) for each in both))
        lean = node("Mul", node("ReduceSum", products, second_axis, keepdims=0), np.float32(scale))
        logits = node("Add", node("MatMul", summary, verdict), lean)
    return graph.finished({"logit": (node("Add", logits, np.float32(shift)), ["rows"])})
