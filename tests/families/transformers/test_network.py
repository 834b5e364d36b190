import json

import keras
import numpy as np
import pytest

from anas.errors import AnasError
from anas.families.transformers.bi_encoder import BiEncoder
from anas.families.transformers.cross_encoder import CrossEncoder
from anas.families.transformers.feed import PieceFeed
from anas.families.transformers.losses import loss
from anas.families.transformers.network import PairTransformer
from anas.features.pieces import PieceReader, stacked
from tests.transformers import write_tiny_transformer
from tests.transformers_reference import PAIRS, answers

RANDOM = np.random.default_rng(0)


def untrained_answer(family, **options):
    """For PAIRS in one padded batch, each in its own order."""
    design = family.design()
    reader = PieceReader(design.model.tokenizer, design.reading)
    batch = stacked([reader.pair(*reader.texts(pair)) for pair in PAIRS])
    return PairTransformer(design, RANDOM, **options).answer(
        batch | {"words": design.model.table()[:][batch["ids"]]}
    )


def classifier(folder, labels):
    """Its labels are left out of config.json where they are None, as transformers does with its default."""
    config = write_tiny_transformer(folder, labels=labels or ("a", "b")) / "config.json"
    if labels is None:
        settings = json.loads(config.read_text())
        del settings["id2label"]
        config.write_text(json.dumps(settings))
    return CrossEncoder(model=str(folder)).design()


@pytest.mark.parametrize(
    ("labels", "weights"),
    [
        (None, [-1, 1]),
        (("duplicate", "not_duplicate"), [1, -1]),
        (("not_equivalent", "equivalent"), [-1, 1]),
        (("entailment", "not_entailment"), [1, -1]),
        (("0", "1"), [-1, 1]),
    ],
)
def test_the_class_that_means_a_match_is_found_by_its_name(labels, weights, tmp_path):
    design = classifier(tmp_path, labels)
    kernel = design.model.weights(0, with_head=True)["classes/kernel"]
    np.testing.assert_allclose(design.weights()["prior"], weights @ kernel, atol=1e-6)


def test_classes_whose_names_do_not_tell_are_refused(tmp_path):
    with pytest.raises(AnasError, match="has the classes label_0, label_1, label_2"):
        classifier(tmp_path, ("LABEL_0", "LABEL_1", "LABEL_2")).weights()


def test_products_in_bfloat16_stay_close(models):
    _, vectors = untrained_answer(BiEncoder(model=models["sentence"]), products="bfloat16")
    errors = np.abs(vectors - np.array(answers("bert-mean"))[[0, 2, 1, 3]])
    assert 1e-5 < errors.max() < 0.01


def test_no_text_is_longer_than_the_model_allows(tmp_path):
    model = str(write_tiny_transformer(tmp_path, most_tokens=20))
    assert [each(model=model).design().reading.tokens for each in (CrossEncoder, BiEncoder)] == [20, 40]


def test_it_is_an_ordinary_keras_model_of_which_only_the_upper_adapters_train(models, letters):
    design = CrossEncoder(model=models["inference"], frozen_share=0.5).design()
    network, pairs = PairTransformer(design, RANDOM), letters.train[:64]
    assert {name.split("/")[0] for name in network.trained} == {"1", "scale", "shift", "verdict"}
    assert len(network.trainable_weights) == len(network.trained)
    network.compile(keras.optimizers.Adam(0.01), keras.losses.BinaryCrossentropy(from_logits=True))
    batch = PieceFeed(letters, design, RANDOM, focus=False).batch(pairs)
    losses = network.fit(batch, letters.targets(pairs), batch_size=64, epochs=30, verbose=0).history["loss"]
    assert losses[-1] < 0.8 * losses[0]


def extra_loss(name, logits, targets, vectors=None, **told):
    batch = {"offsets": np.zeros(len(logits), np.float32), "targets": np.float32(targets), **told}
    outputs = {"logits": np.float32(logits), "vectors": vectors}
    total, entropy = (float(loss(each, outputs, batch)) for each in (name, "cross-entropy"))
    return total - entropy


def test_the_ranking_loss_asks_for_the_targets_order():
    assert extra_loss("ranking", [1, 3], [0.2, 0.9]) == pytest.approx(np.log1p(np.exp(-2)), abs=1e-5)
    assert extra_loss("ranking", [3, 1], [0.2, 0.9]) == pytest.approx(np.log1p(np.exp(2)), abs=1e-5)
    assert extra_loss("ranking", [3, 1], [1, 1]) == 0


def test_the_in_batch_loss_pushes_apart_only_what_no_duplicates_connect():
    def with_groups(vectors, groups):
        told = {"texts": np.array([[0, 1], [2, 3]]), "groups": np.array(groups)}
        return extra_loss("in-batch", [0, 0], [1, 1], np.float32(vectors), **told)

    apart, together = [[[1, 0]] * 2, [[0, 1]] * 2], [[[1, 0]] * 2] * 2
    assert with_groups(apart, [[0, 0], [1, 1]]) < 1e-5
    assert with_groups(together, [[0, 0], [1, 1]]) == pytest.approx(np.log(3), abs=1e-4)
    assert with_groups(apart, [[0, 0], [0, 0]]) > with_groups(together, [[0, 0], [0, 0]])
