from dataclasses import replace

import keras
import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from anas.families.networks.architecture.network import Network
from anas.families.networks.families import FeatureNetwork, WordNetwork
from anas.families.networks.fast.learner import _Graphs
from anas.families.registry import Families
from anas.features.batches import make_batch
from anas.features.word_table import WordTable
from anas.model.scorer import open_graph
from anas.runs.jobs import Budget, Distillation, Export, Trained, Training
from anas.training.checkpoint import restore
from anas.training.folds import cross_validate
from anas.training.trainer import Monitor
from tests.families.networks.parts import ALIGNER, POOLER, UNSHARED

SMALL = {"blocks": 2, "units": 16, "batch_size": 50, "learning_rate": 0.01}


def training(budget, seed=0, family=WordNetwork, **fields):
    return Training(candidate=family(**SMALL | fields).candidate, budget=budget, seed=seed)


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
    assert "FloatingPointError" in result.error and "in fit" in result.traceback
    assert result.score is None


@pytest.mark.parametrize(
    ("fields", "cached_sentences"),
    [
        ({"both_orders": False}, False),
        ({"both_orders": True}, True),
        (POOLER | {"sentence_vectors": True, "averaging": 0.2}, False),
        (ALIGNER | UNSHARED | {"both_orders": True}, False),
        ({"family": FeatureNetwork}, False),
    ],
)
def test_both_exported_files_answer_as_the_training_did(run, corpus, tmp_path, fields, cached_sentences):
    job = training(Budget(pairs=1000, cached_sentences=cached_sentences), **fields)
    trained = run(job)
    exported = run(Export(Trained(job.candidate, trained.checkpoint)))
    assert exported.error is None
    for suffix, content in exported.files.items():
        (tmp_path / f"member{suffix}").write_bytes(content)
    graph, ranks = open_graph(exported.files[".onnx"], "member"), corpus.texts.ranks
    words = WordTable.load(tmp_path / "member.npy").lookup(ranks, corpus.table[ranks == 0])

    def score(pairs):
        batch = make_batch(corpus.texts, pairs, compared=True) | {"words": words}
        return graph.run(None, {given.name: batch[given.name] for given in graph.get_inputs()})[0]

    np.testing.assert_allclose(score(corpus.validation), trained.logits, atol=1e-4)
    loaded = keras.saving.load_model(tmp_path / "member.keras")
    np.testing.assert_allclose(
        loaded(corpus.batch(corpus.validation, compared=True)), trained.logits, atol=1e-4
    )
    symmetric = Families().configure(job.candidate).is_symmetric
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
    settings = Families().configure(job.candidate)
    result = cross_validate(settings.train, job, folded, Monitor())
    restore(kept := Network(settings, corpus.sizes), result.checkpoint)
    assert roc_auc_score(noise[:, 2], kept(corpus.batch(noise))) > 0.8
    assert roc_auc_score(noise[:, 2], result.logits[: len(noise)]) == pytest.approx(0.5, abs=0.07)
    np.testing.assert_allclose(result.logits[len(noise) :], kept(corpus.batch(corpus.validation)), atol=1e-3)


def test_a_student_follows_its_teacher_and_not_the_labels(run, corpus):
    job = training(Budget(pairs=4000), schedule="linear")
    taught = run(job)
    contrary = Distillation(
        training=job,
        start=taught.checkpoint,
        pairs=corpus.train[:, :2],
        targets=0.9 - 0.8 * corpus.targets(corpus.train),
        judged_rows=np.arange(len(corpus.validation)),
    )
    assert taught.score > 0.95
    assert run(contrary).history[-1]["validation_auc"] < 0.1


def test_a_batch_past_the_token_cap_is_recorded_at_its_real_size(run, monkeypatch):
    monkeypatch.setattr("anas.training.feed.TOKENS_A_BATCH", 200)
    result = run(training(Budget(pairs=1000), overlap=True, batch_size=500))
    assert result.batch_size == pytest.approx(1000 / result.steps, rel=0.1) and result.batch_size < 30
