import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import TensorProto, helper, numpy_helper

import anas
from anas.data.pretrained.conversion import as_encoder
from anas.features.encoder import GRAPH_FILE, SentenceEncoder
from anas.features.sessions import CPU, GPU, use_gpu, with_float_products
from anas.index.folder import IndexFolder
from anas.model import quantisation
from anas.model.quantisation import in_int8
from tests.encoders import DIMENSIONS, write_tiny_encoder
from tests.transformers import write_tiny_transformer
from tests.transformers_reference import SENTENCE_MODELS

TEXTS = ["login fails", "export slow", "LOGIN fails", "zzzzz 99999", "the printer hangs on large files", ""]

pytestmark = pytest.mark.usefixtures("empty_cache")


@pytest.fixture
def folder(tmp_path):
    return as_encoder(write_tiny_transformer(tmp_path / "model"))


@pytest.fixture
def encoder(folder):
    return SentenceEncoder.open(folder)


def operators(encoder):
    return {node.op_type for node in onnx.ModelProto.FromString(encoder.graph).graph.node}


def least_cosine(one, other):
    return np.sum(one.encode(TEXTS) * other.encode(TEXTS), axis=1).min()


@pytest.mark.parametrize("name", SENTENCE_MODELS)
def test_an_encoder_in_int8_keeps_its_vectors(name, tmp_path):
    encoder = SentenceEncoder.open(
        as_encoder(write_tiny_transformer(tmp_path / name, **SENTENCE_MODELS[name]))
    )
    quantised = in_int8(encoder)
    assert "MatMulInteger" in operators(quantised) and quantised.digest != encoder.digest
    assert least_cosine(quantised, encoder) > 0.99


def test_a_graph_of_an_old_opset_that_lists_its_weights_as_inputs_is_quantised(tmp_path):
    path = write_tiny_encoder(tmp_path / "old") / "model.onnx"
    model = onnx.load(path)
    kernel = np.random.default_rng(1).normal(size=(DIMENSIONS, DIMENSIONS)).astype(np.float32)
    del model.graph.node[1:]
    model.graph.node.append(helper.make_node("MatMul", ["pieces", "kernel"], ["last_hidden_state"]))
    model.graph.initializer.append(numpy_helper.from_array(kernel, "kernel"))
    model.graph.input.append(helper.make_tensor_value_info("kernel", TensorProto.FLOAT, kernel.shape))
    model.opset_import[0].version = 11
    onnx.save(model, path)
    encoder = SentenceEncoder.open(path)
    quantised = in_int8(encoder)
    assert "MatMul" not in operators(quantised) and least_cosine(quantised, encoder) > 0.99


def test_a_vector_does_not_depend_on_its_batch(encoder):
    quantised = in_int8(encoder)
    together = quantised.encode(TEXTS)
    quantised.forget()
    np.testing.assert_allclose([quantised.encode([text])[0] for text in TEXTS], together, atol=1e-6)


def test_an_encoder_that_rounding_harms_or_cannot_help_stays_as_it_is(encoder, tiny_encoder, monkeypatch):
    without_dense_layers = SentenceEncoder.open(tiny_encoder)
    assert in_int8(without_dense_layers) is without_dense_layers
    monkeypatch.setattr("anas.data.pretrained.graph.WEIGHT_LEVELS", 1)
    assert in_int8(encoder) is encoder


def test_it_is_made_once_and_again_after_damage(encoder, empty_cache, monkeypatch):
    digest = in_int8(encoder).digest
    with monkeypatch.context() as patch:
        patch.delattr(quantisation, "_quantised")
        assert in_int8(encoder).digest == digest
    [file] = empty_cache.glob(f"encoders/*/{GRAPH_FILE}")
    whole = file.read_bytes()
    for damaged in (whole[:100], whole[:-3000] + bytes([whole[-3000] ^ 1]) + whole[-2999:]):
        file.write_bytes(damaged)
        assert in_int8(encoder).digest == digest and file.read_bytes() == whole


def test_an_index_keeps_the_form_of_the_encoder_that_it_was_made_with(folder, encoder, tmp_path, monkeypatch):
    def digest(name):
        anas.Index.build(tmp_path / name, TEXTS, encoder=folder)
        return IndexFolder(tmp_path / name).read(lambda version: version.encoder.digest)

    with monkeypatch.context() as patch:
        patch.setattr("anas.retrieval.encoders.choice.in_int8", lambda encoder: encoder)
        digest("old")
    assert digest("old") == encoder.digest
    assert digest("new") == in_int8(encoder).digest


def test_the_form_for_a_gpu_answers_as_the_int8_graph_does(encoder):
    quantised = in_int8(encoder)
    for_gpu = quantised.with_graph(with_float_products(quantised.graph))
    assert "MatMulInteger" not in operators(for_gpu)
    np.testing.assert_allclose(for_gpu.encode(TEXTS), quantised.encode(TEXTS), atol=1e-5)


def test_a_gpu_is_asked_for_and_where_it_fails_the_int8_graph_runs(encoder, monkeypatch):
    quantised = in_int8(encoder)
    opened = []
    session = onnxruntime.InferenceSession

    def noting(graph, options, providers, **others):
        opened.append((providers[0], graph == quantised.graph))
        return session(graph, options, providers=[CPU], **others)

    monkeypatch.setattr("anas.features.sessions._providers", [CPU])
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [GPU, CPU])
    monkeypatch.setattr(onnxruntime, "InferenceSession", noting)
    assert use_gpu()
    assert least_cosine(quantised.with_graph(quantised.graph), quantised) > 0.9999
    assert opened == [(GPU, False), (CPU, True)]
