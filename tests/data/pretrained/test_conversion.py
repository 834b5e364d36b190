import json

import ml_dtypes
import numpy as np
import onnx
import pytest
from safetensors.numpy import load_file, save_file

from anas.data.pretrained.conversion import as_encoder
from anas.errors import AnasError
from anas.features.encoder import SentenceEncoder
from anas.tools.files import sha256
from tests.encoders import write_tiny_encoder
from tests.transformers import INFERENCE, write_tiny_transformer
from tests.transformers_reference import SENTENCE_MODELS, TEXTS, answers


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ANAS_CACHE", str(tmp_path / "cache"))


def vectors(folder):
    return SentenceEncoder.open(as_encoder(folder)).encode(TEXTS)


@pytest.mark.parametrize("name", SENTENCE_MODELS)
def test_a_converted_model_answers_as_the_reference_does(name, tmp_path):
    folder = write_tiny_transformer(tmp_path / name, **SENTENCE_MODELS[name])
    np.testing.assert_allclose(vectors(folder), answers(name), atol=0.005)


def test_weights_in_bfloat16_and_under_old_names_are_read(tmp_path):
    path = write_tiny_transformer(tmp_path / "model") / "model.safetensors"
    renamed = {
        "bert." + name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): each
        for name, each in load_file(path).items()
    }
    save_file({name: each.astype(ml_dtypes.bfloat16) for name, each in renamed.items()}, path)
    np.testing.assert_allclose(vectors(path.parent), answers("bert-mean"), atol=0.01)


def test_a_model_is_converted_once_and_again_when_it_changes(tmp_path):
    folder = write_tiny_transformer(tmp_path / "model")
    graph = as_encoder(folder) / "model.onnx"
    written = graph.stat().st_mtime_ns
    assert (as_encoder(folder) / "model.onnx").stat().st_mtime_ns == written
    write_tiny_transformer(folder, **SENTENCE_MODELS["bert-cls-prompt"])
    np.testing.assert_allclose(vectors(folder), answers("bert-cls-prompt"), atol=0.005)


@pytest.mark.parametrize(
    ("name", "digest"),
    [
        ("bert-mean", "f50e63d2e241ace6"),
        ("bert-cls-prompt", "9cadb34663c6dff7"),
        ("roberta-max", "b52406200701687e"),
    ],
)
def test_a_conversion_keeps_the_bytes_by_which_stored_runs_and_indexes_know_it(name, digest, tmp_path):
    folder = write_tiny_transformer(tmp_path / name, **SENTENCE_MODELS[name])
    assert sha256(as_encoder(folder) / "model.onnx").startswith(digest)


def test_a_model_with_a_graph_is_left_as_it_is(tmp_path):
    folder = write_tiny_encoder(write_tiny_transformer(tmp_path / "model"))
    assert as_encoder(folder) == folder


def test_a_graph_with_its_weights_in_another_file_gives_way_to_the_conversion(tmp_path):
    graph = write_tiny_encoder(write_tiny_transformer(tmp_path / "model")) / "model.onnx"
    onnx.save(onnx.load(graph), graph, save_as_external_data=True, location="model.onnx_data")
    np.testing.assert_allclose(vectors(graph.parent), answers("bert-mean"), atol=0.005)


def configured(**changes):
    def change(folder):
        path = folder / "config.json"
        config = json.loads(path.read_text()) | changes
        path.write_text(json.dumps({key: value for key, value in config.items() if value is not None}))

    return change


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: (folder / "tokenizer.json").unlink(), "has no tokenizer.json"),
        (lambda folder: (folder / "config.json").write_text("<html>"), "config.json is not a JSON object"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut"), "safetensors is damaged"),
        (lambda folder: (folder / "2_Dense").mkdir(), "has a Dense module"),
        (lambda folder: (folder / "1_Pooling/config.json").write_text('{"pooling_mode": "last"}'), "pools"),
        (lambda folder: write_tiny_transformer(folder, labels=INFERENCE), "is no sentence encoder"),
        (configured(model_type="t5"), "of type t5"),
        (configured(hidden_act="relu"), "has the activation relu, which anas cannot reproduce"),
        (configured(position_embedding_type="relative_key"), "has positions of the type relative_key"),
        (configured(is_decoder=True), "is a decoder"),
        (configured(hidden_size=None), "does not give 'hidden_size'"),
        (configured(num_hidden_layers=3), "lacks the weight 'encoder.layer.2"),
    ],
)
def test_a_model_that_cannot_be_read_is_explained(spoil, message, tmp_path):
    spoil(folder := write_tiny_transformer(tmp_path / "model"))
    with pytest.raises(AnasError, match=message):
        as_encoder(folder)
