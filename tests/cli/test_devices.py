"""`anas benchmark`, and training where there is JAX but no TensorFlow."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

import anas
from anas.data.pairs import read_pairs
from anas.dataset.splits import split_pairs
from tests.families.networks.parts import ALIGNER

pytestmark = pytest.mark.slow


def run(*arguments, **environment):
    command = [sys.executable, "-m", "anas", *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture
def only_jax(tmp_path):
    absent = ["tensorflow", "tf2onnx", "lightgbm", "optuna", "numba", "matplotlib"]
    (tmp_path / "sitecustomize.py").write_text(f"import sys; sys.modules.update(dict.fromkeys({absent}))")
    return {"KERAS_BACKEND": "jax", "PYTHONPATH": str(tmp_path)}


def config(folder, **fields):
    (path := folder / "config.json").write_text(
        json.dumps({"blocks": 1, "units": 16, "batch_size": 64} | fields)
    )
    return path


def test_jax_trains_a_model_that_an_export_completes(only_jax, pairs_file, tmp_path):
    options = ["--config", config(tmp_path, **ALIGNER), "--epochs", 15, "--out", tmp_path / "run", "--json"]
    done = run("train", "--data", pairs_file, *options, **only_jax)
    figures = json.loads(done.stdout)["test"]
    assert (
        figures["accuracy"] > 0.9 and json.loads(done.stdout)["needs_export"] and "on the CPU" in done.stderr
    )
    with pytest.raises(anas.AnasError, match="anas export"):
        anas.load(tmp_path / "run")

    run("export", tmp_path / "run", "--out", tmp_path / "model")
    pairs = read_pairs(pairs_file)
    test = pairs.take(split_pairs(pairs, seed=0).test)
    answers = anas.load(tmp_path / "model").predict_proba(test.texts())
    log_loss = -np.log(answers[np.arange(len(test)), test.labels]).mean()
    assert log_loss == pytest.approx(figures["log_loss"], rel=0.01)


def test_two_virtual_devices_are_compared(only_jax, pairs_file, tmp_path):
    options = ["--config", config(tmp_path, width=8), "--repeats", 2, "--epochs", 10, "--json"]
    two = {"XLA_FLAGS": "--xla_force_host_platform_device_count=2"}
    result = json.loads(run("benchmark", "--data", pairs_file, *options, **only_jax, **two).stdout)
    first, second = result["devices"]
    assert (first["device"], second["device"], result["backend"]) == ("cpu", "cpu:1", "jax")
    assert second["times_the_cpu"] == round(first["epoch_seconds"] / second["epoch_seconds"], 2)
    assert second["training_is_projected"] and list(second["latency_ms"]) == ["1", "10", "100"]
    least, most = second["epoch_seconds_range"]
    assert 0 < least <= second["epoch_seconds"] <= most


def test_with_no_gpu_the_cpu_is_measured_and_nothing_is_made_up(pairs_file, tmp_path):
    options = ["--config", config(tmp_path, width=8), "--repeats", 1, "--epochs", 2]
    done = run("benchmark", "--data", pairs_file, *options, CUDA_VISIBLE_DEVICES="-1")
    assert "Found no GPU" in done.stderr
    assert done.stdout.splitlines()[0].split() == ["cpu"] and "projected" not in done.stdout
