"""Grown trees as an ONNX graph, which scores them without the libraries that grew them."""

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from anas.dataset.corpus import Corpus
from anas.families.trees.model import TreeEnsemble
from anas.families.trees.nodes import INPUTS, LEAST_SHARE, Nodes
from anas.features.batches import batch_with
from anas.training.export import OPSET, checked, keras_file


def export(checkpoint: bytes, corpus: Corpus) -> dict[str, bytes]:
    nodes = Nodes.from_bytes(checkpoint)
    batch = batch_with(INPUTS, corpus.texts, corpus.validation[:64])
    model = TreeEnsemble.of(nodes)
    return {".keras": keras_file(model), ".onnx": checked(_graph(nodes), model, [(batch, batch)])}


def _graph(nodes: Nodes) -> bytes:
    trees = np.searchsorted(nodes.roots, np.arange(len(nodes.values)), side="right") - 1
    firsts = nodes.roots[trees]
    leaves = nodes.is_leaf
    numbers = np.arange(len(trees)) - firsts
    children = (nodes.children - firsts[:, None]) * ~leaves[:, None]
    ensemble = {
        "nodes_treeids": trees,
        "nodes_nodeids": numbers,
        "nodes_modes": np.where(leaves, "LEAF", "BRANCH_LEQ"),
        "nodes_featureids": nodes.features,
        "nodes_values": nodes.thresholds,
        "nodes_truenodeids": children[:, 0],
        "nodes_falsenodeids": children[:, 1],
        "target_treeids": trees[leaves],
        "target_nodeids": numbers[leaves],
        "target_ids": np.zeros(leaves.sum(), int),
        "target_weights": nodes.values[leaves],
    }
    lists = {name: each.tolist() for name, each in ensemble.items()}
    steps = [
        helper.make_node("Concat", INPUTS, ["features"], axis=1),
        helper.make_node(
            "TreeEnsembleRegressor", ["features"], ["sums"], domain="ai.onnx.ml", n_targets=1, **lists
        ),
        helper.make_node("Reshape", ["sums", "flat"], ["total" if nodes.sums_to_share else "logit"]),
    ]
    constants = {"flat": np.array([-1])}
    if nodes.sums_to_share:
        values = {"least": LEAST_SHARE, "most": 1 - LEAST_SHARE, "one": 1}
        constants |= {name: np.array(value, np.float32) for name, value in values.items()}
        steps += [
            helper.make_node("Clip", ["total", "least", "most"], ["share"]),
            helper.make_node("Sub", ["one", "share"], ["rest"]),
            helper.make_node("Div", ["share", "rest"], ["odds"]),
            helper.make_node("Log", ["odds"], ["logit"]),
        ]
    graph = helper.make_graph(
        steps,
        "trees",
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, None]) for name in INPUTS],
        [helper.make_tensor_value_info("logit", TensorProto.FLOAT, [None])],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    versions = [helper.make_opsetid("", OPSET), helper.make_opsetid("ai.onnx.ml", 3)]
    return bytes(helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString())
