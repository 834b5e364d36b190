"""Opening a graph in ONNX Runtime, on the processor or on a GPU."""

import os
import sys
from contextlib import redirect_stdout
from importlib.util import find_spec
from typing import Any

import numpy as np

# ONNX Runtime reports its use to its maker unless told not to. An export runs this module without anas.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

CPU = "CPUExecutionProvider"
GPU = "CUDAExecutionProvider"

_providers = [CPU]


def use_gpu() -> bool:
    """Run the transformers that are opened from now on on a GPU. Returns whether ONNX Runtime has one.

    It is for a process that lasts and never forks: CUDA is slow to start, and unusable in a child.
    """
    import onnxruntime

    # The smallest environment that serves has no onnx, which rewrites the graphs.
    has_gpu = GPU in onnxruntime.get_available_providers() and find_spec("onnx") is not None
    _providers[:] = [GPU, CPU] if has_gpu else [CPU]
    return has_gpu


def open_session(graph: bytes, *, is_transformer: bool = False) -> Any:
    """Open a graph with one thread. Other graphs than a transformer's are too small to gain from a GPU."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # Its errors are raised too.
    # Batches run side by side instead. A session's own threads would hang the child of a fork.
    options.intra_op_num_threads = 1
    if is_transformer and GPU in _providers:
        # Where CUDA fails to start, ONNX Runtime prints why, and goes on with the processor.
        with redirect_stdout(sys.stderr):
            session = onnxruntime.InferenceSession(with_float_products(graph), options, providers=_providers)
        if GPU in session.get_providers():
            return session
    # Each of these fused kernels is slower than the two that it replaces.
    unfused = ["BiasGeluFusion", "SkipLayerNormFusion"] if is_transformer else []
    return onnxruntime.InferenceSession(graph, options, providers=[CPU], disabled_optimizers=unfused)


def with_float_products(graph: bytes) -> bytes:
    """Make an int8 graph multiply its whole numbers as floats, since CUDA has no kernel for its bytes."""
    from onnx import ModelProto, TensorProto, helper, numpy_helper

    model = ModelProto.FromString(graph)
    constants = {each.name: each for each in model.graph.initializer}
    nodes = list(model.graph.node)
    model.graph.ClearField("node")
    for node in nodes:
        if node.op_type != "MatMulInteger" or len(node.input) != 3 or node.input[1] not in constants:
            model.graph.node.append(node)
            continue
        levels, kernel, zero = node.input
        name = node.output[0]
        weights = numpy_helper.to_array(constants[kernel]).astype(np.float32)
        model.graph.initializer.append(numpy_helper.from_array(weights, f"{name}/kernel"))
        replacement = [
            helper.make_node("Cast", [levels], [f"{name}/levels"], to=TensorProto.FLOAT),
            helper.make_node("Cast", [zero], [f"{name}/zero"], to=TensorProto.FLOAT),
            helper.make_node("Sub", [f"{name}/levels", f"{name}/zero"], [f"{name}/signed"]),
            helper.make_node("MatMul", [f"{name}/signed", f"{name}/kernel"], [f"{name}/product"]),
            helper.make_node("Cast", [f"{name}/product"], [name], to=TensorProto.INT32),
        ]
        model.graph.node.extend(replacement)
    return bytes(model.SerializeToString())
