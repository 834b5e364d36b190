from dataclasses import replace

import keras
import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from anas.families.networks.fast.learner import _Graphs
from anas.features.batches import make_batch
from anas.model.scorer import OnnxScorer
from anas.runs.blueprint import Blueprint
from anas.runs.jobs import Budget, Distillation, Export, Trained, Training
from anas.training.checkpoint import restored
from anas.training.folds import train
from tests.network.blueprints import ALIGNER, UNSHARED

SMALL = {"blocks": 2, "units": 16, "batch_size": 50, "learning_rate": 0.01}


def training(budget, seed=0, **fields):
    return Training(blueprint=Blueprint(**SMALL | fields), budget=budget, seed=seed)


def test_it_learns_and_keeps_its_best_epoch(run):
    result = run(training(Budget(pairs=4000), schedule="linear"))
    assert (result.steps, result.pairs_seen) == (80, 4000)
    assert [epoch["epoch"] for epoch in result.history] == [1, 2, 3, 4]
    assert result.score == max(epoch["validation_auc"] for epoch in result.history) > 0.95


def test_the_seed_decides_everything(run):
    first, again, other = (run(training(Budget(pairs=500), seed)) for seed in (1, 1, 2))
    assert first.checkpoint == again.checkpoint != other.checkpoint


@pytest.mark.parametrize("batch_size", [10, 5000])
def test_a_rung_gives_all_the_same_steps_and_scores_once_on_a_sample(run, batch_size):
    result = run(training(Budget(pairs=3000, batch_size=100, validation_pairs=80), batch_size=batch_size))
    assert (result.steps, len(result.history), len(result.logits)) == (30, 1, 80)


def test_a_time_limit_ends_a_training_with_a_score(run):
    result = run(training(Budget(pairs=10**12, seconds=0.2)))
    assert 0 < result.pairs_seen < 10**12
    assert result.score is not None


def test_divergence_is_a_failure_without_a_score(run):
    result = run(training(Budget(pairs=1000), learning_rate=1e30))
    assert "FloatingPointError" in result.error
    assert result.score is None


@pytest.mark.parametrize(
    ("fields", "cached_sentences"),
    [
        ({"both_orders": False}, False),
        ({"both_orders": True}, True),
        (ALIGNER | {"sentence_vectors": True, "averaging": 0.2}, False),
        (ALIGNER | UNSHARED | {"both_orders": True}, False),
        ({"width": 0, "both_orders": True}, False),
    ],
)
def test_both_exported_files_answer_as_the_training_did(run, corpus, tmp_path, fields, cached_sentences):
    job = training(Budget(pairs=1000, cached_sentences=cached_sentences), **fields)
    trained = run(job)
    exported = run(Export(Trained(job.blueprint, trained.checkpoint)))
    assert exported.error is None
    for suffix, content in exported.files.items():
        (tmp_path / f"member{suffix}").write_bytes(content)
    scorer, ranks = OnnxScorer(tmp_path, "member"), corpus.texts.ranks
    words = scorer.table.lookup(ranks, corpus.table[ranks == 0])

    def score(pairs):
        return scorer.logits(make_batch(corpus.texts, pairs, compared=True), words)

    np.testing.assert_allclose(score(corpus.validation), trained.logits, atol=1e-4)
    loaded = keras.saving.load_model(tmp_path / "member.keras")
    np.testing.assert_allclose(
        loaded(corpus.batch(corpus.validation, compared=True)), trained.logits, atol=1e-4
    )
    symmetric = job.blueprint.both_orders or job.blueprint.ignores_order
    assert np.allclose(score(corpus.validation[:, 1::-1]), trained.logits, atol=1e-4) == symmetric


def test_the_path_of_short_trainings_on_a_gpu_learns_too(run, monkeypatch):
    monkeypatch.setattr("anas.families.networks.fast.learner.on_gpu", lambda: True)
    monkeypatch.setattr("anas.families.networks.fast.learner._graphs", _Graphs)
    monkeypatch.delattr("anas.families.networks.fast.fused.finish_block")
    assert run(training(Budget(pairs=4000), schedule="linear")).score > 0.95


def test_cross_validation_scores_each_pair_by_a_network_that_never_saw_it(corpus):
    noise = corpus.train.copy()
    noise[:, 2] = np.random.default_rng(0).integers(2, size=len(noise))
    folded = replace(corpus, train=noise, folds=np.arange(len(noise), dtype=np.int32) % 3)
    job = training(Budget(pairs=20_000), units=64, dropout=0.0, schedule="linear")
    result = train(job, folded, beat=lambda: None)
    kept = restored(Trained(job.blueprint, result.checkpoint), corpus.sizes)
    assert roc_auc_score(noise[:, 2], kept(corpus.batch(noise))) > 0.8
    assert roc_auc_score(noise[:, 2], result.logits[: len(noise)]) == pytest.approx(0.5, abs=0.07)
    np.testing.assert_allclose(result.logits[len(noise) :], kept(corpus.batch(corpus.validation)), atol=1e-3)


def test_a_student_follows_its_teachers_and_not_the_labels(run):
    job = training(Budget(pairs=4000), schedule="linear")
    taught = run(job)
    network = Trained(job.blueprint, taught.checkpoint)
    contrary = Distillation(training=job, student=network, teachers=((network, -1.0),), intercept=0.0)
    assert taught.score > 0.95
    assert run(contrary).history[-1]["validation_auc"] < 0.1
