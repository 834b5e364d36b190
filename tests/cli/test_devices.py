"""`anas benchmark`, and training where there is JAX but no TensorFlow."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from importlib.metadata import packages_distributions
from pathlib import Path

import numpy as np
import pytest

import anas
from anas.data.demo import demo_rows
from anas.data.pairs import read_pairs
from anas.dataset.splits import split_pairs
from anas.model.manifest import Manifest
from tests.families.networks.parts import ALIGNER
from tests.transformers import write_tiny_transformer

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
    options += ["--chart", tmp_path / "speed.svg"]
    loud = {"TF_CPP_MIN_LOG_LEVEL": "0", "CUDA_VISIBLE_DEVICES": "-1"}
    done = run("benchmark", "--data", pairs_file, *options, **loud)
    lines = done.stdout.splitlines()
    assert "1. words: 1 × 16 units" in lines[1] and pairs_file.name in lines[0]
    assert lines[-1].startswith("No GPU was found") and "projected" not in done.stdout
    assert "The saved model" in done.stdout and "CPU  ███" in done.stdout
    assert "Seconds for an epoch" in (tmp_path / "speed.svg").read_text()
    assert not re.search(r"\.cc:\d+|absl|oneDNN|WARNING", done.stderr + done.stdout)


def test_a_run_is_timed_on_its_own_pairs(finished_search):
    result = anas.benchmark(config=finished_search.run, time=1, repeats=1, verbose=False)
    assert [member["family"] for member in result["members"]] == finished_search.summary["families"]
    assert result["pairs"] == 1632 and result["saved_model"]["pairs_per_second"] > 0


def test_an_ensemble_of_a_transformer_and_trees_on_graded_pairs(tmp_path):
    model = str(write_tiny_transformer(tmp_path / "tiny"))
    rows = [{"text1": a, "text2": b, "score": 3 * same + len(a) % 3} for a, b, same in demo_rows(400)]
    (data := tmp_path / "scores.json").write_text(json.dumps(rows))
    folder = tmp_path / "cross-encoder/model"
    members = []
    for name, blueprint in {"cross-encoder": {"model": model, "epochs": 1}, "trees": {"trees": 5}}.items():
        (tmp_path / "config.json").write_text(json.dumps({"family": name, **blueprint}))
        options = ["--config", tmp_path / "config.json", "--encoder", "none", "--out", tmp_path / name]
        run("train", "--data", data, *options)
        [member] = Manifest.load(tmp_path / name / "model").members
        for file in (tmp_path / name / "model").glob(f"{member.name}.*"):
            shutil.copy(file, folder / file.name.replace(member.name, name))
        members.append(replace(member, name=name))
    sizes = {f"{each.name}.onnx": (folder / f"{each.name}.onnx").stat().st_size for each in members}
    replace(Manifest.load(folder), members=members, screen=None, sizes=sizes).save(folder)

    result = json.loads(run("benchmark", "--data", data, "--config", folder, "--time", "2s", "--json").stdout)
    [cpu] = result["devices"]
    transformer, trees = cpu["members"]
    assert [member["family"] for member in result["members"]] == ["cross-encoder", "trees"]
    assert cpu["epoch_seconds"] == pytest.approx(
        transformer["epoch_seconds"] + trees["epoch_seconds"], abs=1e-3
    )
    assert list(transformer["latency_ms"]) == list(result["saved_model"]["latency_ms"]) == ["1", "10", "100"]
    assert trees["epoch_seconds"] > 0 and not trees["latency_ms"]


def test_the_gpu_script_needs_only_keras_and_jax(tmp_path):
    needed = "absl h5py jax jaxlib keras markdown_it mdurl ml_dtypes namex numpy opt_einsum optree packaging"
    needed += " pygments rich scipy typing_extensions anas"
    absent = sorted(packages_distributions().keys() - {*needed.split(), *sys.stdlib_module_names})
    (tmp_path / "sitecustomize.py").write_text(f"import sys; sys.modules.update(dict.fromkeys({absent}))")
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "ANAS_TEST_DATA": str(tmp_path)}
    environment |= {"CUDA_VISIBLE_DEVICES": "-1", "JAX_PLATFORMS": "cpu"}
    environment.pop("KERAS_BACKEND", None)
    options = ["--pairs", "64", "--seconds", "0", "--out", tmp_path / "gpu.json"]
    command = [sys.executable, "-m", "benchmarks.gpu", *options]
    subprocess.run(command, cwd=Path(__file__).parents[2], env=environment, check=True)
    result = json.loads((tmp_path / "gpu.json").read_text())
    assert (result["backend"], result["data"]) == ("jax", "made up")
    assert [each["largest_gap"] < 1e-3 for each in result["comparison"].values()] == [True, True]
    assert not any("gpu" in name for name in [*result["steps"], *result["comparison"]["paper"]])
