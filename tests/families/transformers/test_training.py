import gc
import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from scipy.special import expit

from anas.data import catalogue
from anas.dataset.corpus import DataProfile
from anas.families.transformers import compiling, export, focus, learner, training
from anas.families.transformers.bi_encoder import BiEncoder
from anas.families.transformers.checkpoint import Checkpoint
from anas.families.transformers.cross_encoder import CrossEncoder
from anas.families.transformers.feed import PieceFeed
from anas.families.transformers.network import PairTransformer
from anas.features.encoder import SentenceEncoder
from anas.features.feeder import Prepared
from anas.model.transformer_scorer import TransformerMember
from anas.runs.jobs import Budget, Training
from anas.search.space_files import load_space
from anas.training.trainer import Monitor

QUICK = {"learning_rate": 0.01, "batch_size": 32, "focus": False}
CASES = {
    "classifier": CrossEncoder(model="inference", context=3, frozen_share=0.0, **QUICK),
    "bare": CrossEncoder(model="bare", dropped_layers=1, train_words=True, loss="ranking", **QUICK),
    "deberta": CrossEncoder(model="deberta", frozen_share=0.0, **QUICK),
    "parallel": CrossEncoder(model="sentence", **QUICK),
    "bi-encoder": BiEncoder(model="sentence", frozen_share=0.0, train_words=True, **QUICK),
}


def train(family, corpus, pairs, start=None):
    job = Training(candidate=family.candidate, budget=Budget(pairs=pairs, validation_pairs=200), seed=0)
    return family.train(job, corpus, Monitor(), start)


def texts_of(corpus):
    return [(corpus.strings[left], corpus.strings[right]) for left, right, _ in corpus.validation]


@pytest.fixture(scope="module", params=CASES)
def trained(request, models, letters):
    family = replace(CASES[request.param], model=models[CASES[request.param].model])
    # Exports are compared with it more closely than bfloat16 allows.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training, "fastest_products", lambda: "float32")
        return family, train(family, letters, 3000)


def test_it_learns(trained):
    assert trained[1].score > 0.9


def test_it_learns_and_exports_in_bfloat16(models, letters, monkeypatch):
    monkeypatch.setattr(training, "fastest_products", lambda: "bfloat16")
    family = replace(CASES["parallel"], model=models["sentence"])
    result = train(family, letters, 3000)
    logits = TransformerMember(family.export(result.checkpoint, letters)).logits(texts_of(letters))
    assert result.score > 0.9 and np.std(logits - result.logits) < 0.05 * result.logits.std()


@pytest.mark.parametrize(("has_it", "products"), [(True, "bfloat16"), (False, "float32")])
def test_the_processor_s_features_choose_the_number_format(monkeypatch, has_it, products):
    monkeypatch.setattr(learner, "on_gpu", lambda: False)
    monkeypatch.setattr(learner, "multiplies_bfloat16", lambda: has_it)
    assert learner.fastest_products.__wrapped__() == products


def test_its_export_answers_as_it_did_in_any_order_and_batch(trained, letters):
    family, result = trained
    files, pairs = family.export(result.checkpoint, letters), texts_of(letters)
    assert json.loads(files[".json"])["int8"]
    logits, other = (member := TransformerMember(files)).logits(pairs), TransformerMember(files)
    assert np.std(logits - result.logits) < 0.05 * result.logits.std()
    np.testing.assert_allclose([other.logits([pair[::-1]])[0] for pair in pairs], logits, atol=1e-5)
    assert np.isfinite(member.logits([("", ""), ("\ud800", "a " * 9999)])).all()


def test_its_graph_takes_a_padded_batch_from_the_exported_feed(trained, letters, tmp_path):
    family, result = trained
    for suffix, content in (files := family.export(result.checkpoint, letters)).items():
        (tmp_path / f"member{suffix}").write_bytes(content)
    prepared = Prepared(None, letters.strings, [], letters.texts, letters.validation[:, :2], None)
    session = onnxruntime.InferenceSession(tmp_path / "member.onnx")
    logits = session.run(None, prepared.for_onnx(tmp_path / "member.npy"))[0]
    # Padding can tip a value over to the next int8 step.
    expected = TransformerMember(files).logits(texts_of(letters))
    np.testing.assert_allclose(logits, expected, atol=0.05, rtol=0.01)


def test_where_int8_loses_it_is_exported_in_float32(trained, letters, monkeypatch):
    family, result = trained
    monkeypatch.setattr(export, "INT8_ERROR", 1e-6)
    files = family.export(result.checkpoint, letters)
    assert not json.loads(files[".json"])["int8"]
    np.testing.assert_allclose(
        TransformerMember(files).logits(texts_of(letters)), result.logits, atol=0.01, rtol=0.005
    )


def test_an_export_that_differs_from_keras_is_refused(trained, letters):
    family, result = trained
    checkpoint = Checkpoint.unpacked(result.checkpoint)
    with pytest.raises(ArithmeticError, match="ONNX and Keras differ"):
        family.export(checkpoint._replace(logits=checkpoint.logits[::-1]).packed(), letters)


def test_it_trains_on_from_a_checkpoint(models, letters, monkeypatch):
    # In bfloat16, the least change of a weight can tip a product over to its next value.
    monkeypatch.setattr(training, "fastest_products", lambda: "float32")
    family = replace(CASES["bi-encoder"], model=models["sentence"])
    first = train(family, letters, 320)
    further = train(
        replace(family, learning_rate=1e-9), replace(letters, train=letters.train[:2]), 32, first.checkpoint
    )
    np.testing.assert_allclose(further.logits, first.logits, atol=1e-4)
    used = {piece for text in letters.strings for piece in text.split()}
    assert len(Checkpoint.unpacked(first.checkpoint).weights["words"]) == 1 + len(used)


def test_a_bi_encoder_learns_groups_in_batch_and_serves_as_a_frozen_encoder(models, letters, tmp_path):
    family = replace(CASES["bi-encoder"], model=models["sentence"], loss="in-batch")
    result = train(family, replace(letters, train=letters.train[letters.train[:, 2] == 1]), 1500)
    assert result.score > 0.9
    files, texts = family.export(result.checkpoint, letters), letters.strings[:20]
    frozen = SentenceEncoder(files[".onnx"], files[".tokenizer.json"], tmp_path).encode(texts)
    np.testing.assert_allclose(TransformerMember(files).vectors(texts), frozen, atol=1e-5)


def test_focus_skips_easy_pairs_and_its_offsets_restore_the_odds(letters, models):
    overlap = focus.Focus(letters, wanted=False)._overlap(letters.train)
    random, train = np.random.default_rng(0), letters.train.copy()
    signal = overlap[:, overlap.std(axis=0).argmax()]
    truth = 3 * (signal - signal.mean()) / signal.std() - 3
    train[:, 2] = random.random(len(train)) < expit(truth)
    corpus = replace(letters, train=train)
    feed = PieceFeed(corpus, BiEncoder(model=models["sentence"]).design(), random, focus=True)

    drawn = np.concatenate([pairs for _ in range(4) for pairs in feed.epoch(5000, 32)])
    assert len(drawn) == 4 * len(train) and len(np.unique(drawn, axis=0)) < 0.8 * len(train)
    assert drawn[:, 2].mean() > 1.5 * train[:, 2].mean()
    truth_of = dict(zip(map(tuple, train[:, :2].tolist()), truth, strict=True))
    logits = np.array([truth_of[left, right] for left, right, _ in drawn.tolist()])
    assert expit(logits + feed.for_training(drawn)["offsets"]).mean() == pytest.approx(
        drawn[:, 2].mean(), abs=0.05
    )


@pytest.mark.parametrize("family", [CrossEncoder, BiEncoder])
def test_other_languages_get_the_multilingual_model(family):
    foreign = DataProfile(pairs=1000, english=False)
    usual = load_space("wide", only=[family.name]).started_on(foreign)
    assert {each["model"] for each in usual.starters} == {catalogue.MULTILINGUAL}
    assert usual.draw(np.random.default_rng(0))["model"] == catalogue.MULTILINGUAL
    own = load_space({"base": "wide", family.name: {"model": "mine"}}).started_on(foreign)
    assert {each["model"] for each in own.starters} == {"mine"}


def test_its_cost_follows_the_layers_that_it_passes(models):
    data = DataProfile(pairs=1000)
    whole, half = (CrossEncoder(frozen_share=share).cost(data) for share in (0.0, 0.5))
    assert half == pytest.approx(0.75 * whole)
    assert (
        CrossEncoder(model=models["bare"]).cost(data)
        < CrossEncoder(model=catalogue.ENGLISH).cost(data)
        < half
    )


@pytest.mark.slow
def test_jax_trains_it_as_tensorflow_does(models, letters, tmp_path, monkeypatch):
    family = replace(CASES["parallel"], model=models["sentence"])
    letters.save(tmp_path)
    script = f"""
from anas.training.loading import warm_up
warm_up()
from pathlib import Path
from anas.dataset.corpus import Corpus
from tests.families.transformers.test_training import CrossEncoder, train
print(train({family!r}, Corpus.load(Path({str(tmp_path)!r})), 128).logits.tolist())
"""
    root, environment = Path(__file__).parents[3], os.environ | {"KERAS_BACKEND": "jax"}
    output = subprocess.check_output([sys.executable, "-c", script], cwd=root, env=environment)
    monkeypatch.setattr(training, "fastest_products", lambda: "float32")
    np.testing.assert_allclose(json.loads(output), train(family, letters, 128).logits, atol=0.01)


@pytest.mark.parametrize("most_values", [10**9, 1], ids=["halves", "single rows"])
@pytest.mark.parametrize(
    ("case", "loss"), [("deberta", "cross-entropy"), ("classifier", "ranking"), ("bi-encoder", "in-batch")]
)
def test_the_parts_of_a_batch_take_the_steps_of_the_whole(
    models, letters, monkeypatch, most_values, case, loss
):
    monkeypatch.setattr(learner, "MOST_VALUES", most_values)
    training._learner.cache_clear()
    monkeypatch.setattr(training, "fastest_products", lambda: "float32")
    # An odd size gives the halves unequal shares.
    family = replace(CASES[case], model=models[CASES[case].model], loss=loss, batch_size=7)
    in_parts = train(family, letters, 70)
    monkeypatch.setattr(compiling, "on_gpu", lambda: True)
    training._learner.cache_clear()
    whole = train(family, letters, 70)
    assert np.abs(whole.logits - train(family, letters, 7).logits).max() > 0.1
    np.testing.assert_allclose(in_parts.logits, whole.logits, atol=0.005)
    training._learner.cache_clear()


def test_a_network_that_is_used_again_keeps_nothing_of_its_last_training(models, letters):
    family = replace(CASES["parallel"], model=models["sentence"])
    training._learner.cache_clear()
    first = train(family, letters, 200)
    train(replace(family, learning_rate=0.05), letters, 300, start=first.checkpoint)
    again = train(family, letters, 200)
    assert training._learner.cache_info().hits == 2
    np.testing.assert_array_equal(again.logits, first.logits)


@pytest.mark.parametrize("next_job", ["training", "export"])
def test_the_last_network_is_freed_for_the_next_job_though_a_worker_has_frozen_it(models, letters, next_job):
    def networks():
        gc.unfreeze()
        return [each for each in gc.get_objects() if type(each) is PairTransformer and each.design == design]

    family = replace(CASES["parallel"], model=models["sentence"], rank=5)
    design = family.design()
    checkpoint = train(family, letters, 32).checkpoint
    assert len(networks()) == 1
    gc.freeze()
    if next_job == "training":
        train(replace(family, rank=6), letters, 32)
    else:
        family.export(checkpoint, letters)
    assert not networks()


def test_a_model_whose_weights_were_written_anew_is_another_design(models, tmp_path):
    folder = shutil.copytree(models["sentence"], tmp_path / "model")
    family = BiEncoder(model=str(folder))
    before = family.design()
    assert family.design() == before
    os.utime(folder / "model.safetensors", (0, 0))
    assert family.design() != before


def test_only_the_last_batch_of_an_epoch_is_not_full(models, letters):
    design = CrossEncoder(model=models["sentence"]).design()
    feed = PieceFeed(letters, design, np.random.default_rng(0), focus=False)
    sizes = sorted(len(pairs) for pairs in feed.epoch(301, 8))
    assert sizes == [5, *[8] * 37]
