import keras
import numpy as np
import onnxruntime
import pytest

from anas.blueprint import Blueprint
from anas.jobs import Budget, Export, Training
from anas.network.learner import _Graphs
from anas.network.work import perform

SMALL = {"blocks": 2, "units": 16, "batch_size": 50, "learning_rate": 0.01}


@pytest.fixture(scope="module")
def run(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    corpus.save(folder)
    return lambda job: perform(job, folder, beat=lambda: None)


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


@pytest.mark.parametrize(("both_orders", "shared_encoder"), [(False, False), (True, False), (True, True)])
def test_both_exported_files_answer_as_the_training_did(run, corpus, tmp_path, both_orders, shared_encoder):
    job = training(Budget(pairs=1000, shared_encoder=shared_encoder), both_orders=both_orders)
    trained = run(job)
    files = run(Export(blueprint=job.blueprint, checkpoint=trained.checkpoint)).files
    (tmp_path / "network.keras").write_bytes(files[".keras"])
    session = onnxruntime.InferenceSession(files[".onnx"])

    batch = corpus.batch(corpus.validation)
    np.testing.assert_allclose(session.run(None, batch)[0], trained.logits, atol=1e-4)
    np.testing.assert_allclose(
        keras.saving.load_model(tmp_path / "network.keras")(batch), trained.logits, atol=1e-4
    )
    swapped = session.run(None, corpus.batch(corpus.validation[:, 1::-1]))[0]
    assert np.allclose(swapped, trained.logits, atol=1e-4) == both_orders


def test_the_path_that_a_gpu_takes_learns_too(run, monkeypatch):
    monkeypatch.setattr("tensorflow.config.list_logical_devices", lambda kind: [kind])
    monkeypatch.setattr("anas.network.learner._graphs", _Graphs)
    monkeypatch.delattr("anas.network.fused.finish_block")
    assert run(training(Budget(pairs=4000), schedule="linear")).score > 0.95
