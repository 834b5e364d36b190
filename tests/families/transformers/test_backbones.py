"""The contract of a backbone: in Keras and in ONNX, it answers as the reference libraries do."""

import numpy as np
import pytest

from anas.data.pretrained.backbones import BACKBONES
from anas.data.pretrained.folder import Pretrained
from anas.errors import AnasError
from anas.families.transformers.bi_encoder import BiEncoder
from anas.families.transformers.cross_encoder import CrossEncoder
from anas.families.transformers.export import member_files
from anas.families.transformers.network import PairTransformer
from anas.features.pieces import PieceReader, stacked
from anas.model.transformer_scorer import TransformerMember
from tests import saved_pipelines
from tests.transformers import write_tiny_transformer
from tests.transformers_reference import (
    CLASSIFIERS,
    LONG_TEXT,
    PAIRS,
    SENTENCE_MODELS,
    TEXTS,
    answers,
    long_answer,
)


def network_of(family, folder, **settings):
    return PairTransformer(family(model=str(folder), **settings).design(), np.random.default_rng(0))


def keras_answer(network, pairs):
    """In one padded batch, each pair in its own order."""
    design = network.design
    reader = PieceReader(design.model.tokenizer, design.reading)
    batch = stacked([reader.pair(*reader.texts(pair)) for pair in pairs])
    return network.answer(batch | {"words": design.model.table()[:][batch["ids"]]})


def exported(network):
    weights = network.trained | {name: network.fixed[name] for name in ("centre", "spread")}
    arrays = {name: np.asarray(weight) for name, weight in weights.items()}
    return TransformerMember(member_files(network.design, arrays, np.zeros(0, np.int64), int8=False))


@pytest.mark.parametrize("models", [SENTENCE_MODELS, CLASSIFIERS])
def test_every_backbone_has_reference_answers(models):
    assert {options["kind"] for options in models.values()} == set(BACKBONES)


@pytest.mark.parametrize("name", SENTENCE_MODELS)
def test_a_bi_encoder_starts_with_the_references_vectors(name, tmp_path):
    write_tiny_transformer(tmp_path, most_tokens=256, **SENTENCE_MODELS[name])
    network = network_of(BiEncoder, tmp_path, max_pieces=512)
    expected = np.array([*answers(name), long_answer(name)])
    _, vectors = keras_answer(network, [*PAIRS, (TEXTS[0], LONG_TEXT)])
    np.testing.assert_allclose(vectors, expected[[0, 2, 0, 1, 3, 4]], atol=1e-5)
    # The graph has its word vectors in float16.
    np.testing.assert_allclose(exported(network).vectors([*TEXTS, LONG_TEXT]), expected, atol=3e-4)


@pytest.mark.parametrize("name", saved_pipelines.REPRODUCED)
def test_a_bi_encoder_starts_with_the_vectors_of_sentence_transformers(name, tmp_path):
    expected = saved_pipelines.write_saved(tmp_path, name)
    network = network_of(BiEncoder, tmp_path)
    np.testing.assert_allclose(keras_answer(network, [saved_pipelines.TEXTS])[1], expected, atol=1e-5)
    np.testing.assert_allclose(exported(network).vectors(saved_pipelines.TEXTS), expected, atol=3e-4)


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_cross_encoder_starts_with_the_references_verdict(name, tmp_path):
    network = network_of(CrossEncoder, write_tiny_transformer(tmp_path, **CLASSIFIERS[name]))
    biases = network.design.model.weights(0, with_head=True)["classes/bias"]
    expected = (answers(name) - biases) @ ([1] if len(biases) == 1 else [-0.5, 1, -0.5])
    np.testing.assert_allclose(keras_answer(network, PAIRS)[0], expected, atol=1e-5)
    np.testing.assert_allclose(exported(network).logits(PAIRS), expected, atol=3e-4)


@pytest.mark.parametrize("name", [*CLASSIFIERS, "bert-mean"])
def test_a_cross_encoders_answer_does_not_depend_on_its_batch(name, tmp_path):
    folder = write_tiny_transformer(tmp_path, **(SENTENCE_MODELS | CLASSIFIERS)[name])
    member = exported(network_of(CrossEncoder, folder))
    pairs = [("login fails", "a" * length) for length in (30, 1, 3, 2, 29, 2)]
    np.testing.assert_allclose(member.logits(pairs), [member.logits([pair])[0] for pair in pairs], atol=1e-5)


@pytest.mark.parametrize("name", [*SENTENCE_MODELS, "dense"])
def test_a_trained_cross_encoder_answers_alike_in_keras_and_onnx(name, tmp_path):
    if name in SENTENCE_MODELS:
        write_tiny_transformer(tmp_path, **SENTENCE_MODELS[name])
    else:
        saved_pipelines.write_saved(tmp_path, name)
    network = network_of(CrossEncoder, tmp_path)
    before, _ = keras_answer(network, PAIRS)
    random = np.random.default_rng(0)
    for weight in network.trained.values():
        weight.assign_add(random.normal(0, 0.1, weight.shape))
    after, _ = keras_answer(network, PAIRS)
    assert np.abs(after - before).max() > 0.05
    np.testing.assert_allclose(exported(network).logits(PAIRS), after, atol=0.002)


@pytest.mark.parametrize(
    ("config", "trait"),
    [
        ({"conv_kernel_size": 3}, "has a convolution"),
        ({"embedding_size": 16}, "has word vectors of another width"),
        ({"attention_head_size": 16}, "has attention of another width"),
        ({"relative_attention": False}, "has no relative attention"),
        ({"pooler_hidden_act": "silu"}, "has the activation silu"),
    ],
)
def test_a_deberta_with_other_parts_is_refused_by_name(config, trait, tmp_path):
    folder = tmp_path / "models--someone--model" / "snapshots" / "0"
    with pytest.raises(AnasError, match=f"^someone/model {trait}"):
        Pretrained.open(write_tiny_transformer(folder, "deberta-v2", config=config))
